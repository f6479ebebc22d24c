package plain

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// ErrNotServer means that a host answered, but not as an MCP server would.
var ErrNotServer = errors.New("no MCP server answers")

const (
	probeTimeout  = 20 * time.Second
	sessionHeader = "Mcp-Session-Id"
	eventStream   = "text/event-stream"
	hello         = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
		`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"plugrack","version":"0"}}}`
)

var usualPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(/api)?(/v\d+)?/mcp/?$|/sse/?$`) })

// LooksLikeServer reports whether u is spelt as MCP servers' addresses usually are, and repositories' are not.
func LooksLikeServer(u *url.URL) bool {
	return strings.HasPrefix(u.Hostname(), "mcp.") || usualPath().MatchString(u.Path)
}

// Probe asks u whether it is an MCP server. It reads only how the server answers, so it needs no login.
func Probe(ctx context.Context, u *url.URL) (Server, error) {
	if err := web.CheckEndpoint(u); err != nil {
		return Server{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	server := Server{Name: nameOf(u), URL: u.String()}
	answer, err := ask(ctx, http.MethodPost, u, hello, "")
	if err != nil {
		return Server{}, err
	}
	if session := answer.header.Get(sessionHeader); session != "" {
		_, _ = ask(ctx, http.MethodDelete, u, "", session) // the server drops it by itself otherwise
	}
	if answer.fromServer(u) {
		if answer.code == http.StatusOK {
			server.Type = typeHTTP
		}
		return server, nil
	}
	if older, err := ask(ctx, http.MethodGet, u, "", ""); err == nil && older.streams() {
		server.Type = typeSSE
		return server, nil
	}
	return Server{}, fmt.Errorf("%w at that address: it gave HTTP %d", ErrNotServer, answer.code)
}

type answer struct {
	code   int
	header http.Header
	start  []byte // of a body that is no stream
}

func ask(ctx context.Context, method string, u *url.URL, body, session string) (answer, error) {
	req, err := http.NewRequestWithContext(ctx, method, u.String(), strings.NewReader(body))
	if err != nil {
		return answer{}, web.WithoutAddress(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, "+eventStream)
	if session != "" {
		req.Header.Set(sessionHeader, session)
	}
	client := http.Client{Transport: web.DefaultTransport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) > 2 || !web.SameOrigin(u, next.URL) || next.Method != method {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := client.Do(req)
	if err != nil {
		return answer{}, fmt.Errorf("%s: %w: %w", u.Host, web.ErrNoAnswer, web.WithoutAddress(err))
	}
	defer response.Body.Close()
	a := answer{code: response.StatusCode, header: response.Header}
	if !a.streams() {
		a.start, _ = io.ReadAll(io.LimitReader(response.Body, 64<<10)) // a part tells as much
	}
	return a, nil
}

func (a answer) streams() bool {
	return a.code == http.StatusOK && strings.HasPrefix(a.header.Get("Content-Type"), eventStream)
}

// fromServer takes a call for a login as a server's only with more to go by, since a private repository or API makes one too.
func (a answer) fromServer(u *url.URL) bool {
	speaksRPC := bytes.HasPrefix(bytes.TrimSpace(a.start), []byte("{")) && bytes.Contains(a.start, []byte(`"jsonrpc"`))
	if a.code != http.StatusUnauthorized && a.code != http.StatusForbidden {
		return a.streams() || speaksRPC && (a.code == http.StatusOK || a.code == http.StatusBadRequest)
	}
	challenge := strings.ToLower(a.header.Get("WWW-Authenticate"))
	return speaksRPC || strings.Contains(challenge, "resource_metadata") ||
		LooksLikeServer(u) && a.code == http.StatusUnauthorized && !strings.HasPrefix(challenge, "basic")
}

// nameOf names a server for its owner: mcp.linear.app is linear.
func nameOf(u *url.URL) string {
	host := u.Hostname()
	if net.ParseIP(host) != nil || web.IsLoopback(host) {
		return manifest.MakeName("server-" + u.Port())
	}
	labels := strings.Split(host, ".")
	for _, label := range labels[:len(labels)-1] {
		if label != "mcp" && label != "api" && label != "www" {
			return manifest.MakeName(label)
		}
	}
	return manifest.MakeName(host)
}
