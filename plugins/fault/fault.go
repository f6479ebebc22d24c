// Package fault says what is wrong and which step would fix it, as values.
//
// An error's text is its cause alone. A front end takes the causes apart with [Problems],
// and words each [Fix] as a key or, with [Fix.Command], as a command.
package fault

import (
	"errors"
	"fmt"
	"strings"

	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/plugins/words"
)

// Code is a kind of fault, to be tested for with errors.Is.
type Code string

// The kinds that a caller may want to tell apart.
const (
	Unknown     Code = "unknown"      // nothing has the name that was given
	Ambiguous   Code = "ambiguous"    // several things have it
	NameTaken   Code = "name taken"   // something else has the name that is needed
	Invalid     Code = "invalid"      // the input breaks a rule of its format
	Unsupported Code = "unsupported"  // the input is of a kind that plugrack does not take
	Disabled    Code = "disabled"     // the user has turned it off
	Damaged     Code = "damaged"      // a file of the store cannot be read
	NewerFormat Code = "newer format" // a newer plugrack wrote the file
	Changed     Code = "changed"      // the content is not what was reviewed or locked
	Raced       Code = "raced"        // another process got there first
)

func (c Code) Error() string { return string(c) }

// Errorf is fmt.Errorf for a fault of this kind.
func (c Code) Errorf(format string, args ...any) *Error {
	return &Error{code: c, cause: fmt.Errorf(format, args...)}
}

// Error is a cause with its kind, its fix, or both.
type Error struct {
	code  Code
	cause error
	fix   Fix
}

func (e *Error) Error() string { return e.cause.Error() }

func (e *Error) Unwrap() error { return e.cause }

// Is reports whether target is e's Code.
func (e *Error) Is(target error) bool { return e.code != "" && target == e.code }

// With returns e with a fix.
func (e *Error) With(action Action, args ...string) error { return With(e, action.Of(args...)) }

// With gives err a fix, in place of any that it has. It returns nil for nil.
func With(err error, fix Fix) error {
	if err == nil {
		return nil
	}
	return &Error{cause: err, fix: fix}
}

// FixOf returns the outermost fix in err, or the zero Fix.
func FixOf(err error) Fix {
	for {
		e, ok := errors.AsType[*Error](err)
		if !ok {
			return Fix{}
		}
		if e.fix.Action != "" {
			return e.fix
		}
		err = e.cause
	}
}

// NotFound is the error for a name that is not among known. It suggests the nearest or, if none is near, has the fix.
func NotFound(what, name string, known []string, fix Fix) error {
	if nearest := words.Nearest(name, known); nearest != "" {
		return Unknown.Errorf("unknown %s %q; did you mean %q?", what, name, nearest)
	}
	return With(Unknown.Errorf("unknown %s %q", what, name), fix)
}

// NotAmong is NotFound for the few things of one owner, which it lists if none is near.
func NotAmong(owner, what, name string, known []string) error {
	switch {
	case words.Nearest(name, known) != "":
		return NotFound(what, name, known, Fix{})
	case len(known) == 0:
		return Unknown.Errorf("unknown %s %q; %s has none", what, name, owner)
	}
	return Unknown.Errorf("unknown %s %q; %s has %s", what, name, owner, words.Some(known))
}

// Problem is one cause with its fix, if it has one.
type Problem struct {
	Cause string `json:"cause"`
	Fix   Fix    `json:"fix,omitzero"`
}

// Word writes the cause, then the fix in the words that word gives it.
func (p Problem) Word(word func(Fix) string) string {
	if p.Fix.Action == "" {
		return p.Cause
	}
	return p.Cause + "; " + word(p.Fix)
}

// String words the fix as a command.
func (p Problem) String() string { return p.Word(Fix.Command) }

// Exists is false for the zero Problem.
func (p Problem) Exists() bool { return p.Cause != "" }

// Err returns p as an error, or nil if it is zero.
func (p Problem) Err() error {
	if !p.Exists() {
		return nil
	}
	return With(errors.New(p.Cause), p.Fix)
}

// Of returns err as one problem, with no secret in its cause. That is zero for nil.
func Of(err error) Problem {
	if err == nil {
		return Problem{}
	}
	return Problem{Cause: redact.Text(err.Error()), Fix: FixOf(err)}
}

// Problems returns a problem for each of the errors that errors.Join has put into err.
func Problems(err error) []Problem {
	if err == nil {
		return nil
	}
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok || !isJoin(err, joined.Unwrap()) {
		return []Problem{Of(err)}
	}
	var problems []Problem
	for _, part := range joined.Unwrap() {
		problems = append(problems, Problems(part)...)
	}
	return problems
}

// Summary returns all the causes in err on one line, with the first of their fixes. That is zero for nil.
func Summary(err error) Problem {
	var summary Problem
	var causes []string
	for _, problem := range Problems(err) {
		causes = append(causes, strings.Split(problem.Cause, "\n")...)
		summary.Fix = summary.Fix.Or(problem.Fix)
	}
	summary.Cause = strings.Join(causes, "; ")
	return summary
}

// isJoin tells errors.Join from a fmt.Errorf with several %w, which adds words of its own.
func isJoin(err error, parts []error) bool { return errors.Join(parts...).Error() == err.Error() }

// Word writes a line for each problem in err.
func Word(err error, word func(Fix) string) string {
	var lines []string
	for _, problem := range Problems(err) {
		lines = append(lines, problem.Word(word))
	}
	return strings.Join(lines, "\n")
}

// Explain is [Word] for a reader who has a shell.
func Explain(err error) string { return Word(err, Fix.Command) }

// Worded returns err with its fixes as commands in its text, for a reader that no front end stands before, such as an agent.
func Worded(err error) error { return wordedError{err} }

type wordedError struct{ err error }

func (w wordedError) Error() string { return Explain(w.err) }

// Is keeps the kinds, and hides the fixes, which would else be worded twice.
func (w wordedError) Is(target error) bool { return errors.Is(w.err, target) }
