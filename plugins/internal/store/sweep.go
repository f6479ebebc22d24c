package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/fetch/safefile"
)

// Tidy clears what is no longer needed, as Update does. With nothing to clear it takes no lock.
// It reports whether the store is sound, so that others may clear their folders in it.
func (s *Store) Tidy() (sound bool) {
	state, err := s.readUser()
	if err == nil && mayExist(s.StatePath()) && len(s.leftovers(state))+len(s.unusedVersions(state)) > 0 {
		_ = s.sweepAfter(func(*State) error { return nil }) // what stays waits for the next time
	}
	return err == nil
}

func (s *Store) sweepAfter(do func(*State) error) error {
	var unused []claim
	err := s.locked(func(state *State) error {
		err := do(state)
		if err == nil && !state.unsaved {
			unused = s.claimUnused(state)
		}
		return err
	})
	// Deleting a large version takes long enough to do outside the lock.
	for _, c := range unused {
		s.warnUnfinished(removeAll(c.folder))
		c.unlock()
	}
	return err
}

// A claim is a version that nothing uses, locked so that nothing starts to.
type claim struct {
	folder string
	unlock func()
}

// claimUnused clears the leftovers, and claims the versions to delete.
func (s *Store) claimUnused(state *State) []claim {
	for _, name := range s.leftovers(state) {
		s.warnUnfinished(removeAll(s.Path(name)))
	}
	var claims []claim
	for _, name := range s.unusedVersions(state) {
		folder := s.Path(versionsDir, name)
		if unlock, err := safefile.LockPath(filepath.Join(folder, holdFile), safefile.Exclusive|safefile.NoWait); err == nil {
			claims = append(claims, claim{folder, unlock})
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
	paths := slices.Concat(temporary("."), temporary(activeDir), temporary(historyDir), temporary(projectsDir))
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

// unusedVersions are those that no set names. A process may still hold them.
// While a project's set cannot be read, any version may be its, so there are none.
func (s *Store) unusedVersions(state *State) []string {
	plugins, err := s.everyPlugin(state)
	if err != nil {
		return nil
	}
	used := map[string]bool{}
	for _, folder := range state.Spared {
		used[folder] = true
	}
	for _, p := range plugins {
		for _, v := range p.versions() {
			used[v.Folder] = true
		}
	}
	return slices.DeleteFunc(s.list(versionsDir), func(name string) bool { return used[name] })
}
