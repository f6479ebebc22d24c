package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Files wait on the disk far more than on the processor, and the kernel commits concurrent syncs together.
const stageWorkers = 16

// copyFiles fills the empty folder dir. It makes the copies durable, and with them the paths in also, which start at dir.
func copyFiles(ctx context.Context, dir string, from fs.FS, files []manifest.File, also ...string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()

	folders := map[string]bool{".": true}
	for _, file := range files {
		if dir := path.Dir(file.Path); !folders[dir] {
			if err := root.MkdirAll(dir, 0o755); err != nil {
				return err
			}
			for ; !folders[dir]; dir = path.Dir(dir) {
				folders[dir] = true
			}
		}
	}
	if err := each(ctx, files, func(file manifest.File) error { return copyFile(root, from, file) }); err != nil {
		return err
	}
	// Sync after all is written: the first sync then carries most of the others.
	var written []string
	for _, file := range files {
		written = append(written, file.Path)
	}
	written = append(slices.AppendSeq(written, maps.Keys(folders)), also...)
	return syncEach(ctx, dir, written)
}

func syncEach(ctx context.Context, dir string, paths []string) error {
	return each(ctx, paths, func(name string) error { return safefile.WriteOut(filepath.Join(dir, name)) })
}

func each[T any](ctx context.Context, items []T, do func(T) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(stageWorkers)
	for _, item := range items {
		if running.Err() != nil {
			break
		}
		group.Go(func() error { return do(item) })
	}
	return errors.Join(group.Wait(), ctx.Err())
}

func copyFile(root *os.Root, from fs.FS, file manifest.File) error {
	src, err := from.Open(file.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	mode := fs.FileMode(0o644)
	if file.Executable {
		mode = 0o755
	}
	dst, err := root.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return errors.Join(err, dst.Close())
}
