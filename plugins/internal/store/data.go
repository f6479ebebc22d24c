package store

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// A data folder lies at plugin-data/<name>, also after its plugin is removed.
// When a namesake from another origin needs that place, it waits in kept-data/.

func dataPlace(name string) string { return filepath.Join(dataDir, name) }

func (id *Identity) keptPlace() string { return filepath.Join(keptDataDir, id.Name+"-"+id.ID) }

// DataPath is the place of the data folder of the user's plugin of this name.
func (s *Store) DataPath(name string) string { return s.Path(dataPlace(name)) }

// DataOf is the folder that p keeps its own data in. That is its DataPath, unless another owner's data is there.
func (s *Store) DataOf(p *Plugin) string { return s.Path(cmp.Or(p.Data, p.keptPlace())) }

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

// prepareData readies each plugin's place, where no move must come first.
func (s *Store) prepareData(state *State) error {
	for _, p := range state.Plugins {
		place := dataPlace(p.Name)
		switch {
		case state.dataOwner(place) != nil:
		case p.Data == "":
			if mayExist(s.Path(p.keptPlace())) { // it had to start there
				p.Data = p.keptPlace()
				continue
			}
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

// A dataMove takes an owner's data to another place or, with none, deletes it.
type dataMove struct {
	owner *Identity
	to    string
}

// pendingMoves depends on the state alone, so after a crash it names the same moves again.
// Those that wait for a place to be free come once it is.
func (st *State) pendingMoves() []dataMove {
	var moves []dataMove
	for _, id := range st.Removed {
		if id.Purge {
			moves = append(moves, dataMove{owner: id})
		}
	}
	for _, p := range st.Installed() {
		place := dataPlace(p.Name)
		if p.Data == place {
			continue
		}
		switch occupant := st.dataOwner(place); {
		case occupant == nil:
			moves = append(moves, dataMove{&p.Identity, place})
		case !occupant.Purge:
			moves = append(moves, dataMove{occupant, occupant.keptPlace()})
		}
	}
	return moves
}

// moveData records each move before it makes the next, which may reuse the place. One that fails does not hold up the others.
func (s *Store) moveData(state *State) error {
	failed := map[*Identity]error{}
	for {
		moves := slices.DeleteFunc(state.pendingMoves(), func(m dataMove) bool { return failed[m.owner] != nil })
		if len(moves) == 0 {
			return errors.Join(slices.Collect(maps.Values(failed))...)
		}
		next := moves[0]
		if err := s.carryOut(next); err != nil {
			failed[next.owner] = err
			continue
		}
		next.owner.Data = next.to
		if next.to == "" {
			state.forget(next.owner)
		}
		if err := s.save(state); err != nil {
			return err
		}
	}
}

func (s *Store) carryOut(m dataMove) error {
	from := cmp.Or(m.owner.Data, m.owner.keptPlace())
	if m.to == "" {
		return errors.Join(removeAll(s.Path(privateDir, m.owner.ID)), removeAll(s.Path(from)))
	}
	if err := s.move(from, m.to); err != nil {
		return err
	}
	return makeDir(s.Path(m.to))
}
