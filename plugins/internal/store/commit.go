package store

import (
	"errors"
	"os"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/fault"
)

// A reading is the user's state as it was while the stamp is fresh.
type reading struct {
	stamp Stamp
	state *State
}

// Read returns the state, first finishing a change that a crash cut short. The result is shared: do not change it.
func (s *Store) Read() (*State, error) {
	state, err := s.readUser()
	if err != nil {
		return nil, err
	}
	return s.Over(state)
}

func (s *Store) readUser() (*State, error) {
	if last := s.last.Load(); last != nil && last.stamp.Fresh() {
		return last.state, nil
	}
	stamp := Stamp{stampOf(s.StatePath())}
	state, err := s.load()
	if err != nil {
		return nil, err
	}
	if s.settled(state) {
		s.last.Store(&reading{stamp, state})
		return state, nil
	}
	// A store that cannot be written is read as it is.
	_ = s.locked(func(current *State) error {
		state = current
		return nil
	})
	return state, nil
}

// Update applies change to the state as one atomic step, then clears what is
// no longer needed. If it fails, nothing has happened.
func (s *Store) Update(change func(*State) error) error {
	return s.sweepAfter(func(state *State) error {
		if s.scope.IsProject() && !s.scope.Overlay {
			return s.updateProject(state, change)
		}
		before := records(state)
		if err := change(state); err != nil {
			return err
		}
		return s.commit(state, before)
	})
}

// locked runs do on the user's state, while no other process can change it.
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
	if !s.settled(state) {
		s.warnUnfinished(s.settle(state))
	}
	return do(state)
}

func (s *Store) lock() (unlock func(), err error) {
	if err := s.refuseForeign(); err != nil {
		return nil, err
	}
	unlock, err = safefile.Lock(s.Path(lockFile))
	if err != nil {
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
		if mayExist(s.Path(dir)) && !mayExist(s.Path(lockFile)) && !mayExist(s.StatePath()) {
			return fault.Invalid.Errorf("%s is no plugrack store, and its folder %q would be cleared; set PLUGRACK_HOME to an empty folder", s.root, dir)
		}
	}
	return nil
}

// commit saves state. Before holds the records of the plugins as they were.
func (s *Store) commit(state *State, before map[string]string) error {
	// What a plugin needs of the disk comes before the commit point, so a full disk stops a change whole.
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
	if state.recovery != "" {
		s.warn(fault.Fix{}, "%s", state.recovery)
	}
	s.warnUnfinished(errors.Join(s.moveData(state), s.switchLinks(links), s.writeRecords(state, before), s.remember(state)))
	return nil
}

func (s *Store) settled(state *State) bool {
	return !state.unsaved && state.Serial == state.remembered && len(state.pendingMoves()) == 0 && len(s.staleLinks(state)) == 0
}

// settle does what a commit left undone, and saves a state that was migrated or recovered.
func (s *Store) settle(state *State) error {
	if state.unsaved {
		return errors.Join(s.keepReplaced(state), s.commit(state, nil))
	}
	links, err := s.prepareLinks(state)
	if err == nil {
		err = s.switchLinks(links)
	}
	return errors.Join(err, s.moveData(state), s.remember(state))
}
