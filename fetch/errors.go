package fetch

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Causes that callers tell apart with errors.Is.
var (
	// ErrAuth means that a password, passphrase or host key is needed. See WithPrompts.
	ErrAuth = errors.New("needs a login")
	// ErrNoRef means that the repository has no such branch, tag or commit.
	ErrNoRef = errors.New("no such ref")
	// ErrNotRepository means that the server has no git repository at the URL.
	ErrNotRepository = errors.New("not a git repository")
	// ErrBudget means that the work stopped at the size given to WithBudget.
	ErrBudget = errors.New("too large to fetch in the background")
	// ErrLimit means that a download or a repository is past one of the fixed limits.
	ErrLimit = errors.New("past a limit")
	// ErrNotFetched means that a file was read before Tree.Fetch had brought it.
	ErrNotFetched = errors.New("content is not fetched")
)

// causeError is one of the causes above, in words that fit the case.
type causeError struct {
	cause error
	text  string
}

func because(cause error, format string, args ...any) error {
	return &causeError{cause, fmt.Sprintf(format, args...)}
}

func (e *causeError) Error() string { return e.text }
func (e *causeError) Unwrap() error { return e.cause }

// StatusError is an HTTP answer other than success.
type StatusError struct {
	URL  string
	Code int

	retryAfter time.Duration
	detail     string // the server's own words, if it gave any
}

func (e *StatusError) Error() string {
	text := fmt.Sprintf("%s answered %d %s", e.URL, e.Code, http.StatusText(e.Code))
	if e.detail != "" {
		text += " (" + excerpt(e.detail) + ")"
	}
	switch {
	case e.retryAfter > 0:
		text += fmt.Sprintf("; try again in %s", e.retryAfter.Round(time.Second))
	case e.temporary():
		text += "; try again later"
	}
	return text
}

// hide takes secrets out of the server's words.
func (e *StatusError) hide(secrets []string) {
	for _, secret := range secrets {
		if secret != "" {
			e.detail = strings.ReplaceAll(e.detail, secret, "***")
		}
	}
}

// statusOf returns the HTTP status in err, or 0.
func statusOf(err error) int {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.Code
	}
	return 0
}

func (e *StatusError) temporary() bool {
	return e.Code == http.StatusTooManyRequests || (e.Code >= 500 && e.Code != http.StatusNotImplemented)
}

// excerpt shortens a server's or a program's words to one line that fits in a message.
func excerpt(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > 400 {
		return strings.ToValidUTF8(text[:400], "") + "…"
	}
	return text
}
