package gateway

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

const (
	// backlog lets the reader see the agent go while the server is slow to read.
	backlog = 64
	// stallLimit ends a gateway whose backlog stays full, since it could not see the agent go.
	stallLimit = 5 * time.Minute
)

// An agent is the client's side of the gateway: lines of JSON-RPC on two streams.
type agent struct {
	*jsonrpc.Peer
	inbox   chan *incoming       // requests and notifications; closed after the last
	answers chan jsonrpc.Message // responses to the server's own requests
	gone    chan struct{}        // closed when the input has ended
	readErr error                // set before gone is closed

	outMu sync.Mutex
	out   io.Writer

	openMu sync.Mutex
	open   map[string]*incoming
	owed   sync.WaitGroup // requests that will end by themselves

	acknowledged sync.Map // the ids of subscriptions that the gateway has acknowledged in the server's place
}

// An incoming message is the agent's. If it is a request, ctx ends when it is answered or cancelled.
type incoming struct {
	jsonrpc.Message
	ctx    context.Context
	cancel context.CancelCauseFunc
	batch  *batch
}

// A batch gathers the responses that must go back as one array.
type batch struct {
	left      int
	responses [][]byte
}

func newAgent(out io.Writer) *agent {
	a := &agent{
		inbox:   make(chan *incoming, backlog),
		answers: make(chan jsonrpc.Message, backlog),
		gone:    make(chan struct{}),
		out:     out,
		open:    map[string]*incoming{},
	}
	a.Peer = jsonrpc.NewPeer(func(m jsonrpc.Message) error { return a.writeLine(m.Line) })
	return a
}

func (a *agent) writeLine(line []byte) error {
	a.outMu.Lock()
	defer a.outMu.Unlock()
	_, err := a.out.Write(append(slices.Clip(line), '\n'))
	return err
}

// send drops a fault: an agent that cannot be written to has gone, which its input shows.
func (a *agent) send(m jsonrpc.Message) { _ = a.Send(m) }

func (a *agent) read(ctx context.Context, in io.Reader) {
	defer close(a.gone)
	defer close(a.inbox)
	lines := bufio.NewReader(in)
	for a.readErr == nil && ctx.Err() == nil {
		line, err := mcpclient.ReadLine(lines, mcpclient.MaxMessage)
		if err != nil && !errors.Is(err, io.EOF) {
			a.readErr = fmt.Errorf("reading from the agent: %w", err)
			a.send(jsonrpc.Failure(nil, jsonrpc.CodeInvalidRequest, a.readErr))
			return
		}
		line = bytes.TrimSpace(line)
		if len(line) > 0 {
			a.readErr = a.receive(ctx, line)
		}
		if err != nil {
			return
		}
	}
}

// receive takes a batch apart, so that each of its calls meets the rules alone.
func (a *agent) receive(ctx context.Context, line []byte) error {
	parts, batched := jsonrpc.Split(line)
	var b *batch
	if batched {
		b = &batch{left: len(parts)}
	}
	for _, part := range parts {
		m, err := jsonrpc.Parse(part)
		if err == nil {
			err = validate(m)
		}
		in := &incoming{Message: m, batch: b}
		if err == nil && m.IsRequest() {
			err = a.register(ctx, in)
		}
		if err != nil {
			a.deliver(b, rejection(m, part, err).Line)
		} else if err := a.route(ctx, in); err != nil {
			return err
		}
	}
	return nil
}

func (a *agent) route(ctx context.Context, in *incoming) error {
	if !in.IsRequest() {
		a.deliver(in.batch, nil)
	}
	switch {
	case !in.IsResponse():
		return offer(ctx, a.inbox, in)
	case a.Settle(in.ID, in.Message, nil) || jsonrpc.IsOwn(in.ID):
		return nil
	default:
		return offer(ctx, a.answers, in.Message)
	}
}

