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
const diskWorkers = 16

// copyFiles fills the empty folder dir. It makes the copies durable, and with them the paths in also, which start at dir.
func copyFiles(ctx context.Context, dir string, from fs.FS, files []manifest.File, also ...string) error {
	if err := writeFiles(ctx, dir, from, files); err != nil {
		return err
	}
	// A sync in progress holds up the making of files, so none starts before all are written.
	return syncFiles(ctx, dir, files, also)
}

// writeFiles gives each folder one writer, since the kernel makes a folder's files one at a time.
func writeFiles(ctx context.Context, dir string, from fs.FS, files []manifest.File) error {
	byFolder := map[string][]manifest.File{}
	for _, file := range files {
		if !filepath.IsLocal(file.Path) {
			return &fs.PathError{Op: "write", Path: file.Path, Err: fs.ErrInvalid}
		}
		folder := path.Dir(file.Path)
		byFolder[folder] = append(byFolder[folder], file)
	}
	return each(ctx, slices.Sorted(maps.Keys(byFolder)), func(folder string) error {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o755); err != nil {
			return err
		}
		for _, file := range byFolder[folder] {
			if err := errors.Join(ctx.Err(), copyFile(dir, from, file)); err != nil {
				return err
			}
		}
		return nil
	})
}

func copyFile(dir string, from fs.FS, file manifest.File) error {
	src, err := from.Open(file.Source)
	if err != nil {
		return err
	}
	defer src.Close()
	mode := fs.FileMode(0o644)
	if file.Executable {
		mode = 0o755
	}
	dst, err := os.OpenFile(filepath.Join(dir, file.Path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return errors.Join(err, dst.Close())
}

func syncFiles(ctx context.Context, dir string, files []manifest.File, also []string) error {
	var paths []string
	folders := map[string]bool{".": true}
	for _, file := range files {
		paths = append(paths, file.Path)
		for folder := path.Dir(file.Path); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	paths = append(slices.AppendSeq(paths, maps.Keys(folders)), also...)
	return each(ctx, paths, func(name string) error { return safefile.WriteOut(filepath.Join(dir, name)) })
}

func each[T any](ctx context.Context, items []T, do func(T) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(diskWorkers)
	for _, item := range items {
		if running.Err() != nil {
			break
		}
		group.Go(func() error { return do(item) })
	}
	return errors.Join(group.Wait(), ctx.Err())
}
