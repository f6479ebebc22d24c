// Package store keeps installed plugins on disk.
//
// Replacing state.json is the one commit point of every change. The links in
// plugins/ and the places of data folders derive from it, and whoever finds
// them behind, as after a crash, brings them up to date.
package store

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/plugrack/plugrack/fetch/safefile"
)

// What the store's root holds.
const (
	lockFile        = "state.lock"
	activeDir       = "plugins"
	dataDir         = "plugin-data"
	keptDataDir     = "kept-data"
	privateDir      = "private"
	versionsDir     = "versions"
	marketplacesDir = "marketplaces"
	trashDir        = "trash"
)

// Store is one plugrack home. Any number of processes may use it at once.
type Store struct {
	root string
}

// Open returns the store at root, which the first change creates. An empty root means $PLUGRACK_HOME, or ~/.plugrack.
func Open(root string) (*Store, error) {
	root = cmp.Or(root, os.Getenv("PLUGRACK_HOME"))
	if root == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, fmt.Errorf("%w; set it or PLUGRACK_HOME", err)
		}
		root = filepath.Join(home, ".plugrack")
	}
	abs, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	return &Store{root: abs}, nil
}

// Root is the store's absolute path.
func (s *Store) Root() string { return s.root }

// LiesIn reports whether the store is in dir, or would be, by whatever links either is reached.
func (s *Store) LiesIn(dir string) bool {
	outer, err := os.Stat(dir)
	for path := s.root; err == nil; path = filepath.Dir(path) {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, outer) {
			return true
		}
		if path == filepath.Dir(path) {
			break
		}
	}
	return false
}

// Path joins elem to the root, for the folders that other packages manage.
func (s *Store) Path(elem ...string) string {
	return filepath.Join(s.root, filepath.Join(elem...))
}

// StatePath is the file whose replacement commits a change.
func (s *Store) StatePath() string { return s.Path("state.json") }

// ActivePath is the link that always leads to one whole version of a plugin.
func (s *Store) ActivePath(name string) string { return s.Path(activeDir, name) }

// DataPath is the folder that a plugin keeps its own data in.
func (s *Store) DataPath(name string) string { return s.Path(dataDir, name) }

// PrivatePath is the folder for a plugin's secrets, tokens and rules. It goes
// by identity, so a namesake from another origin never sees it.
func (s *Store) PrivatePath(p *Plugin) string { return s.Path(privateDir, p.ID) }

// PrivateRoot holds every PrivatePath.
func (s *Store) PrivateRoot() string { return s.Path(privateDir) }

// KeptRoot holds the data and the edits that had to make way. Only a purge deletes from it.
func (s *Store) KeptRoot() string { return s.Path(keptDataDir) }

// Read returns the state, first finishing a change that a crash cut short.
func (s *Store) Read() (*State, error) {
	state, err := s.load()
	if err != nil || s.settled(state) {
		return state, err
	}
	err = s.locked(func(current *State) error {
		state = current
		return nil
	})
	return state, err
}

// Update applies change to the state as one atomic step, then clears what is
// no longer needed. If change fails, nothing happens.
func (s *Store) Update(change func(*State) error) error {
	return s.sweepAfter(func(state *State) error {
		if err := change(state); err != nil {
			return err
		}
		return s.commit(state)
	})
}

// Tidy clears what is no longer needed, as Update does. With nothing to clear it takes no lock.
// With no state it does nothing: the user may have moved that away to mend it.
// It reports whether the store is sound, so that others may clear their folders in it.
func (s *Store) Tidy() (sound bool) {
	state, err := s.load()
	if err == nil && exists(s.StatePath()) && len(s.leftovers(state))+len(s.unusedVersions(state)) > 0 {
		_ = s.sweepAfter(func(*State) error { return nil }) // what stays waits for the next time
	}
	return err == nil
}

func (s *Store) sweepAfter(do func(*State) error) error {
	var unused []claim
	err := s.locked(func(state *State) error {
		err := do(state)
		if err == nil {
			unused = s.claimUnused(state)
		}
		return err
	})
	// Deleting a large version takes long enough to do outside the lock.
	for _, c := range unused {
		c.delete()
	}
	return err
}

// locked runs do on a settled state, while no other process can change it.
func (s *Store) locked(do func(*State) error) error {
	unlock, err := s.lock()
	if err != nil {
		return err
	}
	defer unlock()
	state, err := s.load()
	if err != nil {
		return err
	}
	if err := s.settle(state); err != nil {
		return fmt.Errorf("finish an interrupted change: %w", err)
	}
	return do(state)
}

func (s *Store) lock() (unlock func(), err error) {
	if err := s.refuseForeign(); err != nil {
		return nil, err
	}
	if unlock, err = safefile.Lock(s.Path(lockFile)); err != nil {
		return nil, err
	}
	// The user may have made the folder. One they do not own is left to doctor.
	_ = os.Chmod(s.root, 0o700)
	return unlock, nil
}

// refuseForeign keeps a sweep out of another program's folder, such as an agent's own.
func (s *Store) refuseForeign() error {
	for _, dir := range []string{versionsDir, marketplacesDir, activeDir, trashDir} {
		// In this order: another plugrack makes the lock before any folder.
		if exists(s.Path(dir)) && !exists(s.Path(lockFile)) && !exists(s.StatePath()) {
			return fmt.Errorf("%s is no plugrack store, and its folder %q would be cleared; set PLUGRACK_HOME to an empty folder", s.root, dir)
		}
	}
	return nil
}

func (s *Store) commit(state *State) error {
	// All that needs disk space comes before the commit point, so a full disk stops a change whole.
	links, err := s.prepareLinks(state)
	if err != nil {
		return err
	}
	if err := s.prepareData(state); err != nil {
		return err
	}
	if err := s.save(state); err != nil {
		return err
	}
	return errors.Join(s.moveData(state), s.switchLinks(links))
}

func (s *Store) settled(state *State) bool {
	_, _, moving := state.nextMove()
	return !moving && len(s.staleLinks(state)) == 0
}

func (s *Store) settle(state *State) error {
	links, err := s.prepareLinks(state)
	if err != nil {
		return err
	}
	return errors.Join(s.moveData(state), s.switchLinks(links))
}
