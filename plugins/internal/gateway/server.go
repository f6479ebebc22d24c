package gateway

import (
	"bytes"
	"context"
	"errors"
	"sync"

	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
)

var errStopped error = refusal{errors.New("the server was stopped")}

// A server is one run of the real server.
type server struct {
	link *mcpclient.Link
	wire *peer
	gone chan struct{}
	err  error // why it went; set before gone is closed

	probed bool // it was sent server/discover, which ends some old servers
	open   bool // its handshake is done

	mu     sync.Mutex
	spoken dialect
}

// A dialect carries the agent's revision of the protocol to a server.
type dialect interface {
	request(ctx context.Context, m message, reply replyFunc)
	// notify passes on a notification from the agent.
	notify(m message) error
	// receive passes on a request or a notification from the server.
	receive(m message)
}

// verbatim is the dialect of two sides that share a revision.
type verbatim struct {
	*peer
	agent *agent
}

func (v verbatim) notify(m message) error { return v.write(m) }
func (v verbatim) receive(m message)      { v.agent.send(m) }

func (s *server) dialect() dialect {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.spoken
}

func (s *server) speak(d dialect) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spoken = d
}

func (s *server) request(ctx context.Context, m message, reply replyFunc) {
	s.dialect().request(ctx, m, reply)
}

func (s *server) ended() bool { return closed(s.gone) }

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// connect starts the server afresh.
func (r *relay) connect(ctx context.Context) error {
	r.disconnect(errStopped)
	// The files are written while the server starts.
	var published sync.WaitGroup
	published.Go(r.record.loading)
	defer published.Wait()
	spec, err := r.Launch()
	if err != nil {
		return err
	}
	spec.Log = r.record.output
	link, err := mcpclient.Dial(ctx, spec)
	if err != nil {
		return err
	}
	s := &server{link: link, gone: make(chan struct{})}
	s.wire = newPeer(func(m message) error { return link.Send(ctx, m.line) })
	s.spoken = verbatim{s.wire, r.agent}
	r.server = s
	go r.readServer(ctx, s)
	go r.passAnswers(s)
	return nil
}

// disconnect stops the server, and fails what it has not answered with cause.
func (r *relay) disconnect(cause error) {
	if s := r.server; s != nil {
		r.server = nil
		s.wire.end(cause)
		_ = s.link.Close() // how a server takes being stopped changes nothing
		<-s.gone
		r.catalog.forget()
	}
}

func (r *relay) readServer(ctx context.Context, s *server) {
	// The relay's loop may be stuck writing to a server that does not read; this frees it.
	defer context.AfterFunc(ctx, func() { _ = s.link.Close() })()
	for {
		data, err := s.link.Receive(context.WithoutCancel(ctx))
		if err != nil {
			s.wire.end(err)
			s.err = err
			close(s.gone)
			return
		}
		m := messageOf(data, asObject(data)) // the link has checked it
		if m.isResponse() {
			// A response that nobody waits for is late: its request was cancelled.
			if !s.wire.settle(m.id, m, undelivered(m)) && (m.id == nil || bytes.Equal(m.id, null)) {
				r.record.warn("the server could not read a message, and does not say which")
			}
			continue
		}
		if m.method == methodToolsChanged {
			r.catalog.forget()
		}
		s.dialect().receive(m)
	}
}

// undelivered returns the fault behind a response that the link has made in the server's place.
func undelivered(response message) error {
	fault := response.fields.child("error")
	switch as[int](fault.get("code")) {
	case mcpclient.CodeNeedsAuth:
		return mcpclient.ErrNeedsAuth
	case mcpclient.CodeUndelivered:
		return errors.New(fault.text("message"))
	default:
		return nil
	}
}

// complaint is the text of an error response, without the secrets that it may quote.
func (s *server) complaint(response message) string {
	return s.link.Redact(response.fields.child("error").text("message"))
}

// refusedHandshake is nil unless response is an error.
func (s *server) refusedHandshake(response message) error {
	if !response.failed() {
		return nil
	}
	return errors.New("refused the handshake: " + s.complaint(response))
}

// passAnswers runs beside the relay's loop, which may be waiting for a server that waits for an answer.
func (r *relay) passAnswers(s *server) {
	for {
		select {
		case answer := <-r.agent.answers:
			_ = s.wire.write(answer) // nobody waits for the fate of an answer
		case <-s.gone:
			return
		}
	}
}
