package mcpclient

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/plugrack/plugrack/fetch"
)

// sseServer speaks the HTTP+SSE transport of 2024-11-05: one stream down, and a POST for each message up.
type sseServer struct {
	link     *Link
	endpoint endpoint
	postTo   *url.URL
}

func dialSSE(l *Link, spec Spec) (wire, error) {
	e, err := newEndpoint(spec, l.output)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(l.life, http.MethodGet, e.url.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", eventStreamType)
	response, err := e.do(request) //nolint:bodyclose // it closes with the link, whose context the request has
	if err != nil {
		return nil, err
	}
	if kind := mediaType(response); kind != eventStreamType {
		return nil, fmt.Errorf("%s answered with %q, not an event stream; check the server's URL and type", e.url.Host, kind)
	}
	s := &sseServer{link: l, endpoint: e}
	var events eventStream
	events.attach(response.Body)
	if err := s.awaitEndpoint(&events); err != nil {
		return nil, err
	}
	go func() { l.end(s.read(&events)) }()
	return s, nil
}

func (s *sseServer) awaitEndpoint(events *eventStream) error {
	base := s.endpoint.url
	for {
		name, data, err := events.next()
		if err != nil {
			return fmt.Errorf("%s named no endpoint for messages: %w", base.Host, err)
		}
		if name != "endpoint" {
			continue
		}
		if s.postTo, err = base.Parse(string(data)); err != nil {
			return fmt.Errorf("%s named a bad endpoint: %w", base.Host, fetch.WithoutAddress(err))
		}
		if !fetch.SameOrigin(s.postTo, base) {
			return fmt.Errorf("%s wants messages sent to another origin, %s, where its headers and login must not go", base.Host, fetch.WebOrigin(s.postTo))
		}
		return nil
	}
}

func (s *sseServer) read(events *eventStream) error {
	for {
		name, data, err := events.next()
		if err != nil {
			return fmt.Errorf("%s ended the event stream: %w", s.endpoint.url.Host, err)
		}
		if name == "message" {
			s.link.deliverAll("event", data)
		}
	}
}

func (s *sseServer) send(ctx context.Context, message []byte) error {
	sent, _ := parseEnvelope(message)
	if !sent.isRequest() {
		return s.post(ctx, message)
	}
	// Some servers answer the POST only when the call is done.
	go func() {
		if err := s.post(s.link.life, message); err != nil {
			s.link.refuse(sent, err)
		}
	}()
	return nil
}

func (s *sseServer) post(ctx context.Context, message []byte) error {
	ctx, cancel := s.link.within(ctx)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.postTo.String(), bytes.NewReader(message))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", jsonType)
	response, err := s.endpoint.do(request)
	if err != nil {
		return err
	}
	s.link.setFault(nil)
	discard(response)
	return nil
}

func (s *sseServer) close() { s.endpoint.origin.settle() }
