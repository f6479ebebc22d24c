package fetch

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
)

const (
	protocolHeader = "Git-Protocol"
	protocolV2     = "version=2"
	// Some forges speak git only to an agent whose name starts so.
	userAgent = "git/2.0 (plugrack)"
)

// httpsTransport is git's smart HTTP protocol.
type httpsTransport struct {
	client *Client
	config gitConfig
	at     atomic.Pointer[location]
}

// location is where the repository is, with the login for that place. A redirect replaces both.
type location struct {
	url   *url.URL
	login *login
}

func newHTTPSTransport(c *Client, config gitConfig, u *url.URL, user *url.Userinfo) *httpsTransport {
	t := &httpsTransport{client: c, config: config}
	t.at.Store(&location{u, newLogin(u, user, c.prompting)})
	return t
}

func (t *httpsTransport) close() {}

func (t *httpsTransport) advertise(ctx context.Context) (server *advertisement, err error) {
	err = t.call(ctx, func(base *url.URL) (*http.Request, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, base.String()+"/info/refs?service=git-upload-pack", nil)
		if err == nil {
			req.Header.Set(protocolHeader, protocolV2)
		}
		return req, err
	}, func(resp *http.Response, body io.Reader) (err error) {
		if !strings.HasPrefix(resp.Header.Get("Content-Type"), "application/x-git-upload-pack-advertisement") {
			return because(ErrNotRepository, "the server answers with a page, not as a git repository; use the URL that git clone takes")
		}
		t.follow(resp.Request.URL.String())
		server, err = readAdvertisement(newPacketReader(body))
		return err
	})
	if status, ok := errors.AsType[*StatusError](err); ok {
		switch status.Code {
		case http.StatusNotFound, http.StatusGone:
			return nil, because(ErrNotRepository, "there is no git repository there; check the address, and that you have access")
		case http.StatusForbidden:
			return nil, fmt.Errorf("%w; check that your account may read the repository", err)
		}
	}
	return server, err
}

// follow moves the repository to where its advertisement was found, and reports whether that is another origin.
func (t *httpsTransport) follow(answered string) bool {
	answered, _, _ = strings.Cut(answered, "?")
	base, ok := strings.CutSuffix(answered, "/info/refs")
	u, err := url.Parse(base)
	if !ok || err != nil {
		return false
	}
	old := t.at.Load()
	if SameOrigin(u, old.url) {
		t.at.Store(&location{u, old.login})
		return false
	}
	t.at.Store(&location{u, newLogin(u, nil, t.client.prompting)})
	return true
}

func (t *httpsTransport) exchange(ctx context.Context, server *advertisement, request []byte, read func(*packetReader) error) error {
	header := http.Header{
		"Content-Type": {"application/x-git-upload-pack-request"},
		"Accept":       {"application/x-git-upload-pack-result"},
	}
	if server.v2 {
		header.Set(protocolHeader, protocolV2)
	}
	// A long list of wants would outgrow a new connection's window, and wait a round trip for more.
	if len(request) > 8<<10 {
		request = compress(request)
		header.Set("Content-Encoding", "gzip")
	}
	return t.call(ctx, func(base *url.URL) (*http.Request, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, base.String()+"/git-upload-pack", bytes.NewReader(request))
		if err == nil {
			req.Header = header.Clone()
		}
		return req, err
	}, func(resp *http.Response, body io.Reader) error {
		err := read(newPacketReader(body))
		if err == nil && resp.ProtoMajor == 1 {
			// HTTP/1 can use a connection again only once the body has been read to its end.
			_, _ = io.CopyN(io.Discard, body, 1)
		}
		return err
	})
}

func compress(data []byte) []byte {
	var buf bytes.Buffer
	// Hashes hold no repeats worth searching for. Neither call can fail on a buffer.
	w, _ := gzip.NewWriterLevel(&buf, gzip.HuffmanOnly)
	_, _ = w.Write(data)
	_ = w.Close()
	return buf.Bytes()
}

// call sends a request, and again with each credential that there is while the server asks for one.
func (t *httpsTransport) call(
	ctx context.Context, build func(base *url.URL) (*http.Request, error), read func(*http.Response, io.Reader) error,
) error {
	var tried attempts
	for moves := 0; ; {
		at := t.at.Load()
		via, err := t.client.pool(t.config.route(at.url))
		if err != nil {
			return err
		}
		req, err := build(at.url)
		if err != nil {
			return err
		}
		req.Header.Set("User-Agent", userAgent)
		used := at.login.current.Load()
		if used != nil {
			req.SetBasicAuth(used.user, used.password)
		}
		addExtraHeaders(req, t.config.http(at.url, "extraheader"))
		accepted := false
		err = send(t.client.patience.watch(ctx), via, req, func(resp *http.Response, body io.Reader) error {
			accepted = SameOrigin(resp.Request.URL, at.url)
			return read(resp, body)
		})
		if accepted {
			at.login.approve(ctx, used)
		}
		status, ok := errors.AsType[*StatusError](err)
		switch {
		case !ok:
			return err
		case used != nil && used.isToken && req.Method == http.MethodGet && !status.temporary() && status.Code != http.StatusUnauthorized:
			// A token that is good for other repositories gets a 403 or a 404. The user's own login may do better.
			if tried.token = true; at.login.next(ctx, used, &tried) != nil {
				return err
			}
		case status.Code != http.StatusUnauthorized || moves > maxRedirects:
			return err
		case t.follow(status.URL):
			moves, tried = moves+1, attempts{}
		default:
			if err := at.login.next(ctx, used, &tried); err != nil {
				return err
			}
		}
	}
}

// addExtraHeaders applies http.extraHeader, in which an empty value clears the earlier ones.
func addExtraHeaders(req *http.Request, lines []string) {
	extra := http.Header{}
	for _, line := range lines {
		if name, value, ok := strings.Cut(line, ":"); ok {
			extra.Add(strings.TrimSpace(name), strings.TrimSpace(value))
		} else {
			clear(extra)
		}
	}
	for name, values := range extra {
		if req.Header.Get(name) == "" {
			req.Header[name] = values
		}
	}
}
