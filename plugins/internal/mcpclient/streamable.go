package mcpclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/http/httpguts"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
)

// streamable speaks streamable HTTP: a POST for each message, whose response holds the answer.
type streamable struct {
	link     *link
	endpoint *endpoint
	bindings headerBindings
	renewing sync.Mutex // one new session at a time

	mu       sync.Mutex
	session  session
	inFlight map[string]context.CancelFunc // by jsonrpc.IDKey
}

func dialStreamable(l *link, spec Spec) (wire, error) {
	e, err := newEndpoint(spec, l.output.secrets)
	return &streamable{link: l, endpoint: e, inFlight: map[string]context.CancelFunc{}}, err
}

func (s *streamable) send(m jsonrpc.Message) error {
	if m.IsRequest() {
		s.start(m)
		return nil
	}
	in := s.current()
	if m.Method == jsonrpc.MethodCancelled {
		defer s.abandon(m.Params.Get("requestId"))
		if in.stateless() {
			return nil // there, closing the request's stream is the cancellation
		}
	}

	// Wait for this one, so that "initialized" arrives before the requests that follow it.
	response, err := s.post(s.link.life, m, s.headerFor(m, in))
	if err != nil {
		return err
	}
	discard(response)
	if m.Method == MethodInitialized && !in.stateless() {
		s.startListening()
	}
	return nil
}

// start runs a request in the background, since a call may take minutes.
func (s *streamable) start(request jsonrpc.Message) {
	ctx, cancel := context.WithCancel(s.link.life)
	s.mu.Lock()
	s.inFlight[jsonrpc.IDKey(request.ID)] = cancel
	if request.Method == MethodInitialize {
		s.session = session{hello: request}
	} else if revision := revisionOf(request); revision != "" && s.session.id == "" {
		s.session.revision = revision
	}
	s.mu.Unlock()

	go func() {
		defer cancel()
		// Forget the request before its answer is out, when its id may be used again.
		forget := sync.OnceFunc(func() { s.takeInFlight(request.ID) })
		defer forget()
		err := s.call(ctx, request, func(answer jsonrpc.Message) {
			forget()
			s.link.deliver(answer)
		})
		if err != nil && ctx.Err() == nil {
			forget()
			s.link.fail(request, err)
		}
	}()
}

func (s *streamable) takeInFlight(id json.RawMessage) context.CancelFunc {
	s.mu.Lock()
	defer s.mu.Unlock()
	cancel := s.inFlight[jsonrpc.IDKey(id)]
	delete(s.inFlight, jsonrpc.IDKey(id))
	return cancel
}

func (s *streamable) abandon(id json.RawMessage) {
	if cancel := s.takeInFlight(id); cancel != nil {
		cancel()
	}
}

// call posts a request and gives its answer to answered. What comes before the answer is delivered.
func (s *streamable) call(ctx context.Context, request jsonrpc.Message, answered func(jsonrpc.Message)) error {
	response, err := s.postRequest(ctx, request)
	if answer, ok := answerIn(err, request); ok {
		answered(answer)
		return nil
	}
	if err != nil {
		return err
	}
	return s.readAnswer(ctx, response, request, func(answer jsonrpc.Message) {
		answered(s.learn(request, response.Header, answer))
	})
}

// postRequest tries once more after the two refusals that show that the request has not run.
func (s *streamable) postRequest(ctx context.Context, request jsonrpc.Message) (*http.Response, error) {
	in := s.current()
	header := s.headerFor(request, in)
	response, err := s.post(ctx, request, header)
	if in.id != "" && isLostSession(err) {
		if err := s.renew(ctx, in); err != nil {
			return nil, err
		}
		return s.post(ctx, request, s.headerFor(request, s.current()))
	}
	// The Go SDK's server compares the name without decoding it.
	answer, _ := answerIn(err, request)
	name := routedName(request)
	if answer.ErrorCode() == mcp.CodeHeaderMismatch && name != header.Get(nameHeader) && httpguts.ValidHeaderFieldValue(name) {
		header.Set(nameHeader, name)
		return s.post(ctx, request, header)
	}
	return response, err
}

// answerIn finds the JSON-RPC error that came with an HTTP error status, as 2026-07-28 sends them.
// A denial or a server's failure is not the request's own fault, and stays an error for the log too.
func answerIn(err error, request jsonrpc.Message) (jsonrpc.Message, bool) {
	status, ok := errors.AsType[*statusError](err)
	if !ok || IsDenied(err) || status.code >= http.StatusInternalServerError {
		return jsonrpc.Message{}, false
	}
	answer, err := jsonrpc.Parse(status.body)
	return answer, err == nil && answer.Answers(request)
}

func (s *streamable) headerFor(m jsonrpc.Message, in session) http.Header {
	in.revision = cmp.Or(revisionOf(m), in.revision)
	header := in.header()
	header.Set("Accept", jsonType+", "+eventStreamType)
	header.Set("Content-Type", jsonType)
	if in.stateless() {
		s.bindings.addTo(header, m)
	}
	return header
}

func (s *streamable) post(ctx context.Context, m jsonrpc.Message, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.endpoint.url.String(), bytes.NewReader(m.Line))
	if err != nil {
		return nil, err
	}
	request.Header = header
	return s.endpoint.do(request)
}

func (s *streamable) readAnswer(ctx context.Context, response *http.Response, request jsonrpc.Message, answered func(jsonrpc.Message)) error {
	host := s.endpoint.url.Host
	done := false
	var refusal error
	take := func(data []byte) bool {
		for _, m := range s.link.parse("response", data) {
			switch {
			case m.Answers(request):
				done = true
				answered(m)
			case m.IsResponse() && !m.HasID(): // this POST carried no other request
				refusal = fmt.Errorf("%s refused %s: %s", host, request.Method, m.ErrorText())
			default:
				s.link.deliver(m)
			}
		}
		return done || refusal != nil
	}

	var err error
	switch kind := mediaType(response); kind {
	case eventStreamType:
		err = s.follow(ctx, response, take)
	case jsonType:
		err = readBody(response, take)
	default:
		discard(response)
		return fmt.Errorf("%s answered with %q, which is not MCP; check the server's URL and type", host, kind)
	}
	if done {
		return nil
	}
	return cmp.Or(refusal, fmt.Errorf("%s gave no answer to %s: %w", host, request.Method, cmp.Or(err, io.ErrUnexpectedEOF)))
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
	const maxIdle = 3 // reconnections that bring nothing new
	var events eventStream
	idle := 0
	for {
		before := events.lastID
		err := drain(&events, response, take)
		idle++
		if events.lastID != before {
			idle = 0
		}
		if err == nil || errors.Is(err, errTooLarge) || events.lastID == "" || idle > maxIdle {
			return err
		}
		if !pause(ctx, cmp.Or(events.retry, reconnectDelay)) {
			return ctx.Err()
		}
		response, err = s.openStream(ctx, s.current(), events.lastID) //nolint:bodyclose // drain closes it
		if err != nil {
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
