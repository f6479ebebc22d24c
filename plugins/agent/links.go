package agent

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// setLink makes path a link to target in one rename. A folder in its place must be one that can be made again.
func setLink(path, target string) error { return setLinkVia(path, target, path+".next") }

// setLinkVia is setLink with the new link's place until the rename.
func setLinkVia(path, target, next string) error {
	if have, _ := os.Readlink(path); have == target {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.Symlink(target, path); !errors.Is(err, os.ErrExist) {
		return err
	}
	_ = os.Remove(next) // left by a crash
	if err := os.Symlink(target, next); err != nil {
		return err
	}
	if isFolder(path) {
		_ = os.RemoveAll(path) // the rename reports a failure
	}
	return os.Rename(next, path)
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// linkData makes the agent's data folder for a plugin lead to the store's. What a plugin has
// written to a real folder there moves to the store, or is put aside if its name is taken.
func linkData(path, data string) error {
	if err := os.MkdirAll(data, 0o700); err != nil {
		return err
	}
	if !isFolder(path) {
		return setLink(path, data)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if to := filepath.Join(data, entry.Name()); !exists(to) {
			_ = os.Rename(filepath.Join(path, entry.Name()), to) // what stays is put aside
		}
	}
	if os.Remove(path) != nil {
		if err := os.Rename(path, path+".old"); err != nil {
			return err
		}
	}
	return setLink(path, data)
}

// removeEmpty removes a folder that has nothing in it.
func removeEmpty(dir string) { _ = syscall.Rmdir(dir) }

// keepOnly removes the entries of dir that keep does not report.
func keepOnly(dir string, keep func(name string) bool) error {
	entries, _ := os.ReadDir(dir) // it may not exist
	var failures []error
	for _, entry := range entries {
		if !keep(entry.Name()) {
			failures = append(failures, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return errors.Join(failures...)
}
