package web

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
)

// ErrNoAnswer is behind every failure of Get or Download to get an answer: a refused connection, an unknown authority, a bad redirect.
var ErrNoAnswer = errors.New("no answer")

type noAnswerError struct{ error }

func (e noAnswerError) Unwrap() []error { return []error{e.error, ErrNoAnswer} }

// StatusError is an HTTP answer other than success.
type StatusError struct {
	URL    string // without its query
	Code   int
	Header http.Header
	Detail string // the server's own words, if it gave any
}

func newStatusError(resp *http.Response) *StatusError {
	e := &StatusError{URL: withoutQuery(resp.Request.URL).String(), Code: resp.StatusCode, Header: resp.Header}
	if strings.HasPrefix(resp.Header.Get("Content-Type"), "text/plain") {
		detail, _ := io.ReadAll(io.LimitReader(resp.Body, 1024))
		e.Detail = strings.TrimSpace(string(detail))
	}
	return e
}

func (e *StatusError) Error() string {
	text := fmt.Sprintf("%s answered %d %s", e.URL, e.Code, http.StatusText(e.Code))
	if e.Detail != "" {
		text += " (" + transfer.Excerpt(e.Detail) + ")"
	}
	switch wait, temporary := e.RetryAfter(); {
	case wait > 0:
		text += fmt.Sprintf("; try again in %s", wait.Round(time.Second))
	case temporary:
		text += "; try again later"
	}
	return text
}

// RetryAfter returns the wait that the server asked for, if any, and whether the fault may pass.
func (e *StatusError) RetryAfter() (wait time.Duration, ok bool) {
	asked := e.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(asked, 10, 31); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if when, err := http.ParseTime(asked); err == nil {
		wait = time.Until(when)
	}
	return wait, e.Code == http.StatusTooManyRequests || (e.Code >= 500 && e.Code != http.StatusNotImplemented)
}

// policyError is a redirect or a proxy that we cannot use. It is no fault of the network.
type policyError struct{ error }

func (e policyError) Unwrap() error { return e.error }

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
		return fmt.Errorf("%s wants a client certificate (%w); for a git repository, name one in http.sslCert and http.sslKey", u.Host, alert.Err)
	}
	if connected || errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
		return transfer.Broken(err)
	}
	return fmt.Errorf("cannot reach %s (%w); check the address, the network and any proxy", u.Host, err)
}

// withoutQuery returns u as it may be shown: a redirect may have put a signed token there.
func withoutQuery(u *url.URL) *url.URL {
	shown := *u
	shown.RawQuery = ""
	return &shown
}
