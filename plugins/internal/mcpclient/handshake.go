package mcpclient

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

const (
	// probeQuiet is how long a server that is known to be up may take over the probe.
	probeQuiet = 300 * time.Millisecond
	// probeLimit bounds the wait for a server that may never answer a probe.
	probeLimit = 5 * time.Second
)

var errNotStateless = errors.New("the server does not answer server/discover; use initialize")

// RefusedError is a server's error response to initialize.
type RefusedError struct {
	Response jsonrpc.Message
	reason   string
}

func (e *RefusedError) Error() string { return "refused the handshake: " + e.reason }

// IsOpen reports whether a handshake has succeeded.
func (c *Client) IsOpen() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.open
}

func (c *Client) markOpen() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open = true
}

// Discover passes on a host's server/discover. If the client is not open afterwards,
// the host may go on with Initialize, whatever an old server has made of the probe.
func (c *Client) Discover(ctx context.Context, request jsonrpc.Message) (jsonrpc.Message, error) {
	response, err := c.probe(ctx, request)
	switch {
	case IsDenied(err):
		return response, err
	case err != nil:
		return response, errNotStateless
	case offersStateless(response):
		c.markOpen()
	}
	return response, nil
}

// Initialize passes on a host's initialize, and stands in for a server that knows only the stateless revision.
// The host's notifications/initialized must follow, through Notify.
func (c *Client) Initialize(ctx context.Context, hello jsonrpc.Message) (jsonrpc.Message, error) {
	response, err := c.greet(ctx, hello)
	if mayNeedOtherProtocol(err) {
		response, err = c.tryOtherProtocols(ctx, hello, err)
	}
	if err == nil {
		c.markOpen()
	}
	return response, err
}

// Open is the whole handshake for a host that holds a session, and returns the result of initialize.
func (c *Client) Open(ctx context.Context, hello jsonrpc.Message) (rawjson.Object, error) {
	response, err := c.Initialize(ctx, hello.With("id", nil))
	if err != nil {
		return nil, err
	}
	_ = c.Notify(ctx, jsonrpc.Notification(MethodInitialized, nil)) // the first request meets the same fault
	return response.Result(), nil
}

// OpenStateless is the handshake for a stateless host that has sent no probe.
// It holds a session in that host's place if the server needs one.
func (c *Client) OpenStateless(ctx context.Context, id Identity) error {
	_, probeErr := c.discoverAs(ctx, id)
	if probeErr == nil {
		c.markOpen()
		return nil
	}
	// A stateless host is asked only within a result, and a session
	// does not say which request a question belongs to: claim no capability.
	hello := Identity{Info: id.Info}.hello()
	_, err := c.greet(ctx, hello)
	if mayNeedOtherProtocol(err) {
		_, err = c.lastResort(ctx, hello, err, probeErr)
	}
	if err != nil {
		return err
	}
	server := c.currentLink().peer
	c.setDialect(&sessionBridge{verbatim: verbatim{server, c.host.Peer}})
	c.markOpen()
	return server.Send(jsonrpc.Notification(MethodInitialized, nil))
}

// greet sends initialize, to a fresh server if a probe has put an end to this one.
func (c *Client) greet(ctx context.Context, hello jsonrpc.Message) (jsonrpc.Message, error) {
	c.mu.Lock()
	probed := c.probed
	c.hello = hello
	c.mu.Unlock()
	response, err := jsonrpc.RoundTrip(ctx, c.currentLink().peer.Request, hello)
	if err != nil && probed && c.spec.uses(Stdio) && ctx.Err() == nil {
		if err := c.restart(ctx); err != nil {
			return response, err
		}
		return c.greet(ctx, hello)
	}
	if err == nil && response.Failed() {
		err = &RefusedError{Response: response, reason: c.ErrorText(response)}
	}
	return response, err
}

// mayNeedOtherProtocol reports whether the server heard initialize, and turned down the request rather than the user.
func mayNeedOtherProtocol(err error) bool {
	_, refused := errors.AsType[*RefusedError](err)
	return refused || statusOf(err) != 0 && !IsDenied(err)
}

