package fetch

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
)

const (
	protocolHeader = "Git-Protocol"
	protocolV2     = "version=2"
	// Some forges speak git only to an agent whose name starts so.
	userAgent = "git/2.0 (plugrack)"
)

var errPage = because(ErrNotRepository,
	"the server answers with a web page, perhaps to sign in, and not as a git repository; use the URL that git clone takes")

// httpsTransport is git's smart HTTP protocol.
type httpsTransport struct {
	client *Client
	config gitConfig
	route  route // as in git, it outlasts a redirect
	at     atomic.Pointer[location]
}

// location is where the repository is, with what may be sent to that origin alone.
type location struct {
	url     *url.URL
	login   *login
	headers http.Header
}

func newHTTPSTransport(c *Client, config gitConfig, u *url.URL, l *login) *httpsTransport {
	t := &httpsTransport{client: c, config: config, route: config.route(u)}
	t.at.Store(&location{u, l, config.extraHeaders(u)})
	return t
}

func (t *httpsTransport) close() {}

func (t *httpsTransport) advertise(ctx context.Context) (server *advertisement, err error) {
	request := gitRequest{method: http.MethodGet, path: "/info/refs?service=git-upload-pack", header: http.Header{protocolHeader: {protocolV2}}}
	err = t.call(ctx, request, func(resp *http.Response, body io.Reader) (err error) {
		if !strings.HasPrefix(resp.Header.Get("Content-Type"), "application/x-git-upload-pack-advertisement") {
			return errPage
		}
		t.follow(withoutQuery(resp.Request.URL).String())
		server, err = readAdvertisement(newPacketReader(body))
		return err
	})
	switch statusOf(err) {
	case http.StatusNotFound, http.StatusGone:
		return nil, because(ErrNotRepository, "there is no git repository there; check the address, and that you have access")
	case http.StatusForbidden:
		return nil, fmt.Errorf("%w; check that your account may read the repository", err)
	}
	return server, err
}

// follow moves the repository to where its advertisement was looked for last.
func (t *httpsTransport) follow(answered string) {
	base, ok := strings.CutSuffix(answered, "/info/refs")
	u, err := url.Parse(base)
	if !ok || err != nil {
		return
	}
	at := *t.at.Load()
	if !SameOrigin(u, at.url) {
		// A header that names no URL was meant for the first host, all the more under an includeIf.
		scoped := slices.DeleteFunc(slices.Clone(t.config), func(s setting) bool { return s.subsection == "" })
		at.login, at.headers = &login{remote: at.login.remote, turn: at.login.turn}, scoped.extraHeaders(u)
	}
	at.url = u
	t.at.Store(&at)
}

func (t *httpsTransport) exchange(ctx context.Context, server *advertisement, body []byte, read func(*packetReader) error) error {
	request := gitRequest{method: http.MethodPost, path: "/git-upload-pack", body: body, tentative: server.assumed, header: http.Header{
		"Content-Type": {"application/x-git-upload-pack-request"},
		"Accept":       {"application/x-git-upload-pack-result"},
	}}
	if server.v2 {
		request.header.Set(protocolHeader, protocolV2)
	}
	// A long list of wants would outgrow a new connection's window, and wait a round trip for more.
	if len(body) > 8<<10 {
		request.body = compress(body)
		request.header.Set("Content-Encoding", "gzip")
	}
	return t.call(ctx, request, func(resp *http.Response, body io.Reader) error {
		if strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html") {
			return errPage
		}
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
