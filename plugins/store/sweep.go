package store

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/plugrack/plugrack/plugins/safefile"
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

// claimUnused clears what interrupted and finished changes left, and claims
// the versions to delete. What it cannot clear waits for the next change.
func (s *Store) claimUnused(state *State) []claim {
	leftovers, _ := fs.Glob(os.DirFS(s.root), safefile.TempPattern)
	for _, name := range s.list(trashDir) {
		leftovers = append(leftovers, filepath.Join(trashDir, name))
	}
	for _, name := range s.list(marketplacesDir) {
		dir := filepath.Join(marketplacesDir, name)
		if state.Marketplaces[name] == nil {
			leftovers = append(leftovers, dir)
			continue
		}
		temps, _ := fs.Glob(os.DirFS(s.root), filepath.Join(dir, safefile.TempPattern))
		leftovers = append(leftovers, temps...)
	}
	for _, name := range leftovers {
		removeAll(s.Path(name))
	}

	used := map[string]bool{}
	for _, p := range state.Plugins {
		used[p.Current.Folder] = true
		if p.Previous != nil {
			used[p.Previous.Folder] = true
		}
	}
	var claims []claim
	for _, name := range s.list(versionsDir) {
		if used[name] {
			continue
		}
		hold := flock.New(s.Path(versionsDir, name, holdFile))
		if free, _ := hold.TryLock(); free {
			claims = append(claims, claim{s.Path(versionsDir, name), hold})
		}
	}
	return claims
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
