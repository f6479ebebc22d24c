// Package transfer holds what every download shares, over HTTP or a pipe:
// size and time limits, retries, and the budget of background work.
package transfer

import (
	"errors"
	"fmt"
	"strings"
)

// Causes that callers tell apart with errors.Is.
var (
	ErrBudget = errors.New("too large to fetch in the background")
	ErrLimit  = errors.New("past a limit")
	ErrSilent = errors.New("the server has gone silent")
	errBroken = errors.New("the connection broke")
)

// Errorf returns an error that wraps cause, and whose message leaves the words of cause out.
func Errorf(cause error, format string, args ...any) error {
	return &causeError{cause, fmt.Sprintf(format, args...)}
}

type causeError struct {
	cause error
	text  string
}

func (e *causeError) Error() string { return e.text }
func (e *causeError) Unwrap() error { return e.cause }

// Broken marks err as a broken connection, which Retry tries again.
func Broken(err error) error {
	return fmt.Errorf("%w (%w); check the network and try again", errBroken, err)
}

// Excerpt shortens a server's or a program's words to one line that fits in a message.
func Excerpt(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > 400 {
		return strings.ToValidUTF8(text[:400], "") + "…"
	}
	return text
}

// SizeText words a limit.
func SizeText(bytes int64) string {
	if bytes >= 1<<20 && bytes%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%d bytes", bytes)
}
