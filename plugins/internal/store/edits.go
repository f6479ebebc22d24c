package store

import (
	"context"
	"io/fs"
	"slices"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// What people add by hand is small. Copying what a server downloads would grow the store at each update.
const maxAddedBytes = 1 << 20

// Edits are how the files of a version differ from those that were published.
type Edits struct {
	Changed []string // or deleted
	Added   []string
	Bulky   []string // added too, but past what KeepEdits copies

	surviving []manifest.File // of Changed and Added
}

// none reports whether the files are as published.
func (e Edits) none() bool { return len(e.Changed)+len(e.Added)+len(e.Bulky) == 0 }

type sizedFile struct {
	manifest.File
	size int64
}

func listFiles(fsys fs.FS) (files []sizedFile, err error) {
	err = fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			files = append(files, sizedFile{manifest.File{Path: name, Source: name, Executable: info.Mode()&0o100 != 0}, info.Size()})
		}
		return err
	})
	return files, err
}

// Present returns the sums of v's Files.
func (s *Store) Present(v Version) (Sums, error) {
	fsys := s.Files(v)
	listed, err := listFiles(fsys)
	if err != nil {
		return nil, err
	}
	files := make([]manifest.File, len(listed))
	for i, file := range listed {
		files[i] = file.File
	}
	return Sum(fetch.FromFS(fsys), files)
}

// Edits compares v's Files with the published ones.
func (s *Store) Edits(v Version) (Edits, error) {
	published, err := s.Published(v)
	if err != nil {
		return Edits{}, err
	}
	fsys := s.Files(v)
	listed, err := listFiles(fsys)
	if err != nil {
		return Edits{}, err
	}
	var edits Edits
	var known []manifest.File
	room := int64(maxAddedBytes)
	for _, file := range listed {
		switch {
		case published[file.Path] != "":
			known = append(known, file.File)
		case file.size > room:
			edits.Bulky = append(edits.Bulky, file.Path)
		default:
			room -= file.size
			edits.Added = append(edits.Added, file.Path)
			edits.surviving = append(edits.surviving, file.File)
		}
	}
	present, err := Sum(fetch.FromFS(fsys), known)
	if err != nil {
		return Edits{}, err
	}
	edits.Changed = published.Differences(present)
	edits.surviving = append(edits.surviving, slices.DeleteFunc(known, func(file manifest.File) bool {
		return published[file.Path] == present[file.Path]
	})...)
	return edits, nil
}

// KeepEdits copies the changed and added files of v to a folder that is never
// cleared, and returns it. That is "" if there is nothing to copy.
func (s *Store) KeepEdits(ctx context.Context, v Version, edits Edits) (string, error) {
	return s.keepFiles(ctx, v.Folder, s.Files(v), edits.surviving)
}

func (s *Store) keepFiles(ctx context.Context, label string, from fs.FS, files []manifest.File) (string, error) {
	if len(files) == 0 {
		return "", nil
	}
	// A rollback brings a version back, so its edits may be kept more than once.
	dir := s.Path(keptDataDir, label+"-edits-"+randomID())
	err := makeDir(dir)
	if err == nil {
		err = copyFiles(ctx, dir, from, files, "..")
	}
	if err != nil {
		_ = removeAll(dir)
		return "", err
	}
	return dir, nil
}
