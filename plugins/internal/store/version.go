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

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// What a version's folder holds.
const (
	filesDir = "files"
	holdFile = "hold"
	sumsFile = "sums"
)

// Files wait on the disk far more than on the processor, and the kernel commits concurrent syncs together.
const stageWorkers = 16

// FilesPath is the package of v. Unlike ActivePath, it stays put through an update.
func (s *Store) FilesPath(v Version) string { return s.Path(versionsDir, v.Folder, filesDir) }

// Locate is FilesPath with no symlink in it. It fails, with the cure, if the package is gone.
func (s *Store) Locate(v Version) (string, error) {
	dir, err := filepath.EvalSymlinks(s.FilesPath(v))
	if err != nil {
		return "", filesGone(err)
	}
	return dir, nil
}

func filesGone(cause error) error {
	return fault.Damaged.Errorf("its files are gone (%w)", cause).With(fault.Repair)
}

// CachePath names a file that is deleted with v.
func (s *Store) CachePath(v Version, name string) string {
	return s.Path(versionsDir, v.Folder, name)
}

// Hold keeps v on disk until release is called or the process ends.
func (s *Store) Hold(v Version) (release func(), err error) {
	hold := flock.New(s.CachePath(v, holdFile))
	if err := hold.RLock(); err != nil {
		return nil, filesGone(err)
	}
	return func() { _ = hold.Close() }, nil
}

// Package is the files of one version, and where to read them.
type Package struct {
	From  fs.FS
	Files []manifest.File
	Sums  Sums
}

// Stage writes a package into a new version folder, which nothing refers to
// yet, and sets v.Folder. Once released, it is cleared unless the state names it.
func (s *Store) Stage(ctx context.Context, name string, v *Version, pkg Package) (release func(), err error) {
	v.Folder = name + "-" + randomID()
	if release, err = s.reserve(*v); err == nil {
		if err = s.writePackage(ctx, *v, pkg); err != nil {
			release()
		}
	}
	if err != nil {
		removeAll(s.Path(versionsDir, v.Folder))
		return nil, err
	}
	return release, nil
}

// reserve takes the state's lock so that no sweep sees the folder before it is held.
func (s *Store) reserve(v Version) (release func(), err error) {
	unlock, err := s.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	// Tidy leaves a store with no state alone, and must find what this writer leaves if it is killed.
	if !exists(s.StatePath()) {
		if err := s.save(newState()); err != nil {
			return nil, err
		}
	}
	if err := makeDir(s.FilesPath(v)); err != nil {
		return nil, err
	}
	return s.Hold(v)
}

func (s *Store) writePackage(ctx context.Context, v Version, pkg Package) error {
	if err := os.WriteFile(s.CachePath(v, sumsFile), pkg.Sums.text(), 0o600); err != nil {
		return err
	}
	return copyFiles(ctx, s.FilesPath(v), pkg.From, pkg.Files, "../"+sumsFile, "..", "../..")
}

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
