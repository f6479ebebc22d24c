package mcpclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
)

// Link carries JSON-RPC messages to and from one server, byte for byte.
// It shakes no hands and is safe for concurrent use. Keep calling Receive:
// a server whose messages nobody takes is made to wait.
type Link struct {
	life   context.Context // its cause is why the link ended
	cancel context.CancelCauseFunc
	inbox  chan []byte
	output *output
	wire   wire

	release   func()
	closeOnce sync.Once

	mu    sync.Mutex
	fault error
}

// wire is one transport. It hands what arrives to Link.deliver.
type wire interface {
	send(ctx context.Context, message []byte) error
	// close returns when nothing of the server is left running.
	close()
}

// Dial starts or connects to a server. ctx limits that step only; the Link lasts until Close.
func Dial(ctx context.Context, spec Spec) (*Link, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	l := &Link{inbox: make(chan []byte), output: newOutput(spec), release: func() {}}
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

	var err error
	if l.wire, err = l.connect(spec); err != nil {
		l.end(err)
		l.release()
		return nil, l.Err()
	}
	return l, nil
}

func (l *Link) connect(spec Spec) (wire, error) {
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

// Send passes one message, never a batch, to the server. It does not wait for an answer.
//
// Over HTTP a request that cannot be delivered leaves the Link open: Receive gives an
// error response with CodeNeedsAuth or CodeUndelivered for it, and Fault gives the cause.
func (l *Link) Send(ctx context.Context, message []byte) error {
	if err := l.Err(); err != nil {
		return err
	}
	return l.output.redactError(l.wire.send(ctx, oneLine(message)))
}

// Receive returns the server's next message: one JSON object, with no newline in it.
// After the last, it returns why the Link ended, which is an *ExitError if a process did.
func (l *Link) Receive(ctx context.Context) ([]byte, error) {
	select {
	case message := <-l.inbox:
		return message, nil
	case <-l.life.Done():
		return nil, l.Err()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Err returns why the Link ended, or nil while it is open.
func (l *Link) Err() error { return context.Cause(l.life) }

// Fault returns why the latest HTTP request was not delivered, or nil if it was.
func (l *Link) Fault() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.fault
}

// Stderr returns the last lines that the server wrote there, without secrets.
func (l *Link) Stderr() []string { return l.output.lastLines() }

// Redact blanks this server's secrets out of text.
func (l *Link) Redact(text string) string { return l.output.redact(text) }

// Close stops the server, with its whole process group, and waits for that.
// If the Link had ended by itself, it returns why.
func (l *Link) Close() error {
	l.closeOnce.Do(func() {
		l.cancel(ErrClosed)
		l.wire.close()
		l.release()
	})
	if err := l.Err(); !errors.Is(err, ErrClosed) {
		return err
	}
	return nil
}

func (l *Link) end(cause error) { l.cancel(l.output.redactError(cause)) }

func (l *Link) setFault(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fault = err
}

func (l *Link) deliver(message []byte) {
	select {
	case l.inbox <- oneLine(message):
	case <-l.life.Done():
	}
}

// oneLine folds pretty-printed JSON, since stdio ends a message at a newline.
func oneLine(message []byte) []byte {
	message = bytes.TrimSpace(message)
	var folded bytes.Buffer
	if bytes.ContainsAny(message, "\r\n") && json.Compact(&folded, message) == nil {
		return folded.Bytes()
	}
	return message
}

// within returns a context that also ends when the link does.
func (l *Link) within(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	detach := context.AfterFunc(l.life, cancel)
	return ctx, func() {
		detach()
		cancel()
	}
}
