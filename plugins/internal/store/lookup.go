package store

import (
	"maps"
	"slices"

	"github.com/plugrack/plugrack/plugins/fault"
)

// Plugin returns the installed plugin called name, or name@marketplace.
func (st *State) Plugin(name string) (*Plugin, error) {
	if p := st.Plugins[name]; p != nil {
		return p, nil
	}
	for _, p := range st.Installed() {
		if p.Marketplace != "" && name == p.Entry+"@"+p.Marketplace {
			return p, nil
		}
	}
	return nil, fault.NotFound("plugin", name, slices.Collect(maps.Keys(st.Plugins)), fault.List.Of())
}

// Marketplace returns the marketplace called name.
func (st *State) Marketplace(name string) (*Marketplace, error) {
	if market := st.Marketplaces[name]; market != nil {
		return market, nil
	}
	return nil, fault.NotFound("marketplace", name, slices.Collect(maps.Keys(st.Marketplaces)), fault.ListMarketplaces.Of())
}

// Enabled returns the marketplaces that are on, by name.
func (st *State) Enabled() []*Marketplace {
	return slices.DeleteFunc(st.Registered(), func(market *Marketplace) bool { return market.Disabled })
}

// PluginsNamed returns the named plugins, or all if there are no names.
func (st *State) PluginsNamed(names ...string) ([]*Plugin, error) {
	return findAll(names, st.Installed(), st.Plugin)
}

// MarketplacesNamed returns the named marketplaces, or those that are on if there are no names.
func (st *State) MarketplacesNamed(names ...string) ([]*Marketplace, error) {
	return findAll(names, st.Enabled(), st.Marketplace)
}

// findAll returns what each name stands for, once, or all if there are no names.
func findAll[T comparable](names []string, all []T, find func(string) (T, error)) ([]T, error) {
	if len(names) == 0 {
		return all, nil
	}
	var found []T
	for _, name := range names {
		item, err := find(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(found, item) {
			found = append(found, item)
		}
	}
	return found, nil
}

// Plugin reads the record of one installed plugin.
func (s *Store) Plugin(name string) (*Plugin, error) {
	state, err := s.Read()
	if err != nil {
		return nil, err
	}
	return state.Plugin(name)
}

// Plugins reads the records of the named plugins, or of all if there are no names.
func (s *Store) Plugins(names ...string) ([]*Plugin, error) {
	state, err := s.Read()
	if err != nil {
		return nil, err
	}
	return state.PluginsNamed(names...)
}

// UpdatePlugin changes the record of one installed plugin atomically, and returns it.
func (s *Store) UpdatePlugin(name string, change func(*Plugin) error) (*Plugin, error) {
	var p *Plugin
	err := s.Update(func(state *State) (err error) {
		p, err = state.Plugin(name)
		if err != nil {
			return err
		}
		return change(p)
	})
	return p, err
}
