package safefile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Mode says how a lock is taken. A lock ends with its process at the latest.
type Mode int

// A lock is Exclusive or Shared. NoWait may be added to either.
const (
	Exclusive Mode = syscall.LOCK_EX
	Shared    Mode = syscall.LOCK_SH
	NoWait    Mode = syscall.LOCK_NB
)

// ErrLocked means that a lock asked for with NoWait is taken.
var ErrLocked error = syscall.EWOULDBLOCK

// LockFile locks a file or folder that is open. Closing it unlocks it too, but late
// if a child is being forked, which shares the descriptor for a moment.
func LockFile(f *os.File, mode Mode) (unlock func(), err error) {
	for {
		err = syscall.Flock(int(f.Fd()), int(mode))
		if !errors.Is(err, syscall.EINTR) {
			break
		}
	}
	if err != nil {
		return nil, &fs.PathError{Op: "lock", Path: f.Name(), Err: err}
	}
	return func() { UnlockFile(f) }, nil
}

// UnlockFile ends any lock that was taken through f.
func UnlockFile(f *os.File) { _ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN) }

// LockPath locks the file at path. It creates the file, but not its folder.
func LockPath(path string, mode Mode) (unlock func(), err error) {
	// NFS grants an exclusive lock only on a file that is open for writing.
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		if readOnly, readErr := os.Open(path); readErr == nil {
			return lockAndOwn(readOnly, mode)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, errors.Unwrap(err))
	}
	return lockAndOwn(f, mode)
}

func lockAndOwn(f *os.File, mode Mode) (unlock func(), err error) {
	release, err := LockFile(f, mode)
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return func() {
		release()
		_ = f.Close()
	}, nil
}

// Lock waits for the exclusive lock on path, and creates its folder if need be.
func Lock(path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return LockPath(path, Exclusive)
}

// LockContext is Lock for a wait that may be long. It gives up when ctx ends.
func LockContext(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	for ctx.Err() == nil {
		unlock, err := LockPath(path, Exclusive|NoWait)
		if !errors.Is(err, ErrLocked) {
			return unlock, err
		}
		select {
		case <-time.After(25 * time.Millisecond):
		case <-ctx.Done():
		}
	}
	return nil, fmt.Errorf("lock %s: %w", path, ctx.Err())
}

// Held reports whether a living process has the exclusive lock on path. If that cannot be told, it has.
func Held(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	unlock, err := lockAndOwn(f, Shared|NoWait)
	if err == nil {
		unlock()
	}
	return err != nil
}
