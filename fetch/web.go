package fetch

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// send makes one HTTP request under the watch, and hands a successful answer to read.
// It follows redirects for GET alone.
func send(w *watch, via http.RoundTripper, req *http.Request, read func(*http.Response, io.Reader) error) error {
	client := http.Client{Transport: via, CheckRedirect: checkRedirect}
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}
	resp, err := client.Do(req.WithContext(httptrace.WithClientTrace(w.ctx, trace)))
	if err != nil {
		return w.end(explainNoAnswer(req.URL, connected.Load(), err))
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return w.end(newStatusError(resp))
	}
	body := &bodyReader{body: resp.Body}
	if err = read(resp, w.reader(body)); err != nil && (body.cut != nil || errors.Is(err, io.ErrUnexpectedEOF)) {
		err = broken(cmp.Or(body.cut, io.ErrUnexpectedEOF))
	}
	return w.end(err)
}

// bodyReader remembers a fault of the network, which its reader would take for one of the content.
type bodyReader struct {
	body io.Reader
	cut  error
}

func (r *bodyReader) Read(p []byte) (int, error) {
	n, err := r.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.cut = err
	}
	return n, err
}

// policyError is a redirect or a proxy that we cannot use. It is no fault of the network.
type policyError struct{ error }

func (e policyError) Unwrap() error { return e.error }

func checkRedirect(req *http.Request, via []*http.Request) error {
	first, last := via[0], via[len(via)-1]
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
			if name != "User-Agent" && name != protocolHeader {
				req.Header.Del(name)
			}
		}
	}
	return nil
}

// WithoutAddress drops from an error of net/http the URL, whose path or query may hold
// a key, and the address that was dialled, which the caller's own message names.
func WithoutAddress(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" && dial.Error() == err.Error() {
		return dial.Err
	}
	return err
}

func explainNoAnswer(u *url.URL, connected bool, err error) error {
	err = WithoutAddress(err)
	if _, ok := errors.AsType[policyError](err); ok {
		return err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("%s is not trusted (%w); if your company has its own authority, name its file in SSL_CERT_FILE", u.Host, err)
	}
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" && strings.Contains(alert.Error(), "certificate") {
		return fmt.Errorf("%s wants a client certificate that it knows (%w); name one in http.sslCert and http.sslKey", u.Host, alert.Err)
	}
	if connected || errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
		return broken(err)
	}
	return fmt.Errorf("cannot reach %s (%w); check the address, the network and any proxy", u.Host, err)
}

// withoutQuery returns u as it may be shown: a redirect may have put a signed token there.
func withoutQuery(u *url.URL) *url.URL {
	shown := *u
	shown.RawQuery = ""
	return &shown
}

func newStatusError(resp *http.Response) *StatusError {
	e := &StatusError{URL: withoutQuery(resp.Request.URL).String(), Code: resp.StatusCode}
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 31); err == nil {
		e.retryAfter = time.Duration(seconds) * time.Second
	} else if when, err := http.ParseTime(resp.Header.Get("Retry-After")); err == nil {
		e.retryAfter = time.Until(when)
	}
	if strings.HasPrefix(resp.Header.Get("Content-Type"), "text/plain") {
		detail, _ := io.ReadAll(io.LimitReader(resp.Body, 1024))
		e.detail = strings.TrimSpace(string(detail))
	}
	return e
}
