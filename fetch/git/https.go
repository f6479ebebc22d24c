package git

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

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
	"github.com/plugrack/plugrack/fetch/web"
)

const (
	protocolHeader = "Git-Protocol"
	protocolV2     = "version=2"
	// Some forges speak git only to an agent whose name starts so.
	userAgent = "git/2.0 (plugrack)"
)

var errPage = transfer.Errorf(ErrNotRepository,
	"the server answers with a web page, perhaps to sign in, and not as a git repository; use the URL that git clone takes")

// httpsTransport is git's smart HTTP protocol, with no git.
type httpsTransport struct {
	remote   *remote
	settings config
}

// endpoint is where a repository is, with what may be sent to that origin alone.
type endpoint struct {
	url     *url.URL
	host    *host
	login   *login
	headers http.Header
}

// forgetHostLogin stops sending a refused credential to the whole host, and reports whether it was being sent.
func (e *endpoint) forgetHostLogin(refused *credential) bool {
	return refused != nil && e.host.login.CompareAndSwap(refused, nil)
}

func (t *httpsTransport) close() {}

func (t *httpsTransport) advertise(ctx context.Context) (server *advertisement, err error) {
	request := httpRequest{method: http.MethodGet, path: "/info/refs?service=git-upload-pack", header: http.Header{protocolHeader: {protocolV2}}}
	err = t.call(ctx, request, func(resp *http.Response, body io.Reader) (err error) {
		if !strings.HasPrefix(resp.Header.Get("Content-Type"), "application/x-git-upload-pack-advertisement") {
			return explainNotSmart(body)
		}
		t.follow(resp.Request.URL.String())
		server, err = readAdvertisement(newPacketReader(body))
		return err
	})
	switch statusOf(err) {
	case http.StatusNotFound, http.StatusGone:
		return nil, transfer.Errorf(ErrNotRepository, "there is no git repository there; check the address, and that you have access")
	case http.StatusForbidden:
		return nil, fmt.Errorf("%w; check that your account may read the repository", err)
	}
	return server, err
}

// explainNotSmart tells a web page from the list of refs that a plain file server gives, which git can fetch from.
func explainNotSmart(body io.Reader) error {
	start, _ := io.ReadAll(io.LimitReader(body, 64))
	if id, _, _ := strings.Cut(string(start), "\t"); plumbing.IsHash(id) {
		return transfer.Errorf(errUnsupported, "the server speaks git's dumb HTTP protocol; install git, which plugrack needs for that")
	}
	return errPage
}

// follow moves the repository to where its advertisement was looked for last.
func (t *httpsTransport) follow(answered string) {
	answered, _, _ = strings.Cut(answered, "?")
	base, ok := strings.CutSuffix(answered, "/info/refs")
	u, err := url.Parse(base)
	if !ok || err != nil {
		return
	}
	at := *t.remote.endpoint.Load()
	if !web.SameOrigin(u, at.url) {
		// A header that names no URL was meant for the first host, all the more under an includeIf.
		scoped := slices.DeleteFunc(slices.Clone(t.settings), func(s setting) bool { return s.subsection == "" })
		at.headers = scoped.extraHeaders(u)
		at.host = t.remote.client.host(web.Origin(u))
		at.login = &login{remoteURL: at.login.remoteURL, terminal: at.login.terminal}
	}
	at.url = u
	t.remote.endpoint.Store(&at)
}

func (t *httpsTransport) exchange(ctx context.Context, server *advertisement, body []byte, read func(*packetReader) error) error {
	request := httpRequest{method: http.MethodPost, path: "/git-upload-pack", body: body, tentative: server.assumed, header: http.Header{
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
