// Package offer finds the plugin that a TARGET names, and reads it from its source. It runs and stores nothing.
package offer

import (
	"context"
	"sync"

	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Finder looks in the marketplaces of one store.
type Finder struct {
	store     *store.Store
	sources   *source.Opener
	agents    func() []string
	snapshots sync.Map // from a marketplace's name to its cachedSnapshot
}

// New returns a Finder. Agents names those that are in use on this machine.
func New(s *store.Store, sources *source.Opener, agents func() []string) *Finder {
	return &Finder{store: s, sources: sources, agents: agents}
}

// Target is a plugin as the user names it: a marketplace's entry or a source. All but Text are optional.
type Target struct {
	Text    string
	Ref     string
	Path    string
	Catalog string
}

// Refined reports whether t asks for more than its text says.
func (t Target) Refined() bool { return t.Ref+t.Path+t.Catalog != "" }

// Fetch finds a target and reads it, whether or not it is installed.
func (f *Finder) Fetch(ctx context.Context, state *store.State, target Target, strict bool) (*Candidate, error) {
	at, err := f.Locate(state, target)
	if err != nil {
		return nil, err
	}
	return f.Read(ctx, at, ReadOptions{Strict: strict, Have: at.InstalledIn(state)})
}

// Installed returns the installed plugin that a TARGET stands for, or nil.
func (f *Finder) Installed(state *store.State, target string) *store.Plugin {
	p, err := state.Plugin(target)
	if err != nil {
		return nil
	}
	market := state.Marketplaces[p.Marketplace]
	if target != p.Name && market != nil && !f.Catalog(market).Lists(p) {
		return nil
	}
	return p
}

// UsableName is a foreign name, changed only if it could not name a folder.
func UsableName(name string) string {
	if manifest.ValidName(name) != nil {
		return manifest.MakeName(name)
	}
	return name
}
