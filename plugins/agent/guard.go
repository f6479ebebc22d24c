package agent

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/plugrack/plugrack/fetch/safefile"
)

// A guard keeps the user's text in the config file that an agent's CLI writes anew. Copilot's drops
// every comment, Codex's those above a table that it removes, and Claude's reorders the keys.
type guard struct {
	path   string
	backup string // in the store; it outlives a crash between save and restore
}

// save keeps the file's text.
func (g guard) save() error {
	data, err := readOptional(g.path)
	if err != nil {
		return err
	}
	return safefile.Write(g.backup, data)
}

func (g guard) interrupted() bool {
	_, err := os.Stat(g.backup)
	return err == nil
}

// restore writes what merge makes of the saved text and of the CLI's.
func (g guard) restore(merge func(saved, written []byte) ([]byte, error)) error {
	saved, err := os.ReadFile(g.backup)
	if err != nil {
		return err
	}
	written, err := readOptional(g.path)
	if err != nil {
		return err
	}
	merged, err := merge(saved, written)
	if err != nil {
		return fmt.Errorf("%s: %w; its earlier text is in %s", g.path, err, g.backup)
	}
	if !bytes.Equal(merged, written) {
		if err := rewriteFile(g.path, merged); err != nil {
			return err
		}
	}
	return os.Remove(g.backup)
}

// rewriteFile keeps the file's mode, and the link that a dotfiles manager may have put in its place.
func rewriteFile(name string, data []byte) error {
	path, err := filepath.EvalSymlinks(name)
	if errors.Is(err, fs.ErrNotExist) {
		return safefile.Write(name, data)
	}
	info, statErr := os.Stat(path)
	if err := errors.Join(err, statErr); err != nil {
		return err
	}
	return errors.Join(safefile.Write(path, data), os.Chmod(path, info.Mode().Perm()))
}
