package mcpclient

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

// maxToolPages stops a server whose cursor never runs out.
const maxToolPages = 1000

// Result is what a check found. Stderr is set when the check fails, too.
type Result struct {
	Protocol     string
	Instructions string
	Tools        []json.RawMessage // as the server wrote them
	Stderr       []string
}

// Check starts a server, shakes hands, lists its tools and stops it.
// If ctx ends first, the error is its cause.
//
// It opens with initialize: nearly every server takes that, while old ones hang or exit on server/discover.
func Check(ctx context.Context, spec Spec) (Result, error) {
	c := &Client{spec: spec}
	c.host.Peer = jsonrpc.NewPeer(c.answerAsOwnHost)
	if err := c.connect(ctx, spec); err != nil {
		return Result{}, err
	}
	stop := context.AfterFunc(ctx, func() { c.Close(context.Cause(ctx)) })
	defer stop()
	result, err := c.inspect(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	c.Close(ErrClosed)
	result.Stderr = c.Stderr()
	return result, err
}

func (c *Client) answerAsOwnHost(m jsonrpc.Message) error {
	if !m.IsRequest() {
		return nil
	}
	answer := OwnAnswer(m, "")
	// The server may read no more until its output is taken.
	go func() {
		if !c.host.Peer.Settle(m.ID, answer, nil) {
			_ = c.Respond(answer) // the check meets the same fault
		}
	}()
	return nil
}

func (c *Client) inspect(ctx context.Context) (Result, error) {
	opened, err := c.Open(ctx, OwnHello())
	if err != nil {
		return Result{}, err
	}
	result := Result{Protocol: opened.Text("protocolVersion"), Instructions: opened.Text("instructions")}
	if _, bridged := c.currentDialect().(*statelessBridge); bridged {
		result.Protocol = StatelessRevision
	}
	if capabilities := opened.Child("capabilities"); capabilities != nil && capabilities.Child("tools") == nil {
		return result, nil
	}
	err = ListTools(ctx, c.Request, nil, func(response jsonrpc.Message) error {
		if response.Failed() {
			return fmt.Errorf("list tools: %s", c.ErrorText(response))
		}
		result.Tools = append(result.Tools, rawjson.As[[]json.RawMessage](response.Result().Get("tools"))...)
		return nil
	})
	return result, err
}

// ListTools sends tools/list with params for page after page, and gives take each response.
func ListTools(ctx context.Context, send jsonrpc.RequestFunc, params rawjson.Object, take func(jsonrpc.Message) error) error {
	for range maxToolPages {
		response, err := jsonrpc.RoundTrip(ctx, send, jsonrpc.Notification(MethodListTools, params))
		if err == nil {
			err = take(response)
		}
		cursor := response.Result().Text("nextCursor")
		if err != nil || cursor == "" {
			return err
		}
		params = params.With("cursor", rawjson.Encode(cursor))
	}
	return fmt.Errorf("its list of tools has no end after %d pages", maxToolPages)
}
