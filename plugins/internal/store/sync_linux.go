package store

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// One sync of the whole file system also waits for other programs' writes, but past this many paths it is the quicker way.
const manyPaths = 128

// syncPaths makes paths, which start at dir, durable.
func syncPaths(ctx context.Context, dir string, paths []string) error {
	if len(paths) < manyPaths {
		return syncEach(ctx, dir, paths)
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(os.NewSyscallError("syncfs", unix.Syncfs(int(f.Fd()))), f.Close())
}
