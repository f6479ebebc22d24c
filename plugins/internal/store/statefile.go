package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/fetch/textfile"
)

func newState() *State {
	return &State{Marketplaces: map[string]*Marketplace{}, Plugins: map[string]*Plugin{}}
}

func (s *Store) load() (*State, error) {
	data, err := os.ReadFile(s.StatePath())
	if errors.Is(err, fs.ErrNotExist) {
		return newState(), s.refuseForeign()
	}
	if err != nil {
		return nil, err
	}
	state := &State{}
	err = textfile.UnmarshalJSON("state.json", textfile.Decode(data), state)
	if state.Format > Format {
		return nil, fmt.Errorf("%s has format %d, from a newer plugrack; upgrade this one", s.StatePath(), state.Format)
	}
	if err == nil {
		err = state.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w; mend it, or move it away and restore a lockfile", s.StatePath(), err)
	}
	return state, nil
}

// validate refuses a state whose names would lead out of their folders.
func (st *State) validate() error {
	if st.Format != Format || st.Plugins == nil || st.Marketplaces == nil {
		return errors.New(`it lacks "format", "plugins" or "marketplaces"`)
	}
	for name, m := range st.Marketplaces {
		if m == nil || m.Name != name || !plainName(name) {
			return fmt.Errorf("marketplace %q is not whole", name)
		}
	}
	for name, p := range st.Plugins {
		if p == nil || p.Name != name || !p.valid() || !plainName(p.Current.Folder) ||
			p.Previous != nil && !plainName(p.Previous.Folder) {
			return fmt.Errorf("plugin %q is not whole", name)
		}
	}
	if slices.ContainsFunc(st.Removed, func(id *Identity) bool { return id == nil || !id.valid() }) {
		return errors.New("a removed plugin is not whole")
	}
	return nil
}

func (id *Identity) valid() bool {
	return plainName(id.ID) && plainName(id.Name) && (id.Data == "" || filepath.IsLocal(id.Data))
}

func plainName(name string) bool {
	return filepath.IsLocal(name) && name != "." && filepath.Base(name) == name
}

func (s *Store) save(state *State) error {
	state.Format = Format
	if err := state.validate(); err != nil {
		return err
	}
	return safefile.WriteJSON(s.StatePath(), state)
}
