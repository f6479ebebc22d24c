// Package textfile reads text files that other people wrote: within a size limit,
// however their editor saved them, and with errors that say where and how to mend them.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Errors that an *Error from Read may wrap.
var (
	ErrTooLarge   = errors.New("file too large")
	ErrNotRegular = errors.New("not a regular file")
)

// Error is a fault in a file that its author can mend.
type Error struct {
	File  string
	Line  int // 0 when the fault has no one line
	Cause string
	Hint  string
	Err   error
}

func (e *Error) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message())
	}
	return e.File + ": " + e.Message()
}

// Message is the cause and the cure, without the place.
func (e *Error) Message() string {
	if e.Hint == "" {
		return e.Cause
	}
	return e.Cause + "; " + e.Hint
}

func (e *Error) Unwrap() error { return e.Err }

// Read returns the text of a regular file of at most limit bytes, as UTF-8.
func Read(fsys fs.FS, name string, limit int64) ([]byte, error) {
	// Ask before opening: to open a named pipe is to wait for ever.
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &Error{File: name, Cause: "not a regular file", Hint: "put a text file there", Err: ErrNotRegular}
	case info.Size() > limit:
		return nil, tooLarge(name, limit)
	}
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	buf := bytes.NewBuffer(make([]byte, 0, max(info.Size(), 0)+bytes.MinRead))
	bounded := &io.LimitedReader{R: f, N: limit + 1}
	_, err = buf.ReadFrom(transform.NewReader(bounded, decoder()))
	switch {
	case err != nil:
		return nil, fmt.Errorf("read %s: %w", name, err)
	case bounded.N == 0:
		return nil, tooLarge(name, limit)
	}
	return buf.Bytes(), nil
}

func tooLarge(name string, limit int64) error {
	size := fmt.Sprintf("%d bytes", limit)
	if limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", limit>>20)
	}
	return &Error{File: name, Cause: "larger than the limit of " + size, Hint: "make it smaller", Err: ErrTooLarge}
}

// Decode drops a byte order mark, and turns the UTF-16 that one announces into UTF-8.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(decoder(), data) // it replaces, and never fails
	return text
}

func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// lineAt returns the number of the line that holds data[offset].
func lineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:min(max(offset, 0), len(data))], []byte("\n"))
}
