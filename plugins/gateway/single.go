package gateway

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
)

// Result is what a tool returned. All of it is foreign text.
type Result struct {
	// JSON is the result as the server wrote it, and is what a Result marshals to.
	JSON json.RawMessage
	// IsError is set when the tool ran and reports a failure.
	IsError bool
}

// MarshalJSON returns r.JSON.
func (r Result) MarshalJSON() ([]byte, error) { return r.JSON, nil }

// Text is the result for a person to read: its text blocks, a note in place
// of each other block, or its structured content if it has no blocks.
func (r Result) Text() string {
	result := asObject(r.JSON)
	var parts []string
	for _, raw := range as[[]json.RawMessage](result.get("content")) {
		block := asObject(raw)
		resource := block.child("resource")
		text := cmp.Or(block.text("text"), resource.text("text"))
		if kind := block.text("type"); text == "" && kind != "text" {
			text = "[" + strings.TrimSpace(kind+" "+cmp.Or(block.text("uri"), resource.text("uri"), block.text("mimeType"))) + "]"
		}
		parts = append(parts, text)
	}
	if len(parts) == 0 {
		return string(result.get("structuredContent"))
	}
	return strings.Join(parts, "\n")
}

// Call runs a gateway for one call, as an agent named plugrack. If the call
// is refused or cannot be delivered, the error says why.
func Call(ctx context.Context, config Config, tool string, arguments json.RawMessage) (Result, error) {
	var line bytes.Buffer
	if json.Compact(&line, arguments) != nil || asObject(line.Bytes()) == nil {
		return Result{}, errors.New(`the arguments must be one JSON object, such as {"name": "value"}`)
	}
	call := notification(methodCallTool, object{{"name", encode(tool)}, {"arguments", line.Bytes()}})
	var fault atomic.Pointer[error]
	config.onFault = func(err error) { fault.Store(&err) }

	gatewayIn, toGateway := io.Pipe()
	fromGateway, gatewayOut := io.Pipe()
	wire := newPeer(func(m message) error {
		_, err := fmt.Fprintf(toGateway, "%s\n", m.line)
		return err
	})
	go readResponses(fromGateway, wire)
	running, stop := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() {
		err := Run(running, config, gatewayIn, gatewayOut)
		_, _ = gatewayIn.Close(), gatewayOut.Close()
		ended <- err
	}()
	response, err := converse(ctx, wire, call)
	stop()
	runErr := <-ended

	switch {
	case ctx.Err() != nil:
		return Result{}, context.Cause(ctx)
	case fault.Load() != nil:
		return Result{}, *fault.Load()
	case err != nil:
		return Result{}, cmp.Or(runErr, err)
	}
	return Result{response.fields.get("result"), as[bool](response.result().get("isError"))}, nil
}

// converse shakes hands and makes the call.
func converse(ctx context.Context, wire *peer, call message) (response message, err error) {
	hello := sessionHello(client{info: object{{"name", encode("plugrack")}, {"version", encode("1")}}})
	for _, m := range []message{hello, call} {
		if response, err = roundTrip(ctx, wire, m); err != nil {
			return response, err
		}
		if response.failed() {
			return response, fmt.Errorf("%s failed: %s", m.method, response.fields.child("error").text("message"))
		}
		if m.method == methodInitialize {
			_ = wire.write(notification(methodInitialized, nil)) // the call meets the same fault
		}
	}
	return response, nil
}

func readResponses(from io.Reader, wire *peer) {
	lines := bufio.NewReader(from)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			wire.end(errStopped)
			return
		}
		if m, _ := parseMessage(line[:len(line)-1]); m.isResponse() {
			wire.settle(m.id, m, nil)
		} else if m.isRequest() {
			wire.decline(m)
		}
	}
}