func (c *Client) tryOtherProtocols(ctx context.Context, hello jsonrpc.Message, refusal error) (jsonrpc.Message, error) {
	bridge, err := c.bridgeToStateless(ctx)
	// Some servers exit once they have refused initialize.
	if err != nil && c.spec.uses(Stdio) && c.Err() != nil && c.restart(ctx) == nil {
		bridge, err = c.bridgeToStateless(ctx)
	}
	if err != nil {
		return c.lastResort(ctx, hello, refusal, err)
	}
	return jsonrpc.Success(hello.ID, bridge.initializeResult(hello)), nil
}

// lastResort follows when both handshakes have failed. It returns the error that says more, unless the
// URL is that of an HTTP+SSE server, which many plugins give with no type or the wrong one.
func (c *Client) lastResort(ctx context.Context, hello jsonrpc.Message, refusal, probeErr error) (jsonrpc.Message, error) {
	if IsDenied(probeErr) {
		return jsonrpc.Message{}, probeErr
	}
	noSuchPost := slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, statusOf(refusal))
	if !noSuchPost || !c.spec.uses(StreamableHTTP) {
		return jsonrpc.Message{}, refusal
	}
	legacy := c.spec
	legacy.Transport = SSE
	limited, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	switch err := c.connect(limited, legacy); {
	case IsDenied(err):
		return jsonrpc.Message{}, err
	case err != nil:
		return jsonrpc.Message{}, refusal
	}
	return c.greet(ctx, hello)
}

// recoverFromRefusedSession is for the stateless HTTP servers that take initialize and refuse all that follows.
func (c *Client) recoverFromRefusedSession(ctx context.Context, refusal error) error {
	if !mayNeedOtherProtocol(refusal) {
		return refusal
	}
	bridge, err := c.bridgeToStateless(ctx)
	if err != nil {
		return refusal
	}
	bridge.listenForChanges()
	return nil
}

func (c *Client) bridgeToStateless(ctx context.Context) (*statelessBridge, error) {
	c.mu.Lock()
	id, _ := IdentityOf(c.hello)
	c.mu.Unlock()
	discovered, err := c.discoverAs(ctx, id)
	if err != nil {
		return nil, err
	}
	bridge := newStatelessBridge(c.currentLink(), c.host.Peer, id, discovered)
	c.setDialect(bridge)
	return bridge, nil
}

// discoverAs returns the result of server/discover, and an error unless that offers the stateless revision.
func (c *Client) discoverAs(ctx context.Context, id Identity) (rawjson.Object, error) {
	response, err := c.probe(ctx, jsonrpc.Notification(MethodDiscover, rawjson.Object{{Key: "_meta", Value: id.Meta().JSON()}}))
	if err == nil && !offersStateless(response) {
		err = errNotStateless
	}
	return response.Result(), err
}

func offersStateless(discovered jsonrpc.Message) bool {
	revisions := rawjson.As[[]string](discovered.Result().Get("supportedVersions"))
	return slices.ContainsFunc(revisions, func(revision string) bool { return revision >= StatelessRevision })
}

// probe tells a server that ignores server/discover from one that is slow to
// start by a ping: one that answers that has read the probe too.
func (c *Client) probe(ctx context.Context, request jsonrpc.Message) (jsonrpc.Message, error) {
	c.mu.Lock()
	c.probed = true
	send := c.link.peer.Request
	c.mu.Unlock()
	// The probe is given up in silence: a cancellation is one more message that an old server may choke on.
	forever := context.WithoutCancel(ctx)
	answer := jsonrpc.Begin(forever, send, request.With("id", nil))
	limit := time.After(probeLimit)
	var quiet <-chan time.Time
	var pong <-chan jsonrpc.Outcome
	if !c.spec.uses(StreamableHTTP) { // there every request is answered, in any order
		quiet = time.After(probeQuiet)
	}
	for {
		select {
		case outcome := <-answer:
			return outcome.Response.With("id", request.ID), outcome.Err
		case <-quiet:
			pong = jsonrpc.Begin(forever, send, jsonrpc.Notification(MethodPing, nil))
		case <-pong:
			limit = time.After(probeQuiet)
		case <-limit:
			return jsonrpc.Message{}, errNotStateless
		case <-ctx.Done():
			return jsonrpc.Message{}, context.Cause(ctx)
		}
	}
}
