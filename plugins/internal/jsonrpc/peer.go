package jsonrpc

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

// MethodCancelled is MCP's notice that a request needs no answer any more.
const MethodCancelled = "notifications/cancelled"

// OwnPrefix marks the request ids and states that plugrack makes up.
const OwnPrefix = "plugrack-"

// OwnToken cannot be guessed, so neither side can answer in the other's name.
func OwnToken() string { return OwnPrefix + rand.Text() }

// IsOwn reports whether id looks like an OwnToken.
func IsOwn(id json.RawMessage) bool { return strings.HasPrefix(rawjson.Unquote(id), OwnPrefix) }

// ReplyFunc gets a request's response, or the reason why none will come.
// It runs where messages are read, so that their order is kept.
type ReplyFunc func(response Message, err error)

// RequestFunc sends a request, and calls reply once.
type RequestFunc func(ctx context.Context, m Message, reply ReplyFunc)

// Peer matches the requests sent to one side with that side's responses.
type Peer struct {
	write func(Message) error

	mu      sync.Mutex
	pending map[string]ReplyFunc
	ended   error
}

// NewPeer returns the side that write reaches.
func NewPeer(write func(Message) error) *Peer {
	return &Peer{write: write, pending: map[string]ReplyFunc{}}
}

// Cancellation is the cause of a request's context that gives the params of its cancellation notice.
type Cancellation struct{ Params rawjson.Object } //nolint:errname // It is a cause, not a failure.

func (Cancellation) Error() string { return "the agent cancelled it" }

// Send writes m, and waits for no answer.
func (p *Peer) Send(m Message) error { return p.write(m) }

// Request sends m, under an OwnToken if it has no id, and calls reply once.
// If ctx ends first, the other side is told to stop.
func (p *Peer) Request(ctx context.Context, m Message, reply ReplyFunc) {
	if m.ID == nil {
		m = m.With("id", rawjson.Encode(OwnToken()))
	}
	written := make(chan struct{})
	defer close(written)
	p.mu.Lock()
	if err := p.ended; err != nil {
		p.mu.Unlock()
		reply(Message{}, err)
		return
	}
	stop := context.AfterFunc(ctx, func() {
		if p.Settle(m.ID, Message{}, context.Cause(ctx)) {
			<-written
			cause, _ := errors.AsType[Cancellation](context.Cause(ctx))
			_ = p.write(Notification(MethodCancelled, cause.Params.With("requestId", m.ID)))
		}
	})
	p.pending[IDKey(m.ID)] = func(response Message, err error) {
		stop()
		reply(response, err)
	}
	p.mu.Unlock()
	if err := p.write(m); err != nil {
		p.Settle(m.ID, Message{}, err)
	}
}

// Settle ends the request with this id, and reports whether it was still open.
func (p *Peer) Settle(id json.RawMessage, response Message, err error) bool {
	key := IDKey(id)
	p.mu.Lock()
	reply, open := p.pending[key]
	delete(p.pending, key)
	p.mu.Unlock()
	if open {
		reply(response, err)
	}
	return open
}

// End fails every open request, and all later ones, with cause.
func (p *Peer) End(cause error) {
	p.mu.Lock()
	pending := p.pending
	p.pending = nil
	if p.ended == nil {
		p.ended = cause
	}
	p.mu.Unlock()
	for _, reply := range pending {
		reply(Message{}, cause)
	}
}

// Outcome is what a ReplyFunc gets.
type Outcome struct {
	Response Message
	Err      error
}

// Begin sends a request whose outcome is waited for elsewhere.
func Begin(ctx context.Context, send RequestFunc, m Message) <-chan Outcome {
	done := make(chan Outcome, 1)
	send(ctx, m, func(response Message, err error) { done <- Outcome{response, err} })
	return done
}

// RoundTrip sends a request and waits for its outcome.
func RoundTrip(ctx context.Context, send RequestFunc, m Message) (Message, error) {
	o := <-Begin(ctx, send, m)
	return o.Response, o.Err
}
