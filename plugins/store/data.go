package store

import (
	"path/filepath"
	"slices"
)

// A data folder lies at plugin-data/<name>, also after its plugin is removed.
// When a namesake from another origin needs that place, it waits in kept-data/.

func dataPlace(name string) string { return filepath.Join(dataDir, name) }

func (st *State) dataOwner(place string) *Identity {
	for _, p := range st.Plugins {
		if p.Data == place {
			return &p.Identity
		}
	}
	if i := slices.IndexFunc(st.Removed, func(id *Identity) bool { return id.Data == place }); i >= 0 {
		return st.Removed[i]
	}
	return nil
}

// nextMove depends on the state alone, so after a crash it names the same move again.
func (st *State) nextMove() (owner *Identity, to string, ok bool) {
	for _, id := range st.Removed {
		if id.Purge {
			return id, filepath.Join(trashDir, id.ID+"-data"), true
		}
	}
	for _, p := range st.Installed() {
		place := dataPlace(p.Name)
		if p.Data == place {
			continue
		}
		if occupant := st.dataOwner(place); occupant != nil {
			return occupant, filepath.Join(keptDataDir, occupant.Name+"-"+occupant.ID), true
		}
		return &p.Identity, place, true
	}
	return nil, "", false
}

// prepareData gives each new plugin its folder, where no move must come first.
func (s *Store) prepareData(state *State) error {
	for _, p := range state.Plugins {
		if place := dataPlace(p.Name); p.Data == "" && state.dataOwner(place) == nil {
			if err := makeDir(s.Path(place)); err != nil {
				return err
			}
			p.Data = place
		}
	}
	return nil
}

// moveData records each move before it makes the next, which may reuse the place.
func (s *Store) moveData(state *State) error {
	for {
		owner, to, ok := state.nextMove()
		if !ok {
			return nil
		}
		if owner.Data != "" {
			if err := s.move(owner.Data, to); err != nil {
				return err
			}
		}
		if err := makeDir(s.Path(to)); err != nil {
			return err
		}
		owner.Data = to
		if owner.Purge {
			if err := s.move(filepath.Join(privateDir, owner.ID), filepath.Join(trashDir, owner.ID)); err != nil {
				return err
			}
			state.forget(owner)
		}
		if err := s.save(state); err != nil {
			return err
		}
	}
}
