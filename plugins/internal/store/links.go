package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/plugrack/plugrack/fetch/safefile"
)

// A link is an entry of plugins/ that must change. With no target, it must go.
type link struct {
	name, target string
}

// staleLinks goes by the names as they are listed, and puts those that must go
// first: on a disk that ignores case, an old name may lead to the new one's link.
func (s *Store) staleLinks(state *State) []link {
	var stale []link
	linked := map[string]bool{}
	entries, _ := os.ReadDir(s.Path(activeDir))
	for _, entry := range entries {
		name := entry.Name()
		if linked[name] = entry.Type() == fs.ModeSymlink; linked[name] && state.Plugins[name] == nil {
			stale = append(stale, link{name: name})
		}
	}
	for name, p := range state.Plugins {
		// Relative, so that the store can be moved.
		want := filepath.Join("..", versionsDir, p.Current.Folder, filesDir)
		if got, _ := os.Readlink(s.ActivePath(name)); !linked[name] || got != want {
			stale = append(stale, link{name, want})
		}
	}
	return stale
}

func (s *Store) nextLinkPath(name string) string { return s.Path(trashDir, "link-"+name) }

// prepareLinks makes the new links aside, so that switching is only a rename.
func (s *Store) prepareLinks(state *State) ([]link, error) {
	links := s.staleLinks(state)
	for _, l := range links {
		if l.target == "" {
			continue
		}
		next := s.nextLinkPath(l.name)
		if err := errors.Join(makeDir(s.Path(activeDir)), makeDir(s.Path(trashDir)), os.RemoveAll(next)); err != nil {
			return nil, err
		}
		if err := os.Symlink(l.target, next); err != nil {
			return nil, err
		}
	}
	return links, nil
}

func (s *Store) switchLinks(links []link) error {
	var errs []error
	for _, l := range links {
		if l.target == "" {
			errs = append(errs, os.Remove(s.ActivePath(l.name)))
			continue
		}
		// A copy that followed links leaves a folder here. It may hold edits, so it is kept.
		if info, err := os.Lstat(s.ActivePath(l.name)); err == nil && info.IsDir() {
			errs = append(errs, s.move(filepath.Join(activeDir, l.name), filepath.Join(keptDataDir, l.name+"-files-"+randomID())))
		}
		errs = append(errs, os.Rename(s.nextLinkPath(l.name), s.ActivePath(l.name)))
	}
	return errors.Join(errs...)
}

// move renames a folder of the store. It does nothing if that was done already.
func (s *Store) move(from, to string) error {
	from, to = s.Path(from), s.Path(to)
	if !exists(from) {
		return nil
	}
	if err := makeDir(filepath.Dir(to)); err != nil {
		return err
	}
	_ = os.Remove(to) // succeeds only for an empty folder
	if err := os.Rename(from, to); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return safefile.Sync(filepath.Dir(to))
}

func makeDir(path string) error { return os.MkdirAll(path, 0o700) }

// exists is false only for a path that surely does not.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
