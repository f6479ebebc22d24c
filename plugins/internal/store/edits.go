package store

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/internal/lists"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// maxAddedBytes bounds the added files that are copied. More would slow an update down, and could fill the disk.
const maxAddedBytes = 1 << 20

// Edits are how the files of a version differ from those that were published.
type Edits struct {
	Changed []string // or deleted
	Added   []string

	surviving []manifest.File // of Changed and Added, to be copied
	bulky     []manifest.File // of Added, to be linked
}

// none reports whether the files are as published.
func (e Edits) none() bool { return len(e.Changed)+len(e.Added) == 0 }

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
			edits.Added = append(edits.Added, file.Path)
			edits.bulky = append(edits.bulky, file.File)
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

// KeepEdits puts the changed and added files of v into a folder that is never
// cleared, and returns it. That is "" if there is nothing to keep.
func (s *Store) KeepEdits(ctx context.Context, v Version, edits Edits) (string, error) {
	return s.keepFiles(ctx, v.Folder, s.FilesPath(v), edits.surviving, edits.bulky)
}

// keepFiles copies some files of the folder root, and gives the bulky ones a hard link, which takes no time and no room.
func (s *Store) keepFiles(ctx context.Context, label, root string, files, bulky []manifest.File) (string, error) {
	if len(files)+len(bulky) == 0 {
		return "", nil
	}
	// A rollback brings a version back, so its edits may be kept more than once.
	dir := s.Path(keptDataDir, label+"-edits-"+randomID())
	err := makeDir(dir)
	if err == nil {
		unlinked, folders := linkFiles(dir, root, bulky)
		err = copyFiles(ctx, dir, os.DirFS(root), slices.Concat(files, unlinked), append(folders, "..")...)
	}
	if err != nil {
		_ = removeAll(dir)
		return "", err
	}
	return dir, nil
}

// linkFiles returns the files that could not be linked, as to another disk, and the folders that hold the others.
func linkFiles(dir, root string, files []manifest.File) (unlinked []manifest.File, folders []string) {
	for _, file := range files {
		target := filepath.Join(dir, file.Path)
		if os.MkdirAll(filepath.Dir(target), 0o755) != nil || os.Link(filepath.Join(root, file.Source), target) != nil {
			unlinked = append(unlinked, file)
			continue
		}
		for folder := path.Dir(file.Path); folder != "."; folder = path.Dir(folder) {
			folders = append(folders, folder)
		}
	}
	return unlinked, lists.Union(folders)
}
