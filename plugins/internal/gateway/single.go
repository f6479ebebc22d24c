package gateway

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
)

// Call runs a gateway for one call, as an agent named plugrack. If the call
// is refused or cannot be delivered, the error says why.
func Call(ctx context.Context, config Config, tool string, arguments json.RawMessage) (Result, error) {
	var line bytes.Buffer
	if json.Compact(&line, arguments) != nil || asObject(line.Bytes()) == nil {
		return Result{}, errors.New(`the arguments must be one JSON object, such as {"name": "value"}`)
	}
	call := notification(methodCallTool, object{{"name", encode(tool)}, {"arguments", line.Bytes()}})
	if err := call.with("id", encode(1)).check(); err != nil {
		return Result{}, err
	}
	var fault atomic.Pointer[error]
	config.onFault = func(err error) { fault.Store(&err) }

	gatewayIn, toGateway := io.Pipe()
	self := caller{newPeer(func(m message) error {
		_, err := fmt.Fprintf(toGateway, "%s\n", m.line)
		return err
	})}
	running, stop := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() {
		ended <- Run(running, config, gatewayIn, self)
		_ = gatewayIn.Close()
		self.end(errStopped)
	}()
	response := self.converse(ctx, call)
	stop()
	runErr := <-ended

	switch {
	case ctx.Err() != nil:
		return Result{}, context.Cause(ctx)
	case fault.Load() != nil:
		return Result{}, *fault.Load()
	case response.failed():
		return Result{}, cmp.Or(runErr, errStopped)
	}
	return Result{response.fields.get("result"), as[bool](response.result().get("isError"))}, nil
}

// A caller is the agent of a single call.
type caller struct{ *peer }

// converse shakes hands and makes the call. Why either failed, the gateway says better than its response.
func (c caller) converse(ctx context.Context, call message) message {
	hello := sessionHello(client{info: object{{"name", encode("plugrack")}, {"version", encode("1")}}})
	response, _ := roundTrip(ctx, c.request, hello)
	if !response.failed() {
		_ = c.write(notification(methodInitialized, nil)) // the call meets the same fault
		response, _ = roundTrip(ctx, c.request, call)
	}
	return response
}

// Write takes the gateway's output, which comes a message at a time.
func (c caller) Write(line []byte) (int, error) {
	if m, _ := parseMessage(bytes.Clone(bytes.TrimSpace(line))); m.isResponse() {
		c.settle(m.id, m, nil)
	} else if m.isRequest() {
		c.decline(m)
	}
	return len(line), nil
}
