// Package mcpclient starts, connects to, watches and stops one MCP server.
//
// Dial gives a Link, which carries raw JSON-RPC messages on any transport.
// Check puts the MCP SDK on top of a Link to shake hands and list tools.
package mcpclient

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Transport is the way to a server.
type Transport string

// The transports, named as in the Agent Plugins specification.
const (
	Stdio          Transport = "stdio"
	StreamableHTTP Transport = "streamable-http"
	SSE            Transport = "sse"
)

// MaxMessage is the size of the largest message taken from a server or an agent.
const MaxMessage = 64 << 20

var (
	// ErrNeedsAuth means that the server answered 401, or that its login has lapsed.
	ErrNeedsAuth = errors.New("wants a login")
	// ErrClosed is what a Link gives after Close.
	ErrClosed = errors.New("the connection is closed")

	errTooLarge = errors.New("sent a message over the limit of 64 MiB")
)

// Spec says how to reach one server. Every variable in it has been expanded.
type Spec struct {
	Transport Transport

	Command string
	Args    []string
	Env     []string // KEY=value, laid over this process's environment; the last of a name wins
	Dir     string

	URL     string
	Headers map[string]string // sent to URL's origin only
	OAuth   OAuth

	// Local, if set, makes a server inside this process, in place of any transport.
	// Its context lasts as long as the Link.
	Local func(context.Context) (*mcp.Server, error)

	// Log, if set, gets the server's stderr and stray output, a line at a time and thinned in a flood.
	Log func(line string)
	// Secrets are blanked out of every log line and error.
	Secrets []string
	// Hold, if set, is called before the server starts, and release once it has stopped.
	Hold func() (release func(), err error)
}
