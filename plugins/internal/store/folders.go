package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/plugrack/plugrack/fetch/safefile"
)

func makeDir(path string) error { return os.MkdirAll(path, 0o700) }

// mayExist is false only for a path that surely does not.
func mayExist(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func (s *Store) list(dir string) []string {
	entries, _ := os.ReadDir(s.Path(dir))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// removeAll also removes the read-only folders that package managers leave in a plugin's data.
func removeAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	err := os.RemoveAll(path)
	if entries, readErr := os.ReadDir(path); errors.Is(err, syscall.EBUSY) && readErr == nil && len(entries) == 0 {
		return nil // an empty mount point
	}
	return err
}

// move takes a folder of the store to another place in it. It does nothing if that was done already.
func (s *Store) move(from, to string) error {
	from = s.Path(from)
	to = s.Path(to)
	copied := to + ".copied" // marks a copy whose original is still to be deleted
	if !mayExist(from) {
		return os.RemoveAll(copied)
	}
	if err := makeDir(filepath.Dir(to)); err != nil {
		return err
	}
	_ = os.Remove(to) // succeeds only for an empty folder
	err := os.Rename(from, to)
	// Between two disks, and out of an overlay's lower layer, a folder cannot be renamed.
	if errors.Is(err, syscall.EXDEV) || errors.Is(err, syscall.EBUSY) {
		err = copyFolder(from, to, copied)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := safefile.Sync(filepath.Dir(to)); err != nil || !mayExist(copied) {
		return err
	}
	if err := removeAll(from); err != nil {
		return err
	}
	return os.Remove(copied)
}

// copyFolder makes to a whole and durable copy of from, or leaves it absent. It writes the file marker just before.
func copyFolder(from, to, marker string) error {
	partial := to + ".partial"
	if err := errors.Join(removeAll(partial), makeDir(partial)); err != nil {
		return err
	}
	if err := os.CopyFS(partial, os.DirFS(from)); err != nil {
		return errors.Join(fmt.Errorf("copy %s: %w", from, err), removeAll(partial))
	}
	err := filepath.WalkDir(partial, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		return safefile.WriteOut(name)
	})
	if err != nil {
		return err
	}
	if err := safefile.Write(marker, nil); err != nil {
		return err
	}
	return os.Rename(partial, to)
}
