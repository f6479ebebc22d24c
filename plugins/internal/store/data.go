package store

import (
	"path/filepath"
	"slices"
	"strings"
)

// A data folder lies at plugin-data/<name>, also after its plugin is removed.
// When a namesake from another origin needs that place, it waits in kept-data/.

func dataPlace(name string) string { return filepath.Join(dataDir, name) }

// dataOwner ignores case, as some disks do.
func (st *State) dataOwner(place string) *Identity {
	for _, p := range st.Plugins {
		if strings.EqualFold(p.Data, place) {
			return &p.Identity
		}
	}
	if i := slices.IndexFunc(st.Removed, func(id *Identity) bool { return strings.EqualFold(id.Data, place) }); i >= 0 {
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

// prepareData readies each plugin's place, where no move must come first.
func (s *Store) prepareData(state *State) error {
	for _, p := range state.Plugins {
		place := dataPlace(p.Name)
		switch {
		case state.dataOwner(place) != nil:
		case p.Data == "":
			if err := makeDir(s.Path(place)); err != nil {
				return err
			}
			p.Data = place
		case s.HasStrayData(state, p.Name): // it is in the way of the plugin's own
			if err := s.move(place, filepath.Join(keptDataDir, p.Name+"-stray-"+randomID())); err != nil {
				return err
			}
		}
	}
	return nil
}

// HasStrayData reports whether the data folder of this name holds files that the state knows
// no owner of, as after a copy from another machine. A new plugin of that name gets them.
func (s *Store) HasStrayData(state *State, name string) bool {
	return state.dataOwner(dataPlace(name)) == nil && len(s.list(dataPlace(name))) > 0
}

// HasData reports whether any data, secret or rule is kept for id.
func (s *Store) HasData(id *Identity) bool {
	return id.Data != "" && len(s.list(id.Data)) > 0 ||
		slices.ContainsFunc(s.list(filepath.Join(privateDir, id.ID)), func(name string) bool { return filepath.Ext(name) != ".lock" })
}

// Displaced reports whether id's data has made way for a namesake's.
func (id *Identity) Displaced() bool { return id.Data != dataPlace(id.Name) }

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
