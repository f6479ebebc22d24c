package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/plugrack/plugrack/fetch/redact"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
)

const maxRedirects = 10

// Get downloads at most limit bytes, and returns them with the URL that redirects led to. It tries again after
// a fault that may pass. Every hop must pass CheckEndpoint. An answer other than 200 is a *StatusError.
func (t *Transport) Get(ctx context.Context, rawURL string, limit int64) (body []byte, finalURL *url.URL, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, rawURL, nil)
	if err != nil {
		return nil, nil, fmt.Errorf("%q is not a valid URL", redact.URL(rawURL))
	}
	if err := CheckEndpoint(req.URL); err != nil {
		return nil, nil, err
	}
	req.Header.Set("User-Agent", "plugrack")
	read := func(resp *http.Response, content io.Reader) (err error) {
		if resp.ContentLength <= limit {
			body, err = io.ReadAll(io.LimitReader(content, limit+1))
		}
		if max(resp.ContentLength, int64(len(body))) > limit {
			return transfer.Errorf(transfer.ErrLimit, "%s is larger than the limit of %s", withoutQuery(req.URL), transfer.SizeText(limit))
		}
		finalURL = resp.Request.URL
		return err
	}
	err = transfer.Retry(ctx, transfer.DefaultBackoff, func() error { return t.Download(req, transfer.DefaultSilence, read) })
	if err != nil {
		return nil, nil, err
	}
	return body, finalURL, nil
}

// Download makes one request, and streams a 200 answer to read. It fails once the server has
// sent nothing for the time of silence. It follows redirects for GET alone.
func (t *Transport) Download(req *http.Request, silence time.Duration, read func(*http.Response, io.Reader) error) error {
	watch := transfer.NewWatch(req.Context(), silence)
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}
	client := http.Client{Transport: t, CheckRedirect: checkRedirect}
	resp, err := client.Do(req.WithContext(httptrace.WithClientTrace(watch.Context(), trace)))
	if err != nil {
		return watch.End(noAnswerError{explainNoAnswer(req.URL, connected.Load(), err)})
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return watch.End(newStatusError(resp))
	}
	body := &bodyReader{body: resp.Body}
	err = read(resp, watch.Reader(body))
	if err != nil && (body.err != nil || errors.Is(err, io.ErrUnexpectedEOF)) {
		err = transfer.Broken(cmp.Or(body.err, io.ErrUnexpectedEOF))
	}
	return watch.End(err)
}

// bodyReader remembers a fault of the network, which its reader would take for one of the content.
type bodyReader struct {
	body io.Reader
	err  error
}

func (r *bodyReader) Read(p []byte) (int, error) {
	n, err := r.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}

// checkRedirect is the redirect policy for an http.Client. It follows a GET alone, never away from HTTPS
// nor from a remote host to this machine, and keeps the request's headers from any other origin.
func checkRedirect(req *http.Request, via []*http.Request) error {
	first := via[0]
	last := via[len(via)-1]
	switch {
	case first.Method != http.MethodGet:
		return http.ErrUseLastResponse
	case len(via) > maxRedirects:
		return policyError{fmt.Errorf("%s redirects more than %d times; check the URL", withoutQuery(first.URL), maxRedirects)}
	case last.URL.Scheme == "https" && req.URL.Scheme != "https":
		return policyError{fmt.Errorf("%s redirects away from HTTPS, which is not followed", withoutQuery(last.URL))}
	case OnThisMachine(req.URL) && !OnThisMachine(last.URL):
		return policyError{fmt.Errorf("%s redirects to this machine, which is not followed", withoutQuery(last.URL))}
	}
	if err := CheckEndpoint(withoutQuery(req.URL)); err != nil {
		return policyError{fmt.Errorf("redirected to %w", err)}
	}
	// net/http would pass credentials on to a subdomain or another port.
	if !SameOrigin(req.URL, first.URL) {
		for name := range req.Header {
			if name != "User-Agent" && name != "Accept" && name != "Git-Protocol" {
				req.Header.Del(name)
			}
		}
	}
	return nil
}
