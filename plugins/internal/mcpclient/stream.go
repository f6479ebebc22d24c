package mcpclient

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
)

// ReadLine returns the next line with its ending, or an error and the start of a line over limit.
func ReadLine(r *bufio.Reader, limit int) ([]byte, error) {
	var line []byte
	for {
		part, err := r.ReadSlice('\n')
		line = append(line, part...)
		if len(line) > limit {
			return line, errTooLarge
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// readMessages delivers each line that is a message and logs the others, such as a banner.
func (l *link) readMessages(from io.Reader) error {
	r := bufio.NewReaderSize(from, 32<<10)
	for {
		line, err := ReadLine(r, MaxMessage)
		if errors.Is(err, errTooLarge) {
			return err
		}
		l.deliverAll("stdout", line)
		if err != nil {
			return err
		}
	}
}

// lineWriter keeps the messages of concurrent senders apart.
type lineWriter struct {
	mu sync.Mutex
	to io.WriteCloser
}

func (w *lineWriter) writeLine(message []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err := w.to.Write(append(slices.Clip(message), '\n'))
	return err
}

// localServer is a server inside this process, behind a pair of pipes.
type localServer struct {
	requests lineWriter
	replies  *io.PipeReader
}

func serveLocally(l *link, build func(context.Context) (*mcp.Server, error)) (wire, error) {
	server, err := build(l.life)
	if err != nil {
		return nil, err
	}
	serverIn, requests := io.Pipe()
	replies, serverOut := io.Pipe()
	if _, err := server.Connect(l.life, &mcp.IOTransport{Reader: serverIn, Writer: serverOut}, nil); err != nil {
		return nil, err
	}
	go func() { l.end(l.readMessages(replies)) }()
	return &localServer{requests: lineWriter{to: requests}, replies: replies}, nil
}

func (s *localServer) send(m jsonrpc.Message) error {
	return s.requests.writeLine(m.Line)
}

func (s *localServer) close() {
	_ = s.requests.to.Close()
	_ = s.replies.Close()
}
