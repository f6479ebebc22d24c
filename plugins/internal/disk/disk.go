// Package disk has the small operations on files and links that the os package lacks.
package disk

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// SetLink makes path a link to target in one rename. A folder in its place must be one that can be made again.
func SetLink(path, target string) error { return SetLinkVia(path, target, path+".next") }

// SetLinkVia is SetLink with the new link's place until the rename.
func SetLinkVia(path, target, next string) error {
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
	if IsFolder(path) {
		_ = os.RemoveAll(path) // the rename reports a failure
	}
	return os.Rename(next, path)
}

// Exists also holds for a broken link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// SameFolder also holds for two paths of which one has links in it.
func SameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// IsFolder does not hold for a link to one.
func IsFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// RemoveEmpty removes a folder that has nothing in it.
func RemoveEmpty(dir string) { _ = syscall.Rmdir(dir) }

// KeepOnly removes the entries of dir that keep does not report.
func KeepOnly(dir string, keep func(name string) bool) error {
	entries, _ := os.ReadDir(dir) // it may not exist
	var failures []error
	for _, entry := range entries {
		if !keep(entry.Name()) {
			failures = append(failures, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return errors.Join(failures...)
}
