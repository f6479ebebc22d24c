package gateway

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

// Call runs a gateway for one call, as an agent named plugrack. If the call
// is refused or cannot be delivered, the error says why.
func Call(ctx context.Context, config Config, tool string, arguments json.RawMessage) (Result, error) {
	var line bytes.Buffer
	if json.Compact(&line, arguments) != nil || rawjson.AsObject(line.Bytes()) == nil {
		return Result{}, fault.Invalid.Errorf(`the arguments must be one JSON object, such as {"name": "value"}`)
	}
	call := jsonrpc.Notification(mcpclient.MethodCallTool, rawjson.Object{{Key: "name", Value: rawjson.Encode(tool)}, {Key: "arguments", Value: line.Bytes()}})
	if err := validate(call.With("id", rawjson.Encode(1))); err != nil {
		return Result{}, err
	}
	var fault atomic.Pointer[error]
	config.onFault = func(err error) { fault.Store(&err) }

	gatewayIn, toGateway := io.Pipe()
	self := caller{folder: config.Folder, Peer: jsonrpc.NewPeer(func(m jsonrpc.Message) error {
		_, err := fmt.Fprintf(toGateway, "%s\n", m.Line)
		return err
	})}
	running, stop := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() {
		ended <- Run(running, config, gatewayIn, self)
		_ = gatewayIn.Close()
		self.End(errStopped)
	}()
	response := self.converse(ctx, call)
	stop()
	runErr := <-ended

	switch {
	case ctx.Err() != nil:
		return Result{}, context.Cause(ctx)
	case fault.Load() != nil:
		return Result{}, *fault.Load()
	case response.Failed():
		return Result{}, cmp.Or(runErr, errStopped)
	}
	return Result{response.Fields.Get("result"), rawjson.As[bool](response.Result().Get("isError"))}, nil
}

// A caller is the agent of a single call.
type caller struct {
	*jsonrpc.Peer
	folder string
}

// converse shakes hands and makes the call. Why either failed, the gateway says better than its response.
func (c caller) converse(ctx context.Context, call jsonrpc.Message) jsonrpc.Message {
	response, _ := jsonrpc.RoundTrip(ctx, c.Request, mcpclient.OwnHello())
	if !response.Failed() {
		_ = c.Send(jsonrpc.Notification(mcpclient.MethodInitialized, nil)) // the call meets the same fault
		response, _ = jsonrpc.RoundTrip(ctx, c.Request, call)
	}
	return response
}

// Write takes the gateway's output, which comes a message at a time.
func (c caller) Write(line []byte) (int, error) {
	if m, _ := jsonrpc.Parse(bytes.Clone(line)); m.IsResponse() {
		c.Settle(m.ID, m, nil)
	} else if m.IsRequest() {
		// The gateway may read no more until its output is taken.
		go func() { _ = c.Send(mcpclient.OwnAnswer(m, c.folder)) }()
	}
	return len(line), nil
}
