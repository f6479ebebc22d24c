package mcpclient

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
)

// reopenLimit bounds the opening of a stream in the place of one that has ended.
const reopenLimit = 30 * time.Second

// sseWire speaks the HTTP+SSE transport of 2024-11-05: one stream down, and a POST for each message up.
// A session lasts as long as its stream. When that ends, a new one is opened with the host's own initialize.
type sseWire struct {
	link      *link
	endpoint  *endpoint
	reopening sync.Mutex // one new stream at a time

	mu          sync.Mutex
	stream      *sseStream
	hello       jsonrpc.Message
	initialized bool
}

// sseStream is one session.
type sseStream struct {
	peer   *jsonrpc.Peer
	life   context.Context
	end    context.CancelCauseFunc
	postTo *url.URL
	opened time.Time
}

func dialSSE(l *link, spec Spec) (wire, error) {
	e, err := newEndpoint(spec, l.output.secrets)
	if err != nil {
		return nil, err
	}
	w := &sseWire{link: l, endpoint: e}
	stream := w.newStream()
	if err := w.open(stream); err != nil {
		return nil, err
	}
	w.stream = stream
	go w.keepOpen()
	return w, nil
}

func (w *sseWire) newStream() *sseStream {
	stream := &sseStream{opened: time.Now()}
	stream.life, stream.end = context.WithCancelCause(w.link.life)
	stream.peer = jsonrpc.NewPeer(func(m jsonrpc.Message) error { return w.post(stream, m) })
	return stream
}

func (w *sseWire) open(stream *sseStream) error {
	host := w.endpoint.url.Host
	response, err := w.endpoint.openEvents(stream.life, http.Header{}) //nolint:bodyclose // it closes with the stream's context
	if err != nil {
		return err
	}
	var events eventStream
	events.attach(response.Body)
	stream.postTo, err = awaitEndpoint(&events, w.endpoint.url)
	if err != nil {
		return err
	}
	go func() {
		stream.end(fmt.Errorf("%s ended the event stream: %w", host, w.read(stream, &events)))
		stream.peer.End(context.Cause(stream.life))
	}()
	return nil
}

func awaitEndpoint(events *eventStream, base *url.URL) (*url.URL, error) {
	for {
		name, data, err := events.next()
		if err != nil {
			return nil, fmt.Errorf("%s named no endpoint for messages: %w", base.Host, err)
		}
		if name != "endpoint" {
			continue
		}
		postTo, err := base.Parse(string(data))
		if err != nil {
			return nil, fmt.Errorf("%s named a bad endpoint: %w", base.Host, web.WithoutAddress(err))
		}
		if !web.SameOrigin(postTo, base) {
			return nil, fmt.Errorf("%s wants messages sent to another origin, %s, where its headers and login must not go", base.Host, web.Origin(postTo))
		}
		return postTo, nil
	}
}

func (w *sseWire) read(stream *sseStream, events *eventStream) error {
	for {
		name, data, err := events.next()
		if err != nil {
			return err
		}
		if name != "message" {
			continue
		}
		for _, m := range w.link.parse("event", data) {
			if !m.IsResponse() || !stream.peer.Settle(m.ID, m, nil) {
				w.link.deliver(m)
			}
		}
	}
}

func (w *sseWire) current() *sseStream {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.stream
}

// keepOpen reopens the stream before a request needs it, so that the host hears what the server says unasked.
func (w *sseWire) keepOpen() {
	delay := reconnectDelay
	for {
		stream := w.current()
		wasOpen := stream.life.Err() == nil
		<-stream.life.Done()
		if wasOpen && time.Since(stream.opened) > maxReconnectDelay {
			delay = reconnectDelay
		}
		if !pause(w.link.life, delay) {
			return
		}
		delay = min(2*delay, maxReconnectDelay)
		_, _ = w.liveStream() // the next request gets the reason
	}
}

// liveStream returns the present stream, or a new one if that has ended.
func (w *sseWire) liveStream() (*sseStream, error) {
	w.reopening.Lock()
	defer w.reopening.Unlock()
	if stream := w.current(); stream.life.Err() == nil {
		return stream, nil
	}
	stream := w.newStream()
	giveUp := time.AfterFunc(reopenLimit, func() { stream.end(fmt.Errorf("it gave no answer in %s", reopenLimit)) })
	defer giveUp.Stop()
	err := w.open(stream)
	if err == nil {
		err = w.repeatHandshake(stream)
	}
	if err != nil {
		stream.end(err)
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stream = stream
	return stream, nil
}

func (w *sseWire) repeatHandshake(stream *sseStream) error {
	w.mu.Lock()
	hello := w.hello
	initialized := w.initialized
	w.mu.Unlock()
	if !initialized {
		return nil
	}
	response, err := jsonrpc.RoundTrip(context.Background(), stream.peer.Request, hello.With("id", nil))
	if err != nil {
		return err
	}
	if response.Failed() {
		return errors.New("refused a new session: " + response.ErrorText())
	}
	return stream.peer.Send(jsonrpc.Notification(MethodInitialized, nil))
}

func (w *sseWire) send(m jsonrpc.Message) error {
	w.mu.Lock()
	stream := w.stream
	if m.Method == MethodInitialize {
		w.hello = m
	}
	w.initialized = w.initialized || m.Method == MethodInitialized
	w.mu.Unlock()
	if m.IsRequest() {
		go w.call(m, true) // some servers answer the POST only when the call is done
		return nil
	}
	if m.Method == jsonrpc.MethodCancelled {
		stream.peer.Settle(m.Params.Get("requestId"), jsonrpc.Message{}, context.Canceled)
	}
	return stream.peer.Send(m)
}

func (w *sseWire) call(request jsonrpc.Message, mayRetry bool) {
	stream, err := w.liveStream()
	if err != nil {
		w.link.fail(request, err)
		return
	}
	stream.peer.Request(context.Background(), request, func(response jsonrpc.Message, err error) {
		switch {
		case err == nil:
			w.link.deliver(response)
		case errors.Is(err, context.Canceled): // by the host, which waits no more
		case mayRetry && isLostSession(err):
			// Not err: the other open calls may have run, and must not be sent again.
			stream.end(fmt.Errorf("%s lost the session", w.endpoint.url.Host))
			go w.call(request, false)
		default:
			w.link.fail(request, err)
		}
	})
}

func (w *sseWire) post(stream *sseStream, m jsonrpc.Message) error {
	request, err := http.NewRequestWithContext(stream.life, http.MethodPost, stream.postTo.String(), bytes.NewReader(m.Line))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", jsonType)
	response, err := w.endpoint.do(request)
	if err != nil {
		return cmp.Or(context.Cause(stream.life), err)
	}
	discard(response)
	return nil
}

func (w *sseWire) close() { w.endpoint.awaitRefresh() }
