package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/plugins/fault"
)

// SkipKind is why a plugin stays as it is.
type SkipKind string

// The kinds of Skip. Only SkipFailed is an error.
const (
	SkipCurrent    SkipKind = "current"
	SkipPinned     SkipKind = "pinned"
	SkipUnlisted   SkipKind = "unlisted"
	SkipRolledBack SkipKind = "rolled-back"
	SkipFailed     SkipKind = "failed"
)

// Skip is a plugin that a plan leaves alone.
type Skip struct {
	Name   string
	Kind   SkipKind
	Reason fault.Problem
	Err    error // set for SkipFailed
	// Available is the version that a pin holds back, if there is one.
	Available string
}

// MarshalJSON words the reason for a shell.
func (s Skip) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Name      string    `json:"name"`
		Kind      SkipKind  `json:"kind"`
		Reason    string    `json:"reason"`
		Fix       fault.Fix `json:"fix,omitzero"`
		Available string    `json:"available,omitempty"`
	}{s.Name, s.Kind, s.Reason.String(), s.Reason.Fix, s.Available})
}

func skipped(name string, kind SkipKind, format string, args ...any) step {
	return step{skip: Skip{Name: name, Kind: kind, Reason: fault.Problem{Cause: fmt.Sprintf(format, args...)}}}
}

func failed(name string, err error) step {
	return step{skip: Skip{Name: redact.URL(name), Kind: SkipFailed, Reason: fault.Of(err), Err: err}}
}

func (s step) with(fix fault.Fix) step {
	s.skip.Reason.Fix = fix
	return s
}

// Failures joins the errors of those skips that have one, each with its plugin's name.
func Failures(skips []Skip) error {
	var errs []error
	for _, skip := range skips {
		switch {
		case skip.Err == nil:
		case skip.namesItself():
			errs = append(errs, skip.Err)
		default:
			errs = append(errs, fmt.Errorf("%s: %w", skip.Name, skip.Err))
		}
	}
	return errors.Join(errs...)
}

// namesItself reports whether the name would stand twice in a row, as in the errors of a repository or a lookup.
func (s Skip) namesItself() bool {
	subject, _, _ := strings.Cut(s.Name, "#")
	cause := s.Reason.Cause
	isPlace := strings.Contains(subject, "/") // a plugin's name may be any sentence's first word
	return strings.HasPrefix(cause, subject+":") || isPlace && strings.HasPrefix(cause, subject+" ") ||
		errors.Is(s.Err, fault.Unknown) && strings.Contains(cause, strconv.Quote(subject))
}
