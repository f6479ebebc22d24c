package mcpclient

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/plugrack/plugrack/fetch/web"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

// ErrNotServer means that a host answered, but not as an MCP server would.
var ErrNotServer = errors.New("no MCP server answers")

const detectTimeout = 20 * time.Second

var usualPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(/api)?(/v\d+)?/mcp/?$|/sse/?$`) })

// LooksLikeServer reports whether u is spelt as MCP servers' addresses usually are, and repositories' are not.
func LooksLikeServer(u *url.URL) bool {
	return strings.HasPrefix(u.Hostname(), "mcp.") || usualPath().MatchString(u.Path)
}

// Detect asks u whether it is an MCP server, and opens no session. It reads only how the server
// answers, so it needs no login. The transport is "" if the answer does not tell it.
func Detect(ctx context.Context, u *url.URL) (Transport, error) {
	if err := web.CheckEndpoint(u); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, detectTimeout)
	defer cancel()
	hello := Identity{}.hello().With("id", rawjson.Encode(1))
	answer, err := probe(ctx, http.MethodPost, u, hello.Line, "")
	if err != nil {
		return "", err
	}
	if session := answer.header.Get(sessionHeader); session != "" {
		_, _ = probe(ctx, http.MethodDelete, u, nil, session) // the server drops it by itself otherwise
	}
	switch isServer := answer.fromServer(u); {
	case isServer && answer.code == http.StatusOK:
		return StreamableHTTP, nil
	case isServer:
		return "", nil
	}
	if older, err := probe(ctx, http.MethodGet, u, nil, ""); err == nil && older.streams() {
		return SSE, nil
	}
	return "", fmt.Errorf("%w at that address: it gave HTTP %d", ErrNotServer, answer.code)
}

// A reply is how a host answered one request of a detection.
type reply struct {
	code   int
	header http.Header
	start  []byte // of a body that is no stream
}

func probe(ctx context.Context, method string, u *url.URL, body []byte, session string) (reply, error) {
	req, err := http.NewRequestWithContext(ctx, method, u.String(), bytes.NewReader(body))
	if err != nil {
		return reply{}, web.WithoutAddress(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, "+eventStreamType)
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
		return reply{}, fmt.Errorf("%s: %w: %w", u.Host, web.ErrNoAnswer, web.WithoutAddress(err))
	}
	defer response.Body.Close()
	r := reply{code: response.StatusCode, header: response.Header}
	if !r.streams() {
		r.start, _ = io.ReadAll(io.LimitReader(response.Body, 64<<10)) // a part tells as much
	}
	return r, nil
}

func (r reply) streams() bool {
	return r.code == http.StatusOK && strings.HasPrefix(r.header.Get("Content-Type"), eventStreamType)
}

// fromServer takes a call for a login as a server's only with more to go by, since a private repository or API makes one too.
func (r reply) fromServer(u *url.URL) bool {
	speaksRPC := bytes.HasPrefix(bytes.TrimSpace(r.start), []byte("{")) && bytes.Contains(r.start, []byte(`"jsonrpc"`))
	if r.code != http.StatusUnauthorized && r.code != http.StatusForbidden {
		return r.streams() || speaksRPC && (r.code == http.StatusOK || r.code == http.StatusBadRequest)
	}
	challenge := strings.ToLower(r.header.Get("WWW-Authenticate"))
	return speaksRPC || strings.Contains(challenge, "resource_metadata") ||
		LooksLikeServer(u) && r.code == http.StatusUnauthorized && !strings.HasPrefix(challenge, "basic")
}
