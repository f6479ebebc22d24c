package mcpclient

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"time"
)

const (
	eventStreamType = "text/event-stream"
	jsonType        = "application/json"
)

func mediaType(response *http.Response) string {
	name, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // a bad one is empty, and so unknown
	return name
}

var errNoStream = errors.New("not an event stream")

// openEvents opens the server's event stream.
func (e *endpoint) openEvents(ctx context.Context, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.url.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header = header
	request.Header.Set("Accept", eventStreamType)
	response, err := e.do(request)
	if err != nil {
		return nil, err
	}
	if kind := mediaType(response); kind != eventStreamType {
		discard(response)
		return nil, fmt.Errorf("%s answered with %q, %w; check the server's URL and type", e.url.Host, kind, errNoStream)
	}
	return response, nil
}

// eventStream reads server-sent events. It keeps its place from one connection to the next.
type eventStream struct {
	r      *bufio.Reader
	lastID string
	retry  time.Duration
}

func (s *eventStream) attach(body io.Reader) { s.r = bufio.NewReader(body) }

// next returns the next event that has data.
func (s *eventStream) next() (name string, data []byte, err error) {
	id := s.lastID
	for {
		line, err := ReadLine(s.r, MaxMessage-len(data))
		if err != nil {
			return "", nil, err
		}
		line = bytes.TrimRight(line, "\r\n")
		if len(line) == 0 {
			// Only now: to resume after half an event would lose it.
			s.lastID = id
			data = bytes.TrimSpace(data)
			if len(data) > 0 {
				return cmp.Or(name, "message"), data, nil
			}
			name = ""
			continue
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "event":
			name = string(value)
		case "data":
			data = append(append(data, value...), '\n')
		case "id":
			id = string(value)
		case "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 31); err == nil {
				s.retry = time.Duration(ms) * time.Millisecond
			}
		}
	}
}
