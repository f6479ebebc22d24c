package gateway

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
)

// ownPrefix marks the request ids and states that the gateway makes up.
const ownPrefix = "plugrack-"

// ownToken cannot be guessed, so neither side can answer in the other's name.
func ownToken() string { return ownPrefix + rand.Text() }

func isOwn(id json.RawMessage) bool { return strings.HasPrefix(unquote(id), ownPrefix) }

// A replyFunc gets a request's response, or the reason why none will come.
// It runs where messages are read, so that their order is kept.
type replyFunc func(response message, err error)

// A peer matches the requests sent to one side with that side's responses.
type peer struct {
	write func(message) error

	mu      sync.Mutex
	pending map[string]replyFunc
	ended   error
}

func newPeer(write func(message) error) *peer {
	return &peer{write: write, pending: map[string]replyFunc{}}
}

// cancellation is the cause of a context that ended by the agent's notification.
type cancellation struct{ params object }

func (cancellation) Error() string { return "the agent cancelled it" }

// request sends m, under an id of the gateway's if it has none, and calls reply
// once. If ctx ends first, the other side is told to stop.
func (p *peer) request(ctx context.Context, m message, reply replyFunc) {
	if m.id == nil {
		m = m.with("id", encode(ownToken()))
	}
	written := make(chan struct{})
	defer close(written)
	p.mu.Lock()
	if err := p.ended; err != nil {
		p.mu.Unlock()
		reply(message{}, err)
		return
	}
	stop := context.AfterFunc(ctx, func() {
		if p.settle(m.id, message{}, context.Cause(ctx)) {
			<-written
			cause, _ := errors.AsType[cancellation](context.Cause(ctx))
			_ = p.write(notification(methodCancelled, cause.params.with("requestId", m.id)))
		}
	})
	p.pending[mcpclient.IDKey(m.id)] = func(response message, err error) {
		stop()
		reply(response, err)
	}
	p.mu.Unlock()
	if err := p.write(m); err != nil {
		p.settle(m.id, message{}, err)
	}
}

// settle ends the request with this id, and reports whether it was still open.
func (p *peer) settle(id json.RawMessage, response message, err error) bool {
	key := mcpclient.IDKey(id)
	p.mu.Lock()
	reply, open := p.pending[key]
	delete(p.pending, key)
	p.mu.Unlock()
	if open {
		reply(response, err)
	}
	return open
}

// end fails every open request, and all later ones, with cause.
func (p *peer) end(cause error) {
	p.mu.Lock()
	pending := p.pending
	p.pending = nil
	if p.ended == nil {
		p.ended = cause
	}
	p.mu.Unlock()
	for _, reply := range pending {
		reply(message{}, cause)
	}
}

// decline answers the other side's request for a client that claims no capabilities.
func (p *peer) decline(m message) {
	answer := success(m.id, emptyObject)
	if m.method != methodPing {
		answer = failure(m.id, jsonrpc.CodeMethodNotFound, errors.New("this client takes no requests"))
	}
	// The other side may read no more until its output is taken.
	go func() { _ = p.write(answer) }()
}

// A requestFunc sends a request to a peer, or over a bridge to one.
type requestFunc func(ctx context.Context, m message, reply replyFunc)

type outcome struct {
	response message
	err      error
}

// begin sends a request whose outcome is waited for elsewhere.
func begin(ctx context.Context, send requestFunc, m message) <-chan outcome {
	done := make(chan outcome, 1)
	send(ctx, m, func(response message, err error) { done <- outcome{response, err} })
	return done
}

func roundTrip(ctx context.Context, send requestFunc, m message) (message, error) {
	o := <-begin(ctx, send, m)
	return o.response, o.err
}

func ignoreReply(message, error) {}
