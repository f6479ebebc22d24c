package mcpclient

import (
	"context"
	"fmt"
	"sync"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
)

// link is one run of a server, or one connection to it. It shakes no hands.
type link struct {
	peer   *jsonrpc.Peer
	life   context.Context // its cause is why the link ended
	cancel context.CancelCauseFunc
	inbox  chan arrival
	done   chan struct{} // closed when dispatch has passed on the last message
	output *output
	wire   wire

	release   func()
	closeOnce sync.Once
}

// wire is one transport. It hands what arrives to link.deliver.
type wire interface {
	// send does not wait for an answer. A request that fails later goes to link.fail.
	send(m jsonrpc.Message) error
	// close returns when nothing of the server is left running.
	close()
}

// arrival is a message from the server or, with err, a request that will get no response.
type arrival struct {
	message jsonrpc.Message
	err     error
}

// dial opens a link, which the caller must dispatch. ctx limits this step only.
func dial(ctx context.Context, spec Spec) (*link, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	l := &link{inbox: make(chan arrival), done: make(chan struct{}), output: newOutput(spec), release: func() {}}
	l.peer = jsonrpc.NewPeer(l.send)
	if spec.Hold != nil {
		release, err := spec.Hold()
		if err != nil {
			return nil, err
		}
		l.release = release
	}
	l.life, l.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, func() { l.end(context.Cause(ctx)) })
	defer detach()

	w, err := l.openWire(spec)
	if err != nil {
		l.end(err)
		l.release()
		return nil, l.err()
	}
	l.wire = w
	return l, nil
}

func (l *link) openWire(spec Spec) (wire, error) {
	switch {
	case spec.Local != nil:
		return serveLocally(l, spec.Local)
	case spec.Transport == Stdio:
		return startProcess(l, spec)
	case spec.Transport == StreamableHTTP:
		return dialStreamable(l, spec)
	case spec.Transport == SSE:
		return dialSSE(l, spec)
	default:
		return nil, fmt.Errorf("unknown transport %q", spec.Transport)
	}
}

func (l *link) send(m jsonrpc.Message) error {
	if err := l.err(); err != nil {
		return err
	}
	return l.output.secrets.Error(l.wire.send(m))
}

// dispatch settles responses and gives receive all else, in the order of arrival, until the link ends.
func (l *link) dispatch(receive func(jsonrpc.Message)) {
	defer close(l.done)
	for {
		select {
		case <-l.life.Done():
			l.peer.End(l.err())
			return
		case a := <-l.inbox:
			switch m := a.message; {
			case a.err != nil:
				l.peer.Settle(m.ID, jsonrpc.Message{}, a.err)
			case !m.IsResponse():
				receive(m)
			case m.HasID():
				l.peer.Settle(m.ID, m, nil) // one that nobody waits for was cancelled
			default:
				l.output.note("the server could not read a message, and does not say which", m.ErrorText())
			}
		}
	}
}

func (l *link) deliver(m jsonrpc.Message) { l.post(arrival{message: m}) }

// fail ends a request that did not reach the server, or got no answer.
func (l *link) fail(request jsonrpc.Message, cause error) {
	l.post(arrival{message: request, err: l.output.secrets.Error(cause)})
}

func (l *link) post(a arrival) {
	select {
	case l.inbox <- a:
	case <-l.life.Done():
	}
}

// parse returns the messages in data, and logs data if it has none, as with a banner.
func (l *link) parse(where string, data []byte) []jsonrpc.Message {
	messages := jsonrpc.ParseAll(data)
	if len(messages) == 0 {
		l.output.note(where, string(data))
	}
	return messages
}

func (l *link) deliverAll(where string, data []byte) {
	for _, m := range l.parse(where, data) {
		l.deliver(m)
	}
}

// err returns why the link ended, or nil while it is open.
func (l *link) err() error { return context.Cause(l.life) }

func (l *link) end(cause error) { l.cancel(l.output.secrets.Error(cause)) }

func (l *link) close(cause error) {
	l.closeOnce.Do(func() {
		l.peer.End(cause)
		l.cancel(ErrClosed)
		l.wire.close()
		l.release()
	})
	<-l.done
}
