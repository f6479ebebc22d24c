package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxToolPages stops a server whose cursor never runs out.
const maxToolPages = 1000

// Result is what a check found. Stderr is set when the check fails, too.
type Result struct {
	Protocol string
	Tools    []json.RawMessage // as the server wrote them
	Stderr   []string
}

// Check starts a server, shakes hands, lists its tools and stops it.
// If ctx ends first, the error is its cause.
//
// It tries initialize before server/discover, the reverse of the SDK's own order: nearly every
// server takes initialize, while old ones hang or exit on a method that they do not know.
func Check(ctx context.Context, spec Spec) (Result, error) {
	result, err := checkAs(ctx, spec, SessionRevision)
	if errors.Is(err, errRefused) {
		if stateless, againErr := checkAs(ctx, spec, StatelessRevision); againErr == nil {
			return stateless, nil
		}
	}
	return result, err
}

var errRefused = errors.New("refused the handshake")

func checkAs(ctx context.Context, spec Spec, revision string) (Result, error) {
	link, err := Dial(ctx, spec)
	if err != nil {
		return Result{}, newOutput(spec).redactError(withReason(err))
	}
	result, err := inspect(ctx, link, revision)
	// The SDK's error is often a bare EOF; these know more.
	switch {
	case err == nil:
	case link.Err() != nil:
		err = link.Err()
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, errRefused) && isBadRequest(link.Fault()):
		err = fmt.Errorf("%w: %w", errRefused, link.Fault())
	case link.Fault() != nil:
		err = link.Fault()
	}
	_ = link.Close() // how it ends after the outcome is known does not matter
	result.Stderr = link.Stderr()
	return result, link.output.redactError(withReason(err))
}

// withReason adds the few words with which a server explained an HTTP error.
// A Link's own errors leave them out, since they may quote a call's arguments.
func withReason(err error) error {
	status, ok := errors.AsType[*statusError](err)
	if !ok || errors.Is(err, ErrNeedsAuth) || len(status.body) > 300 {
		return err
	}
	reason := strings.Join(strings.Fields(string(status.body)), " ")
	if reason == "" || strings.HasPrefix(reason, "<") {
		return err
	}
	return fmt.Errorf("%w: %s", err, reason)
}

func isBadRequest(fault error) bool {
	status, ok := errors.AsType[*statusError](fault)
	return ok && status.code == http.StatusBadRequest
}

func inspect(ctx context.Context, link *Link, revision string) (Result, error) {
	conn := &sdkConn{link: link}
	conn.life, conn.cancel = context.WithCancel(ctx)
	defer conn.cancel()
	client := mcp.NewClient(&mcp.Implementation{Name: "plugrack", Version: "1"}, nil)
	session, err := client.Connect(ctx, conn, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return Result{}, fmt.Errorf("%w: %s", errRefused, refusal.Message)
	} else if err != nil {
		return Result{}, fmt.Errorf("shake hands: %w", err)
	}
	defer session.Close()

	opened := session.InitializeResult()
	result := Result{Protocol: opened.ProtocolVersion}
	if opened.Capabilities != nil && opened.Capabilities.Tools == nil {
		return result, nil
	}
	cursor := ""
	for range maxToolPages {
		page, err := session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return result, fmt.Errorf("list tools: %w", err)
		}
		if cursor = page.NextCursor; cursor == "" {
			result.Tools = conn.listedTools()
			return result, nil
		}
	}
	return result, fmt.Errorf("its list of tools has no end after %d pages", maxToolPages)
}

// sdkConn lets the SDK speak over a Link. It keeps tools as they pass,
// since the SDK's types would round their numbers and drop their unknown fields.
type sdkConn struct {
	link   *Link
	life   context.Context
	cancel context.CancelFunc

	mu      sync.Mutex
	listing jsonrpc.ID
	tools   []json.RawMessage
}

func (c *sdkConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }
func (c *sdkConn) SessionID() string                               { return "" }

func (c *sdkConn) Close() error {
	c.cancel()
	return nil
}

func (c *sdkConn) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.Method == methodListTools {
		c.mu.Lock()
		c.listing = request.ID
		c.mu.Unlock()
	}
	return c.link.Send(c.life, data)
}

func (c *sdkConn) Read(context.Context) (jsonrpc.Message, error) {
	for {
		data, err := c.link.Receive(c.life)
		if err != nil {
			return nil, err
		}
		message, err := jsonrpc.DecodeMessage(data)
		if err != nil {
			c.link.output.stray("bad message", data)
			continue
		}
		if response, ok := message.(*jsonrpc.Response); ok {
			c.keepTools(response)
		}
		return message, nil
	}
}

func (c *sdkConn) keepTools(response *jsonrpc.Response) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var page struct{ Tools []json.RawMessage }
	if response.ID == c.listing && json.Unmarshal(response.Result, &page) == nil {
		c.tools = append(c.tools, page.Tools...)
	}
}

func (c *sdkConn) listedTools() []json.RawMessage {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tools
}
