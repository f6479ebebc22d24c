package mcpclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"sync"
	"time"
)

// streamable speaks streamable HTTP: a POST for each message, whose response holds the answer.
type streamable struct {
	link     *Link
	endpoint endpoint
	bindings headerBindings
	renewing sync.Mutex // one new session at a time

	mu       sync.Mutex
	session  session
	inFlight map[string]context.CancelFunc // by IDKey
}

func dialStreamable(l *Link, spec Spec) (wire, error) {
	e, err := newEndpoint(spec, l.output)
	return &streamable{link: l, endpoint: e, inFlight: map[string]context.CancelFunc{}}, err
}

func (s *streamable) send(ctx context.Context, message []byte) error {
	sent := parseOutgoing(message)
	if sent.isRequest() {
		s.start(sent)
		return nil
	}
	stateless := s.current().stateless()
	if sent.Method == "notifications/cancelled" {
		defer s.abandon(sent.params.RequestID)
		if stateless {
			return nil // there, closing the request's stream is the cancellation
		}
	}

	// Wait for this one, so that "initialized" arrives before the requests that follow it.
	ctx, cancel := s.link.within(ctx)
	defer cancel()
	response, err := s.post(ctx, sent, s.current())
	if err != nil {
		return err
	}
	discard(response)
	if sent.Method == methodInitialized && !stateless {
		s.startListening(ctx)
	}
	return nil
}

// start runs a request in the background, since a call may take minutes.
func (s *streamable) start(request outgoing) {
	ctx, cancel := context.WithCancel(s.link.life)
	s.mu.Lock()
	s.inFlight[IDKey(request.ID)] = cancel
	if request.Method == methodInitialize {
		s.session = session{opening: request}
	} else if version := request.params.Meta.Version; version != "" && s.session.id == "" {
		s.session.version = version
	}
	s.mu.Unlock()

	go func() {
		defer cancel()
		// Forget the request before its answer is out, when its id may be used again.
		forget := sync.OnceFunc(func() { s.takeInFlight(request.ID) })
		defer forget()
		err := s.call(ctx, request, func(answer envelope) {
			forget()
			s.link.deliver(answer.raw)
		})
		if err != nil && ctx.Err() == nil {
			forget()
			s.link.refuse(request.envelope, err)
		}
	}()
}

func (s *streamable) takeInFlight(id json.RawMessage) context.CancelFunc {
	s.mu.Lock()
	defer s.mu.Unlock()
	cancel := s.inFlight[IDKey(id)]
	delete(s.inFlight, IDKey(id))
	return cancel
}

func (s *streamable) abandon(id json.RawMessage) {
	if cancel := s.takeInFlight(id); cancel != nil {
		cancel()
	}
}

// call posts a request and gives its answer to answered. What comes before the answer is delivered.
func (s *streamable) call(ctx context.Context, request outgoing, answered func(envelope)) error {
	used := s.current()
	response, err := s.post(ctx, request, used)
	if used.expiredBy(err) {
		if err = s.renew(ctx, used); err == nil {
			response, err = s.post(ctx, request, s.current())
		}
	}
	if answer, ok := answerIn(err, request.envelope); ok {
		s.link.setFault(nil)
		answered(answer)
		return nil
	}
	if err != nil {
		return err
	}
	s.link.setFault(nil)
	return s.readAnswer(ctx, response, request, func(answer envelope) {
		s.learn(request, response.Header, answer)
		answered(answer)
	})
}

// answerIn finds the JSON-RPC error that came with an HTTP error status, as 2026-07-28 sends them.
func answerIn(err error, request envelope) (envelope, bool) {
	status, ok := errors.AsType[*statusError](err)
	if !ok || errors.Is(err, ErrNeedsAuth) {
		return envelope{}, false
	}
	answer, ok := parseEnvelope(status.body)
	return answer, ok && answer.answers(request)
}

func (s *streamable) post(ctx context.Context, message outgoing, in session) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.endpoint.url.String(), bytes.NewReader(message.raw))
	if err != nil {
		return nil, err
	}
	in.version = cmp.Or(message.params.Meta.Version, in.version)
	request.Header = in.header(jsonType + ", " + eventStreamType)
	request.Header.Set("Content-Type", jsonType)
	if in.stateless() {
		maps.Copy(request.Header, s.bindings.headersFor(message))
	}
	return s.endpoint.do(request)
}

func (s *streamable) readAnswer(ctx context.Context, response *http.Response, request outgoing, answered func(envelope)) error {
	done := false
	take := func(data []byte) bool {
		messages := parseMessages(data)
		if len(messages) == 0 {
			s.link.output.stray("response", data)
		}
		for _, message := range messages {
			if message.answers(request.envelope) {
				done = true
				answered(message)
			} else {
				s.link.deliver(message.raw)
			}
		}
		return done
	}

	var err error
	switch kind := mediaType(response); kind {
	case eventStreamType:
		err = s.follow(ctx, response, take)
	case jsonType:
		err = readBody(response, take)
	default:
		discard(response)
		return fmt.Errorf("%s answered with %q, which is not MCP; check the server's URL and type", s.endpoint.url.Host, kind)
	}
	if done {
		return nil
	}
	return fmt.Errorf("%s gave no answer to %s: %w", s.endpoint.url.Host, request.Method, cmp.Or(err, io.ErrUnexpectedEOF))
}

func readBody(response *http.Response, take func([]byte) bool) error {
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, MaxMessage+1))
	if len(data) > MaxMessage {
		return errTooLarge
	}
	if err == nil {
		take(data)
	}
	return err
}

// follow reads a request's stream until take has enough. A server that numbers its events
// may close the stream at any time, and expects the client to come back for the rest.
func (s *streamable) follow(ctx context.Context, response *http.Response, take func([]byte) bool) error {
	const patience = 3 // reconnections that bring nothing new
	var events eventStream
	for idle := 0; ; {
		before := events.lastID
		err := drain(&events, response, take)
		if idle++; events.lastID != before {
			idle = 0
		}
		if err == nil || errors.Is(err, errTooLarge) || events.lastID == "" || idle > patience {
			return err
		}
		if !pause(ctx, cmp.Or(events.retry, reconnectDelay)) {
			return ctx.Err()
		}
		if response, err = s.openStream(ctx, s.current(), events.lastID); err != nil { //nolint:bodyclose // drain closes it
			return err
		}
	}
}

// drain gives take each message of one response, and returns nil only if take had enough.
func drain(events *eventStream, response *http.Response, take func([]byte) bool) error {
	defer discard(response)
	events.attach(response.Body)
	for {
		name, data, err := events.next()
		if err != nil || name == "message" && take(data) {
			return err
		}
	}
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
