package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"

	reconnectDelay    = 500 * time.Millisecond
	maxReconnectDelay = 30 * time.Second
	// optionalWait bounds the wait for what a server may never answer.
	optionalWait = time.Second
)

// session is what streamable HTTP carries from one request to the next.
type session struct {
	id       string
	revision string
	hello    jsonrpc.Message // the initialize request, kept to open the session again
}

func (s session) stateless() bool { return s.revision >= StatelessRevision }

func (s session) header() http.Header {
	header := http.Header{}
	if s.id != "" {
		header.Set(sessionHeader, s.id)
	}
	if s.revision != "" {
		header.Set(versionHeader, s.revision)
	}
	return header
}

func (s *streamable) current() session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.session
}

// learn notes what later requests must carry in their headers, and returns the answer as the host is to get it.
func (s *streamable) learn(request jsonrpc.Message, header http.Header, answer jsonrpc.Message) jsonrpc.Message {
	switch {
	case answer.Failed():
	case request.Method == MethodListTools && s.current().stateless():
		return s.bindings.learn(answer, func(tool string, why error) {
			s.link.output.note("left out the tool "+tool, why.Error())
		})
	case request.Method == MethodInitialize:
		s.mu.Lock()
		defer s.mu.Unlock()
		s.session.id = header.Get(sessionHeader)
		s.session.revision = answer.Result().Text("protocolVersion")
	}
	return answer
}

// renew opens a session in place of one that the server has forgotten, as after a restart.
// A host on stdio knows nothing of sessions, so it could not do this itself.
func (s *streamable) renew(ctx context.Context, lost session) error {
	s.renewing.Lock()
	defer s.renewing.Unlock()
	if s.current().id != lost.id {
		return nil
	}
	hello := lost.hello
	response, err := s.post(ctx, hello, s.headerFor(hello, session{}))
	if err != nil {
		return err
	}
	var answer jsonrpc.Message
	err = s.readAnswer(ctx, response, hello, func(m jsonrpc.Message) { answer = s.learn(hello, response.Header, m) })
	if err != nil {
		return err
	}
	if answer.Failed() {
		return errors.New("refused a new session: " + answer.ErrorText())
	}
	return s.send(jsonrpc.Notification(MethodInitialized, nil))
}

// startListening opens the stream on which a server speaks unasked. It waits a moment
// for that, because servers drop what they have to say while no stream is open.
func (s *streamable) startListening() {
	opened, markOpened := context.WithTimeout(s.link.life, optionalWait)
	defer markOpened()
	go s.listen(s.current(), markOpened)
	<-opened.Done()
}

func (s *streamable) listen(in session, markOpened func()) {
	var events eventStream
	for delay := reconnectDelay; s.current().id == in.id; delay = min(2*delay, maxReconnectDelay) {
		response, err := s.openStream(s.link.life, in, events.lastID) //nolint:bodyclose // drain closes it
		markOpened()
		if errors.Is(err, errNoStream) || statusOf(err)/100 == 4 {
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

func (s *streamable) openStream(ctx context.Context, in session, lastID string) (*http.Response, error) {
	header := in.header()
	if lastID != "" {
		header.Set("Last-Event-ID", lastID)
	}
	return s.endpoint.openEvents(ctx, header)
}

// close tells the server that it may forget the session.
func (s *streamable) close() {
	defer s.endpoint.awaitRefresh()
	ended := s.current()
	if ended.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), optionalWait)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodDelete, s.endpoint.url.String(), nil)
	if err != nil {
		return
	}
	request.Header = ended.header()
	request.Header.Set("Accept", jsonType)
	if response, err := s.endpoint.do(request); err == nil {
		discard(response)
	}
}
