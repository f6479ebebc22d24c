// Package safefile keeps small private files that several processes share.
// A reader always sees a whole file, and a damaged one is an error, never empty.
package safefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Write replaces path with data in one rename, and survives a power cut.
func Write(path string, data []byte) error { return Stream(path, whole(data)) }

// Stream is Write for content that is too large to hold twice.
func Stream(path string, write func(io.Writer) error) error {
	if err := replace(path, write, (*os.File).Sync); err != nil {
		return err
	}
	return Sync(filepath.Dir(path))
}

// WriteCache is Write without the wait for the disk, for what can be made again.
func WriteCache(path string, data []byte) error {
	return replace(path, whole(data), func(*os.File) error { return nil })
}

// WriteChecked is WriteCache that gives the new file to beforeRename, once it is written.
// An error from that leaves path as it was.
func WriteChecked(path string, data []byte, beforeRename func(*os.File) error) error {
	return replace(path, whole(data), beforeRename)
}

func whole(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// TempPattern matches what a writer that was killed leaves beside its file.
const TempPattern = ".tmp-*"

func replace(path string, write func(io.Writer) error, flush func(*os.File) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	// Write beside the target: rename cannot cross devices.
	tmp, err := os.CreateTemp(dir, TempPattern)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	err = write(tmp)
	if err == nil {
		err = flush(tmp)
	}
	err = errors.Join(err, tmp.Close())
	if err == nil {
		err = os.Rename(tmp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(tmp.Name())
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// Sync makes a file, or the names in a folder, durable.
func Sync(path string) error { return withOpen(path, (*os.File).Sync) }

// WriteOut is Sync for one of many files, which are durable once a Sync or a Write follows.
// On macOS each Sync empties the drive's cache, which is too slow to do for every file of a package.
func WriteOut(path string) error {
	return withOpen(path, func(f *os.File) error { return os.NewSyscallError("fsync", syscall.Fsync(int(f.Fd()))) })
}

func withOpen(path string, do func(*os.File) error) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(do(f), f.Close())
}

// WriteJSON is Write for a value, indented for people to read.
func WriteJSON[T any](path string, v T) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return Write(path, append(data, '\n'))
}

// WriteCacheJSON is WriteCache for a value.
func WriteCacheJSON[T any](path string, v T) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return WriteCache(path, data)
}

// ReadJSON returns the value in path, or the zero value if there is no such file.
func ReadJSON[T any](path string) (T, error) {
	var v T
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return v, nil
	}
	if err != nil {
		return v, err
	}
	if err := json.Unmarshal(data, &v); err != nil {
		return v, fmt.Errorf("%s is damaged (%w); mend it, or move it away to start afresh", path, err)
	}
	return v, nil
}

// Update changes the value in path while no other process can. If change fails, nothing is written.
func Update[T any](path string, change func(*T) error) error {
	unlock, err := Lock(path + ".lock")
	if err != nil {
		return err
	}
	defer unlock()
	v, err := ReadJSON[T](path)
	if err != nil {
		return err
	}
	if err := change(&v); err != nil {
		return err
	}
	return WriteJSON(path, v)
}

// WriteShared is Write for a file in a repository, which others may read. One that is there keeps its mode.
func WriteShared(path string, data []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return replace(path, whole(data), func(f *os.File) error { return errors.Join(f.Chmod(mode), f.Sync()) })
}
