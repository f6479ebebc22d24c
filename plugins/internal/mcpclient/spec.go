// Package mcpclient is plugrack's one MCP client: the check, a single call and the gateway all use it.
//
// [Dial] starts or connects to a server. The [Client] shakes hands in whichever revision that
// server speaks, and then carries JSON-RPC messages as they were written.
package mcpclient

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/internal/oauth"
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
	// ErrClosed is what a Client gives after Close.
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
	// Keys names the user's values that URL or Headers take as credentials; see [KeyError].
	Keys  []string
	OAuth oauth.Config

	// Local, if set, makes a server inside this process, in place of any transport.
	// Its context lasts as long as the Client.
	Local func(context.Context) (*mcp.Server, error)

	// Log, if set, gets the server's stderr and stray output, a line at a time and thinned in a flood.
	Log func(line string)
	// Secrets are blanked out of every log line and error.
	Secrets []string
	// Hold, if set, is called before the server starts, and release once it has stopped.
	Hold func() (release func(), err error)
}

func (s Spec) uses(transport Transport) bool { return s.Local == nil && s.Transport == transport }
