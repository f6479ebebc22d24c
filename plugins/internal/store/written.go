package store

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// Kept is what KeepWritten did.
type Kept struct {
	Dir   string // "" if there was nothing to copy
	Names []string
	Bulky []string // past what it copies
}

// KeepWritten is KeepEdits for the files that a plugin wrote into a copy of its package, at root.
// It leaves the bulky ones: keeping what a server downloads would grow the store at each update.
func (s *Store) KeepWritten(ctx context.Context, label, root string, names []string) (Kept, error) {
	var kept Kept
	var files []manifest.File
	room := int64(maxAddedBytes)
	for _, name := range names {
		info, err := os.Lstat(filepath.Join(root, name))
		generated := slices.ContainsFunc(strings.Split(name, "/"), func(dir string) bool { return slices.Contains(generatedFolders, dir) })
		switch {
		case err != nil || generated || !info.Mode().IsRegular():
		case info.Size() > room:
			kept.Bulky = append(kept.Bulky, name)
		default:
			room -= info.Size()
			kept.Names = append(kept.Names, name)
			files = append(files, manifest.File{Path: name, Source: name, Executable: info.Mode()&0o100 != 0})
		}
	}
	var err error
	kept.Dir, err = s.keepFiles(ctx, label, root, files, nil)
	return kept, err
}
