package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/fault"
)

// Format is the version of state.json and of a project's file.
const Format = 2

func newState() *State {
	return &State{Format: Format, Marketplaces: map[string]*Marketplace{}, Plugins: map[string]*Plugin{}}
}

// load reads the user's state, and writes nothing.
func (s *Store) load() (*State, error) {
	newest := s.newestRemembered() // before the read, so that a commit in between does not make the state look older
	state, err := readState(s.StatePath())
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if err := s.refuseForeign(); err != nil {
			return nil, err
		}
		state = s.replaceMissing()
	case errors.Is(err, fault.Damaged):
		return nil, fault.With(err, fault.Recover.Of())
	case err != nil:
		return nil, err
	case state.Serial < newest:
		s.catchUp(state)
	}
	state.Serial = max(state.Serial, newest)
	state.remembered = newest
	return state, nil
}

func readState(path string) (*State, error) {
	state := &State{}
	if err := readVersioned(path, state, &state.Format, state.validate); err != nil {
		return nil, err
	}
	if state.Format == 1 {
		state.migrate()
	}
	return state, nil
}

// readVersioned reads the JSON at path into v, whose field format then holds the file's format.
func readVersioned[T any](path string, v *T, format *int, validate func() error) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	err = textfile.UnmarshalJSON(filepath.Base(path), textfile.Decode(data), v)
	if *format > Format {
		return fault.NewerFormat.Errorf("%s has format %d, from a newer plugrack; upgrade this one", path, *format)
	}
	if err == nil {
		err = validate()
	}
	if err != nil {
		return fault.Damaged.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

// migrate brings a state of format 1 up to date.
func (st *State) migrate() {
	// That format asked about every write, and so must the migrated state.
	st.DefaultRule = cautiousRule
	st.DefaultRuleMigrated = true
	// It wrote a URL's origin with one slash after the scheme.
	for _, p := range st.Plugins {
		p.Origin = p.Current.Source.Origin()
	}
	for _, kept := range st.Removed {
		kept.Origin = strings.NewReplacer("http:/", "http://", "https:/", "https://").Replace(kept.Origin)
	}
	st.unsaved = true
}

// validate refuses a state whose names would lead out of their folders.
func (st *State) validate() error {
	if st.Format < 1 || st.Plugins == nil || st.Marketplaces == nil {
		return errors.New(`it lacks "format", "plugins" or "marketplaces"`)
	}
	for name, m := range st.Marketplaces {
		if m == nil || m.Name != name || !plainName(name) {
			return fmt.Errorf("marketplace %q is not whole", name)
		}
	}
	if slices.ContainsFunc(st.Removed, func(id *Identity) bool { return id == nil || !id.valid() }) {
		return errors.New("a removed plugin is not whole")
	}
	return validateSet(st.Plugins)
}

func validateSet(plugins map[string]*Plugin) error {
	for name, p := range plugins {
		if p == nil || p.Name != name || !p.whole() {
			return fmt.Errorf("plugin %q is not whole", name)
		}
	}
	return nil
}

func (p *Plugin) whole() bool {
	return p.valid() && plainName(p.Current.Folder) && (p.Previous == nil || plainName(p.Previous.Folder))
}

func (id *Identity) valid() bool {
	return plainName(id.ID) && plainName(id.Name) && (id.Data == "" || filepath.IsLocal(id.Data))
}

func plainName(name string) bool {
	return filepath.IsLocal(name) && name != "." && filepath.Base(name) == name
}

func (s *Store) save(state *State) error {
	if err := state.validate(); err != nil {
		return err
	}
	next := *state
	next.Format = Format
	next.Serial++
	next.unsaved = false
	if err := safefile.WriteJSON(s.StatePath(), &next); err != nil {
		return err
	}
	*state = next
	return nil
}
