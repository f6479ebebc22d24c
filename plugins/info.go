package plugins

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/plugrack/plugrack/plugins/internal/store"
)

// InfoOptions refine a pre-check. All are optional.
type InfoOptions struct {
	Ref, Path, Catalog string // as in InstallOptions
	// Strict reads Agent Plugins 1.0.0 and nothing else.
	Strict bool
}

// Info reports on a target: an installed plugin, a marketplace's entry or a
// source. It runs and installs nothing. A plugin that cannot be installed is
// no error: its report says why.
func (m *Manager) Info(ctx context.Context, target string, o InfoOptions) (Report, error) {
	state, err := m.store.Read()
	if err != nil {
		return Report{}, err
	}
	r, err := m.reporter()
	if err != nil {
		return Report{}, err
	}
	if p := m.installedTarget(state, target); p != nil && o.Ref+o.Path+o.Catalog == "" {
		if !o.Strict {
			return r.installed(p, m.contents(p)), nil
		}
		contents, err := m.loadVersion(p.Name, p.Current, true)
		if err != nil {
			return Report{}, fmt.Errorf("%s: %w", p.Name, err)
		}
		return r.installed(p, contents), nil
	}
	at, err := m.locate(state, target, InstallOptions{Ref: o.Ref, Path: o.Path, Catalog: o.Catalog})
	if err != nil {
		return Report{}, err
	}
	c, err := m.read(ctx, at, readOptions{strict: o.Strict, have: installedFrom(state, at)})
	if err != nil {
		return Report{}, err
	}
	defer c.close()
	return r.offered(c), nil
}

// installedTarget returns the installed plugin that a TARGET stands for, or nil.
func (m *Manager) installedTarget(state *store.State, target string) *store.Plugin {
	p, err := findPlugin(state, target)
	if err != nil {
		return nil
	}
	if market := state.Marketplaces[p.Marketplace]; target != p.Name && market != nil && m.catalog(market).leadsAway(p) {
		return nil
	}
	return p
}

// installedFrom returns an installed version that came from the same place, or nil.
func installedFrom(state *store.State, at place) *store.Version {
	for _, p := range state.Plugins {
		if p.Origin == at.source.Origin() {
			return &p.Current
		}
	}
	return nil
}

// Load reports on the plugin in a folder, a git repository or at a URL. It
// needs no store, leaves nothing on disk and runs nothing.
func Load(ctx context.Context, target string) (report Report, err error) {
	scratch, err := os.MkdirTemp("", "plugrack-")
	if err != nil {
		return Report{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	m, err := Open(Options{Home: scratch})
	if err != nil {
		return Report{}, err
	}
	defer m.Close()
	return m.Info(ctx, target, InfoOptions{})
}