func rejection(m jsonrpc.Message, data []byte, err error) jsonrpc.Message {
	if !json.Valid(data) {
		return jsonrpc.Failure(nil, jsonrpc.CodeParseError, fmt.Errorf("the message is not JSON: %w", err))
	}
	return jsonrpc.Failure(m.ID, jsonrpc.CodeInvalidRequest, fmt.Errorf("the message was not passed on: %w", err))
}

func offer[T any](ctx context.Context, to chan<- T, v T) error {
	select {
	case to <- v:
	case <-ctx.Done():
	case <-time.After(stallLimit):
		return fmt.Errorf("the server has taken no message for %s", stallLimit)
	}
	return nil
}

func (a *agent) register(ctx context.Context, in *incoming) error {
	a.openMu.Lock()
	defer a.openMu.Unlock()
	key := jsonrpc.IDKey(in.ID)
	if a.open[key] != nil {
		return errors.New("its id is that of a request that is still open")
	}
	in.ctx, in.cancel = context.WithCancelCause(ctx)
	a.open[key] = in
	if in.Method != mcpclient.MethodListen {
		a.owed.Add(1)
		context.AfterFunc(in.ctx, a.owed.Done)
	}
	return nil
}

// reply answers a request, unless it was cancelled.
func (a *agent) reply(in *incoming, response jsonrpc.Message) { a.finish(in, response.Line, nil) }

func (a *agent) fail(in *incoming, err error) {
	a.reply(in, jsonrpc.Failure(in.ID, jsonrpc.CodeInternalError, err))
}

// cancel ends the request that a cancellation names, and reports whether it was open.
func (a *agent) cancel(notice jsonrpc.Message) bool {
	a.openMu.Lock()
	in := a.open[jsonrpc.IDKey(notice.Params.Get("requestId"))]
	a.openMu.Unlock()
	if in != nil {
		a.finish(in, nil, jsonrpc.Cancellation{Params: notice.Params})
	}
	return in != nil
}

func (a *agent) finish(in *incoming, response []byte, cause error) {
	key := jsonrpc.IDKey(in.ID)
	a.openMu.Lock()
	open := a.open[key] == in
	if open {
		delete(a.open, key)
	}
	a.openMu.Unlock()
	if !open {
		return
	}
	a.deliver(in.batch, response)
	in.cancel(cause)
}

// deliver sends what one message of the agent's came to, which may be nothing.
func (a *agent) deliver(b *batch, response []byte) {
	if b != nil {
		a.openMu.Lock()
		response = b.add(response)
		a.openMu.Unlock()
	}
	if response != nil {
		_ = a.writeLine(response) // as in send
	}
}

// add returns the batch's array once it is complete.
func (b *batch) add(response []byte) []byte {
	if response != nil {
		b.responses = append(b.responses, response)
	}
	b.left--
	if b.left > 0 || len(b.responses) == 0 {
		return nil
	}
	return rawjson.Array(b.responses)
}

// announceChange tells the agent that a list has changed. A stateless agent hears it on each subscription that asks for that.
func (a *agent) announceChange(list string, stateless bool) {
	notice := jsonrpc.Notification("notifications/"+list+"/list_changed", nil)
	if !stateless {
		_ = a.writeLine(notice.Line) // as in send
		return
	}
	a.openMu.Lock()
	open := slices.Collect(maps.Values(a.open))
	a.openMu.Unlock()
	for _, in := range open {
		if in.Method == mcpclient.MethodListen && rawjson.As[bool](in.Params.Child("notifications").Get(list+"ListChanged")) {
			_ = a.writeLine(mcpclient.OnSubscription(notice, in.ID).Line) // as in send
		}
	}
}

// drained is closed when the agent, which has sent its last message, is owed no more responses.
func (a *agent) drained() <-chan struct{} {
	done := make(chan struct{})
	go func() {
		a.owed.Wait()
		close(done)
	}()
	return done
}
