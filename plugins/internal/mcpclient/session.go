package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// Up to SessionRevision a connection starts with initialize. From
// StatelessRevision on, each request says in its _meta who sends it.
const (
	SessionRevision   = "2025-11-25"
	StatelessRevision = "2026-07-28"
)

const (
	methodInitialize  = "initialize"
	methodInitialized = "notifications/initialized"
	methodListTools   = "tools/list"

	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"

	reconnectDelay    = 500 * time.Millisecond
	maxReconnectDelay = 30 * time.Second
	// courtesyWait bounds the wait for what a server may never answer.
	courtesyWait = time.Second
)

// session is what streamable HTTP carries from one request to the next.
type session struct {
	id      string
	version string
	opening outgoing // the initialize request, kept to open the session again
}

func (s session) stateless() bool { return s.version >= StatelessRevision }

func (s session) header(accept string) http.Header {
	header := http.Header{"Accept": {accept}}
	if s.id != "" {
		header.Set(sessionHeader, s.id)
	}
	if s.version != "" {
		header.Set(versionHeader, s.version)
	}
	return header
}

func (s session) expiredBy(err error) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && s.id != "" && status.code == http.StatusNotFound
}

func (s *streamable) current() session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.session
}

// learn notes what later requests must carry in their headers.
func (s *streamable) learn(request outgoing, header http.Header, answer envelope) {
	switch request.Method {
	case methodListTools:
		if s.current().stateless() {
			s.bindings.learn(answer.raw)
		}
	case methodInitialize:
		var opened struct {
			Result struct{ ProtocolVersion string }
		}
		if json.Unmarshal(answer.raw, &opened) == nil && opened.Result.ProtocolVersion != "" {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.session.id, s.session.version = header.Get(sessionHeader), opened.Result.ProtocolVersion
		}
	}
}

// renew opens a session in place of one that the server has forgotten, as after a restart.
// A client on stdio knows nothing of sessions, so it could not do this itself.
func (s *streamable) renew(ctx context.Context, expired session) error {
	s.renewing.Lock()
	defer s.renewing.Unlock()
	if s.current().id != expired.id {
		return nil
	}
	response, err := s.post(ctx, expired.opening, session{})
	if err != nil {
		return err
	}
	err = s.readAnswer(ctx, response, expired.opening, func(answer envelope) {
		s.learn(expired.opening, response.Header, answer)
	})
	if err != nil {
		return err
	}
	return s.send(ctx, fmt.Appendf(nil, `{"jsonrpc":"2.0","method":%q}`, methodInitialized))
}

// startListening opens the stream on which a server speaks unasked. It waits a moment
// for that, because servers drop what they have to say while no stream is open.
func (s *streamable) startListening(ctx context.Context) {
	opened, markOpened := context.WithTimeout(ctx, courtesyWait)
	defer markOpened()
	go s.listen(s.current(), markOpened)
	<-opened.Done()
}

func (s *streamable) listen(in session, markOpened func()) {
	var events eventStream
	for delay := reconnectDelay; s.current().id == in.id; delay = min(2*delay, maxReconnectDelay) {
		response, err := s.openStream(s.link.life, in, events.lastID) //nolint:bodyclose // drain closes it
		markOpened()
		if status, ok := errors.AsType[*statusError](err); errors.Is(err, errNoStream) || ok && status.code/100 == 4 {
			return // the stream is optional
		}
		if err == nil {
			_ = drain(&events, response, func(data []byte) bool {
				delay = reconnectDelay
				s.link.deliverAll("event", data)
				return false
			})
		}
		if !pause(s.link.life, cmp.Or(events.retry, delay)) {
			return
		}
	}
}

var errNoStream = errors.New("the server offers no event stream")

func (s *streamable) openStream(ctx context.Context, in session, lastID string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.endpoint.url.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header = in.header(eventStreamType)
	if lastID != "" {
		request.Header.Set("Last-Event-ID", lastID)
	}
	response, err := s.endpoint.do(request)
	if err == nil && mediaType(response) != eventStreamType {
		discard(response)
		return nil, errNoStream
	}
	return response, err
}

// close tells the server that it may forget the session.
func (s *streamable) close() {
	defer s.endpoint.origin.settle()
	ended := s.current()
	if ended.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), courtesyWait)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodDelete, s.endpoint.url.String(), nil)
	if err != nil {
		return
	}
	request.Header = ended.header(jsonType)
	if response, err := s.endpoint.do(request); err == nil {
		discard(response)
	}
}
