package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// tempPrefix marks a link that is ready to take another's place. No plugin's name starts so.
const tempPrefix = ".tmp-"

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
		linked[name] = entry.Type() == fs.ModeSymlink
		if linked[name] && state.Plugins[name] == nil && !strings.HasPrefix(name, tempPrefix) {
			stale = append(stale, link{name: name})
		}
	}
	// Relative, so that the store can be moved, unless plugins/ lies elsewhere.
	root := ".."
	if _, err := os.Readlink(s.Path(activeDir)); err == nil {
		root = s.root
	}
	for name, p := range state.Plugins {
		want := filepath.Join(root, versionsDir, p.Current.Folder, filesDir)
		if got, _ := os.Readlink(s.activePath(name)); !linked[name] || got != want {
			stale = append(stale, link{name, want})
		}
	}
	return stale
}

func (s *Store) nextLinkPath(name string) string { return s.Path(activeDir, tempPrefix+name) }

// prepareLinks makes the new links aside, so that switching is only a rename.
func (s *Store) prepareLinks(state *State) ([]link, error) {
	links := s.staleLinks(state)
	for _, l := range links {
		if l.target == "" {
			continue
		}
		next := s.nextLinkPath(l.name)
		if err := errors.Join(makeDir(s.Path(activeDir)), os.RemoveAll(next)); err != nil {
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
			errs = append(errs, os.Remove(s.activePath(l.name)))
			continue
		}
		// A copy that followed links leaves a folder here. It may hold edits, so it is kept.
		if info, err := os.Lstat(s.activePath(l.name)); err == nil && info.IsDir() {
			errs = append(errs, s.move(filepath.Join(activeDir, l.name), filepath.Join(keptDataDir, l.name+"-files-"+randomID())))
		}
		errs = append(errs, os.Rename(s.nextLinkPath(l.name), s.activePath(l.name)))
	}
	return errors.Join(errs...)
}
