package mcptest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Kind is the way a remote server speaks HTTP.
type Kind string

// The kinds.
const (
	Sessions  Kind = "sessions"  // streamable HTTP up to 2025-11-25, answering in event streams
	PlainJSON Kind = "json"      // the same, answering in JSON bodies
	Stateless Kind = "stateless" // streamable HTTP with no sessions, which 2026-07-28 needs
	LegacySSE Kind = "sse"       // HTTP+SSE of 2024-11-05
)

// Remote is NewServer on loopback.
type Remote struct {
	URL    string
	Server *mcp.Server // add a tool to it, and clients hear of the change

	mu       sync.Mutex
	requests []*http.Request
}

// Serve starts a remote server for the length of the test, behind the given middleware.
func Serve(t testing.TB, kind Kind, middleware ...func(http.Handler) http.Handler) *Remote {
	remote := &Remote{Server: NewServer()}
	remote.Server.AddReceivingMiddleware(endingWith(t.Context()))
	get := func(*http.Request) *mcp.Server { return remote.Server }
	var handler http.Handler = mcp.NewSSEHandler(get, nil)
	if kind != LegacySSE {
		handler = mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{
			Stateless: kind == Stateless, JSONResponse: kind == PlainJSON, PropagateRequestCancellation: true,
		})
	}
	for _, wrap := range middleware {
		handler = wrap(handler)
	}
	remote.URL = listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		remote.mu.Lock()
		remote.requests = append(remote.requests, r.Clone(r.Context()))
		remote.mu.Unlock()
		handler.ServeHTTP(w, r)
	})) + "/mcp"
	return remote
}

// endingWith cancels the calls that are open when test ends. The SDK would wait for them, though their client has gone.
func endingWith(test context.Context) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			stop := context.AfterFunc(test, cancel)
			defer stop()
			return next(ctx, method, request)
		}
	}
}

// Intercept is middleware that lets answer take any request in the server's place. rpcMethod is that of its message, or "".
func Intercept(answer func(w http.ResponseWriter, r *http.Request, rpcMethod string) (answered bool)) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body) // the server meets the same fault
			r.Body = io.NopCloser(bytes.NewReader(body))
			var message struct{ Method string }
			_ = json.Unmarshal(body, &message)
			if !answer(w, r, message.Method) {
				next.ServeHTTP(w, r)
			}
		})
	}
}

// Requests returns every request so far, for its method, address and headers.
func (r *Remote) Requests() []*http.Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

func listen(t testing.TB, handler http.Handler) (address string) {
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		// Close alone would wait for open event streams.
		_ = server.Listener.Close()
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}
