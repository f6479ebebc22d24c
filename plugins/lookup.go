package plugins

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/plugrack/plugrack/plugins/internal/store"
)

// ErrUnknown means that nothing has the name that was given.
var ErrUnknown = errors.New("unknown")

// unknown names the nearest of known or, if none is near, gives the cure.
func unknown(what, name string, known []string, cure string) error {
	best := min(len(name)/3+2, len(name)) // one more than the farthest that is near
	for _, other := range slices.Sorted(slices.Values(known)) {
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other))
		if len(name) > 2 && strings.Contains(other, name) {
			distance = min(distance, 2)
		}
		if distance < best {
			best, cure = distance, fmt.Sprintf("did you mean %q?", other)
		}
	}
	return fmt.Errorf("%w %s %q; %s", ErrUnknown, what, name, cure)
}

// findPlugin returns the installed plugin called name, or name@marketplace.
func findPlugin(state *store.State, name string) (*store.Plugin, error) {
	if p := state.Plugins[name]; p != nil {
		return p, nil
	}
	for _, p := range state.Installed() {
		if p.Marketplace != "" && name == p.Entry+"@"+p.Marketplace {
			return p, nil
		}
	}
	return nil, unknown("plugin", name, slices.Collect(maps.Keys(state.Plugins)), "plugrack list shows what is installed")
}

func findMarketplace(state *store.State, name string) (*store.Marketplace, error) {
	if market := state.Marketplaces[name]; market != nil {
		return market, nil
	}
	return nil, unknown("marketplace", name, slices.Collect(maps.Keys(state.Marketplaces)), "plugrack marketplace list shows those that are added")
}

// findAll returns what each name stands for, once, or all if there are no names.
func findAll[T comparable](state *store.State, names []string, all []T, find func(*store.State, string) (T, error)) ([]T, error) {
	if len(names) == 0 {
		return all, nil
	}
	var found []T
	for _, name := range names {
		item, err := find(state, name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(found, item) {
			found = append(found, item)
		}
	}
	return found, nil
}

// installed returns the record of one installed plugin.
func (m *Manager) installed(name string) (*store.Plugin, error) {
	state, err := m.store.Read()
	if err != nil {
		return nil, err
	}
	return findPlugin(state, name)
}

// installedAll returns the records of the named plugins, or of all if there are no names.
func (m *Manager) installedAll(names []string) ([]*store.Plugin, error) {
	state, err := m.store.Read()
	if err != nil {
		return nil, err
	}
	return findAll(state, names, state.Installed(), findPlugin)
}

// updatePlugin changes the record of one installed plugin, atomically.
func (m *Manager) updatePlugin(name string, change func(*store.Plugin) error) error {
	return m.store.Update(func(state *store.State) error {
		p, err := findPlugin(state, name)
		if err != nil {
			return err
		}
		return change(p)
	})
}
