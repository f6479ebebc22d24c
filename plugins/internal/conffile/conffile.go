// Package conffile changes single keys in a JSON or TOML file that belongs to another program.
// Comments, order and spacing stay, and a key that is added and deleted leaves the same bytes.
package conffile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/fetch/textfile"
)

// Edit is a change to one key.
type Edit struct {
	path  []string
	value any
	kind  editKind
}

type editKind int

const (
	set editKind = iota
	remove
	prune
	addItem
	dropItem
)

// Set gives the key at path a string, boolean, number or list of those, and makes the tables above it.
func Set(value any, path ...string) Edit { return Edit{path: path, value: value} }

// Delete removes the key at path, with all that lies under it.
func Delete(path ...string) Edit { return Edit{path: path, kind: remove} }

// Prune removes the table at path if the edits before it have left it empty.
func Prune(path ...string) Edit { return Edit{path: path, kind: prune} }

// Path is the key that e changes.
func (e Edit) Path() []string { return e.path }

// A syntax is one file format. Its text is UTF-8 with no byte order mark.
type syntax interface {
	decode(name string, text []byte, v any) error
	apply(text []byte, edits []Edit) ([]byte, error)
}

func syntaxOf(path string) syntax {
	if filepath.Ext(path) == ".toml" {
		return tomlSyntax{}
	}
	return jsonSyntax{}
}

// Read decodes a file. One that is missing or blank gives the zero value.
func Read[T any](path string) (T, error) {
	var v T
	data, err := readOptional(path)
	if err != nil || len(data) == 0 {
		return v, err
	}
	err = syntaxOf(path).decode(path, textfile.Decode(data), &v)
	return v, err
}

// Update applies the edits that plan makes from the file's content. If the file changes
// meanwhile, it starts again, so that nobody's edit is undone. With no edits it writes nothing.
func Update[T any](path string, plan func(T) ([]Edit, error)) error {
	const attempts = 5
	for range attempts {
		before, err := readOptional(path)
		if err != nil {
			return err
		}
		after, err := edited(path, before, plan)
		if err != nil || bytes.Equal(after, before) {
			return err
		}
		if err := replace(path, before, after); !errors.Is(err, errChanged) {
			return err
		}
	}
	return fmt.Errorf("%s: %w", path, errChanged)
}

var errChanged = errors.New("another program keeps changing it")

const byteOrderMark = "\ufeff"

func edited[T any](path string, data []byte, plan func(T) ([]Edit, error)) ([]byte, error) {
	format := syntaxOf(path)
	text := textfile.Decode(data)
	var content T
	if err := format.decode(path, text, &content); err != nil {
		return nil, err
	}
	edits, err := plan(content)
	if err != nil || len(edits) == 0 {
		return data, err
	}
	text, err = format.apply(text, edits)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if bytes.HasPrefix(data, []byte(byteOrderMark)) {
		text = append([]byte(byteOrderMark), text...)
	}
	return text, nil
}

// replace keeps the file's mode, and the link that a dotfiles manager may have put in its place.
// It looks at the file once more after the slow write, just before the rename.
func replace(name string, before, after []byte) error {
	path := followLinks(name)
	return safefile.WriteChecked(path, after, func(next *os.File) error {
		if info, err := os.Stat(path); err == nil {
			_ = next.Chmod(info.Mode().Perm()) // some file systems have no modes
		}
		if err := next.Sync(); err != nil {
			return err
		}
		now, err := readOptional(path)
		if err == nil && !bytes.Equal(now, before) {
			return errChanged
		}
		return err
	})
}

// followLinks also follows a link to a file that is not there yet.
func followLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	target, err := os.Readlink(path)
	switch {
	case err != nil:
		return path
	case filepath.IsAbs(target):
		return target
	}
	return filepath.Join(followLinks(filepath.Dir(path)), target)
}

func readOptional(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func lineEnd(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}
