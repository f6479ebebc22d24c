package store

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/safefile"
)

// Format is the version of state.json and of marketplace snapshots.
const Format = 1

// State is everything that the user has added and chosen.
type State struct {
	Format       int                     `json:"format"`
	Marketplaces map[string]*Marketplace `json:"marketplaces"`
	Plugins      map[string]*Plugin      `json:"plugins"`
	// Removed plugins still own their data and secrets.
	Removed []*Identity `json:"removed,omitempty"`
}

// Kind tells the sources that are neither a git repository nor a folder.
type Kind string

// The kinds of Source.
const (
	KindExample Kind = "example"
	KindOpenAI  Kind = "openai"
)

// Source is where a plugin or a marketplace comes from.
type Source struct {
	Kind Kind `json:"kind,omitempty"`
	fetch.Source
}

// Repository names the place however its URL is spelt, without ref or path.
func (s Source) Repository() string {
	switch s.Kind {
	case KindExample:
		return string(s.Kind)
	case KindOpenAI:
		return s.URL + s.Dir
	default:
		return s.Source.Origin()
	}
}

// Origin is what data and secrets belong to, together with a name.
func (s Source) Origin() string { return filepath.Join(s.Repository(), s.Path) }

// Git reports whether the source has commits.
func (s Source) Git() bool { return s.Kind == "" && s.URL != "" }

func (s Source) String() string {
	if s.Kind != "" {
		return s.Repository()
	}
	return s.Source.String()
}

// Marketplace is a registered catalog. Its entries are in its snapshot.
type Marketplace struct {
	Name     string   `json:"name"`
	Source   Source   `json:"source"`
	Sparse   []string `json:"sparse,omitempty"`
	Catalog  string   `json:"catalog,omitempty"` // the one kind to read, if not all
	Disabled bool     `json:"disabled,omitempty"`

	Description string    `json:"description,omitempty"`
	Commit      string    `json:"commit,omitempty"`
	Entries     int       `json:"entries"`
	Files       []string  `json:"files,omitempty"`
	Warnings    []string  `json:"warnings,omitempty"`
	Refreshed   time.Time `json:"refreshed"`
	Error       string    `json:"error,omitempty"` // why the last refresh failed
	NeedsAuth   bool      `json:"needsAuth,omitempty"`
}

// Identity is the owner of a data folder and of secrets.
type Identity struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Origin string `json:"origin"`
	// Data is where the data folder is now, relative to the store.
	Data  string `json:"data,omitempty"`
	Purge bool   `json:"purge,omitempty"`
}

// Plugin is an installed plugin.
type Plugin struct {
	Identity
	Listing
	Switches
	Current  Version  `json:"current"`
	Previous *Version `json:"previous,omitempty"`
	Check    Check    `json:"check,omitzero"`
}

// Listing is the catalog entry that a plugin follows. It is zero for one installed straight from a source.
type Listing struct {
	Marketplace string `json:"marketplace,omitempty"`
	Entry       string `json:"entry,omitempty"`
	Catalog     string `json:"catalog,omitempty"` // whose folder was picked, where catalogs disagree
}

// Switches are the user's choices, which outlast every change of version.
type Switches struct {
	Disabled      bool     `json:"disabled,omitempty"`
	Pinned        bool     `json:"pinned,omitempty"`
	PinnedRef     string   `json:"pinnedRef,omitempty"` // the ref that the pin was made at, if any
	OffSkills     []string `json:"offSkills,omitempty"`
	OffServers    []string `json:"offServers,omitempty"`
	DirectServers []string `json:"directServers,omitempty"`
	Agents        []string `json:"agents,omitempty"` // none means all
}

// Check is what the last look for an update found.
type Check struct {
	Available string `json:"available,omitempty"` // a version, or a short commit
	Problem   string `json:"problem,omitempty"`
}

// Version is one package on disk.
type Version struct {
	Folder    string          `json:"folder"`
	Version   string          `json:"version,omitempty"`
	Digest    string          `json:"digest"`
	Source    Source          `json:"source"`
	Commit    string          `json:"commit,omitempty"`
	Manifest  json.RawMessage `json:"manifest,omitempty"` // what its catalog entry adds
	Installed time.Time       `json:"installed"`
}

// Installed returns the plugins by name.
func (st *State) Installed() []*Plugin { return byKey(st.Plugins) }

// Registered returns the marketplaces by name.
func (st *State) Registered() []*Marketplace { return byKey(st.Marketplaces) }

func byKey[V any](m map[string]V) []V {
	values := make([]V, 0, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}

// Kept returns the removed plugin of this name whose data is still there:
// the one from origin if there is one, else the last to go, else nil.
func (st *State) Kept(name, origin string) *Identity {
	var last *Identity
	for _, kept := range st.Removed {
		if kept.Name != name || kept.Purge {
			continue
		}
		if last = kept; kept.Origin == origin {
			break
		}
	}
	return last
}

// Add installs p. It takes over the data and secrets of a removed namesake
// from the same origin or, if adopt is set, from another.
func (st *State) Add(p *Plugin, adopt bool) {
	p.Origin = p.Current.Source.Origin()
	p.ID = randomID()
	if kept := st.Kept(p.Name, p.Origin); kept != nil && (adopt || kept.Origin == p.Origin) {
		p.ID, p.Data = kept.ID, kept.Data
		st.forget(kept)
	}
	st.Plugins[p.Name] = p
}

// Remove uninstalls p, keeping its data and secrets.
func (st *State) Remove(p *Plugin) {
	delete(st.Plugins, p.Name)
	st.Removed = append(st.Removed, &p.Identity)
}

// Rename gives p another name; its data and secrets go with it.
func (st *State) Rename(p *Plugin, name string) {
	delete(st.Plugins, p.Name)
	p.Name = name
	st.Plugins[name] = p
}

// Switch makes v current, and keeps the version it replaces for a rollback.
func (p *Plugin) Switch(v Version) {
	if replaced := p.Current; replaced.Digest != v.Digest {
		p.Previous = &replaced
	}
	p.Current, p.Origin = v, v.Source.Origin()
}

func (st *State) forget(id *Identity) {
	st.Removed = slices.DeleteFunc(st.Removed, func(other *Identity) bool { return other == id })
}

func randomID() string { return strings.ToLower(rand.Text()[:12]) }

func (s *Store) load() (*State, error) {
	state := &State{Marketplaces: map[string]*Marketplace{}, Plugins: map[string]*Plugin{}}
	data, err := os.ReadFile(s.StatePath())
	if errors.Is(err, fs.ErrNotExist) {
		return state, nil
	}
	if err != nil {
		return nil, err
	}
	err = textfile.UnmarshalJSON("state.json", data, state)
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
