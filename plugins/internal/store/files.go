package store

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"sync"
)

// What interpreters and package managers make beside a server's code, and can make again.
var generatedFolders = []string{".cache", ".venv", "__pycache__", "node_modules", "venv"}

// Files is the package of v as it is now, without what its servers generated in it. No link,
// socket or pipe is ever installed, so listings leave those out, and so they do the
// generatedFolders that were not published.
func (s *Store) Files(v Version) fs.FS {
	return packageFS{os.DirFS(s.FilesPath(v)).(fs.ReadLinkFS), sync.OnceValue(func() map[string]bool {
		published, _ := s.Published(v) // doctor reports damaged sums
		folders := map[string]bool{}
		for name := range published {
			for dir := path.Dir(name); !folders[dir]; dir = path.Dir(dir) {
				folders[dir] = true
			}
		}
		return folders
	})}
}

type packageFS struct {
	fs.ReadLinkFS
	publishedFolders func() map[string]bool
}

func (p packageFS) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(p.ReadLinkFS, dir)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		if !entry.IsDir() {
			return !entry.Type().IsRegular()
		}
		return slices.Contains(generatedFolders, entry.Name()) && !p.publishedFolders()[path.Join(dir, entry.Name())]
	}), err
}

// Stat opens nothing, which for a pipe would never return.
func (p packageFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(p.ReadLinkFS, name) }
