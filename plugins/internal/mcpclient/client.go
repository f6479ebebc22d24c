package mcpclient

import (
	"context"
	"sync"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
)

// Host is the side that a Client serves: an agent, or plugrack itself.
type Host struct {
	// Peer gets the server's requests and notifications. A response that it does not
	// settle as one to a request of its own goes back through [Client.Respond].
	Peer *jsonrpc.Peer
	// Screen, if set, sees each of them first, and returns false for one that the host must not get.
	Screen func(jsonrpc.Message) bool
}

// Client speaks to one server for one host, and translates where their revisions differ.
// One goroutine shakes hands; all else is safe for concurrent use.
type Client struct {
	spec Spec
	host Host

	mu      sync.Mutex
	link    *link
	dialect dialect
	hello   jsonrpc.Message // the latest initialize
	probed  bool            // the server was sent server/discover, which ends some old ones
	open    bool
	closed  bool
}

// A dialect carries the host's revision of the protocol to a server.
type dialect interface {
	request(ctx context.Context, m jsonrpc.Message, reply jsonrpc.ReplyFunc)
	// notify passes on a notification from the host.
	notify(m jsonrpc.Message) error
	// receive passes on a request or a notification from the server.
	receive(m jsonrpc.Message)
}

// verbatim is the dialect of two sides that share a revision.
type verbatim struct{ server, host *jsonrpc.Peer }

func (v verbatim) request(ctx context.Context, m jsonrpc.Message, reply jsonrpc.ReplyFunc) {
	v.server.Request(ctx, m, reply)
}

func (v verbatim) notify(m jsonrpc.Message) error { return v.server.Send(m) }

// receive drops a fault: a host that cannot be written to has gone, and is about to close the client.
func (v verbatim) receive(m jsonrpc.Message) { _ = v.host.Send(m) }

// Dial starts or connects to a server. ctx limits that step only; the Client lasts until Close.
func Dial(ctx context.Context, spec Spec, host Host) (*Client, error) {
	c := &Client{spec: spec, host: host}
	if err := c.connect(ctx, spec); err != nil {
		return nil, err
	}
	return c, nil
}

// connect puts a new link in the place of the present one, if there is one.
func (c *Client) connect(ctx context.Context, spec Spec) error {
	l, err := dial(ctx, spec)
	if err != nil {
		return err
	}
	c.mu.Lock()
	unused := l
	if !c.closed {
		unused = c.link
		c.link = l
		c.dialect = verbatim{l.peer, c.host.Peer}
		c.probed = false
	}
	c.mu.Unlock()
	go l.dispatch(c.receive)
	if unused != nil {
		unused.close(ErrClosed)
	}
	return nil
}

// restart stops the server first, since two copies may fight over a port or a database.
func (c *Client) restart(ctx context.Context) error {
	c.mu.Lock()
	closed := c.closed
	c.mu.Unlock()
	if closed {
		return ErrClosed
	}
	c.currentLink().close(ErrClosed)
	return c.connect(ctx, c.spec)
}

func (c *Client) receive(m jsonrpc.Message) {
	if c.host.Screen == nil || c.host.Screen(m) {
		c.currentDialect().receive(m)
	}
}

func (c *Client) currentLink() *link {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.link
}

func (c *Client) currentDialect() dialect {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.dialect
}

func (c *Client) setDialect(d dialect) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dialect = d
}

// Request sends one of the host's requests, and calls reply once. If ctx ends first, the server is told to stop.
// Over HTTP, a request that cannot be delivered gets the reason and leaves the Client open.
func (c *Client) Request(ctx context.Context, m jsonrpc.Message, reply jsonrpc.ReplyFunc) {
	c.currentDialect().request(ctx, m, reply)
}

// Notify passes on one of the host's notifications.
func (c *Client) Notify(ctx context.Context, m jsonrpc.Message) error {
	err := c.currentDialect().notify(m)
	if err != nil && m.Method == MethodInitialized {
		return c.recoverFromRefusedSession(ctx, err)
	}
	return err
}

// Respond passes on the host's response to a request of the server's.
func (c *Client) Respond(m jsonrpc.Message) error { return c.currentLink().peer.Send(m) }

// Done is closed once the server has ended and all its messages are passed on. Ask for it again after each
// step of the handshake: it is nil after a probe, since initialize starts again a server that died of that.
func (c *Client) Done() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.probed && !c.open {
		return nil
	}
	return c.link.done
}

// Err returns why the server ended, which is an *ExitError if a process did, or nil while it runs.
func (c *Client) Err() error { return c.currentLink().err() }

// Stderr returns the last lines that the server wrote there, without secrets.
func (c *Client) Stderr() []string { return c.currentLink().output.lastLines() }

// ErrorText is the text of an error response, without the secrets that it may quote.
func (c *Client) ErrorText(response jsonrpc.Message) string {
	return c.currentLink().output.secrets.Text(response.ErrorText())
}

// Close fails each open request with cause, stops the server with its whole process group, and waits for that.
// It also frees a Request that is stuck writing to a server that does not read.
func (c *Client) Close(cause error) {
	c.mu.Lock()
	c.closed = true
	l := c.link
	c.mu.Unlock()
	l.close(cause)
}
