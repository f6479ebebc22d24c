package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/plugrack/plugrack/fetch/safefile"
)

// A claim is a version that nothing uses, locked so that nothing starts to.
type claim struct {
	folder string
	hold   *flock.Flock
}

func (c claim) delete() {
	removeAll(c.folder)
	_ = c.hold.Close()
}

// claimUnused clears the leftovers, and claims the versions to delete.
func (s *Store) claimUnused(state *State) []claim {
	for _, name := range s.leftovers(state) {
		removeAll(s.Path(name))
	}
	var claims []claim
	for _, name := range s.unusedVersions(state) {
		hold := flock.New(s.Path(versionsDir, name, holdFile))
		if free, _ := hold.TryLock(); free {
			claims = append(claims, claim{s.Path(versionsDir, name), hold})
		}
	}
	return claims
}

// leftovers are the paths that interrupted and finished changes left, versions aside.
func (s *Store) leftovers(state *State) []string {
	temporary := func(dir string) []string {
		names, _ := fs.Glob(os.DirFS(s.root), filepath.Join(dir, safefile.TempPattern))
		return names
	}
	paths := temporary(".")
	for _, name := range s.list(trashDir) {
		paths = append(paths, filepath.Join(trashDir, name))
	}
	for _, name := range s.list(marketplacesDir) {
		if dir := filepath.Join(marketplacesDir, name); state.Marketplaces[name] == nil {
			paths = append(paths, dir)
		} else {
			paths = append(paths, temporary(dir)...)
		}
	}
	return paths
}

// unusedVersions are those that the state does not name. A process may still hold them.
func (s *Store) unusedVersions(state *State) []string {
	used := map[string]bool{}
	for _, p := range state.Plugins {
		used[p.Current.Folder] = true
		if p.Previous != nil {
			used[p.Previous.Folder] = true
		}
	}
	return slices.DeleteFunc(s.list(versionsDir), func(name string) bool { return used[name] })
}

func (s *Store) list(dir string) []string {
	entries, _ := os.ReadDir(s.Path(dir))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// removeAll also removes the read-only folders that package managers leave in a plugin's data.
func removeAll(path string) {
	if os.RemoveAll(path) == nil {
		return
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(path)
}
