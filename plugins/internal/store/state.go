package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/source"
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

// Marketplace is a registered catalog. Its entries are in its snapshot.
type Marketplace struct {
	Name     string        `json:"name"`
	Source   source.Source `json:"source"`
	Sparse   []string      `json:"sparse,omitempty"`
	Catalog  string        `json:"catalog,omitempty"` // the one kind to read, if not all
	Disabled bool          `json:"disabled,omitempty"`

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

// SwitchedLike reports whether s and o say the same, taking each list as a set.
func (s Switches) SwitchedLike(o Switches) bool {
	return s.Disabled == o.Disabled && s.Pinned == o.Pinned && s.PinnedRef == o.PinnedRef &&
		sameSet(s.OffSkills, o.OffSkills) && sameSet(s.OffServers, o.OffServers) &&
		sameSet(s.DirectServers, o.DirectServers) && sameSet(s.Agents, o.Agents)
}

func sameSet(a, b []string) bool {
	members := func(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
	return slices.Equal(members(a), members(b))
}

// ServerOn reports whether a server is on, and its plugin too.
func (s Switches) ServerOn(name string) bool {
	return !s.Disabled && !slices.Contains(s.OffServers, name)
}

// SkillOn reports whether a skill is on, and its plugin too.
func (s Switches) SkillOn(name string) bool {
	return !s.Disabled && !slices.Contains(s.OffSkills, name)
}

// Check is what the last look for an update found.
type Check struct {
	Available string    `json:"available,omitempty"` // a version, or a short commit
	Problem   string    `json:"problem,omitempty"`
	Fix       fault.Fix `json:"fix,omitzero"`
}

// Version is one package on disk.
type Version struct {
	Folder    string          `json:"folder"`
	Version   string          `json:"version,omitempty"`
	Digest    string          `json:"digest"`
	Source    source.Source   `json:"source"`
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

// PluginLike returns the plugin that takes up this name on a disk that ignores case, or nil.
// Names are held unique that way on every disk, since a lockfile travels.
func (st *State) PluginLike(name string) *Plugin { return like(st.Plugins, name) }

// MarketplaceLike is PluginLike for marketplaces.
func (st *State) MarketplaceLike(name string) *Marketplace { return like(st.Marketplaces, name) }

func like[V any](named map[string]*V, name string) *V {
	for other, v := range named {
		if strings.EqualFold(other, name) {
			return v
		}
	}
	return nil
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
	p.ID = st.newID(p.Name, p.Origin)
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

// Follows reports whether p was installed from this entry, by whichever of its catalogs.
func (p *Plugin) Follows(l Listing) bool {
	return p.Marketplace != "" && p.Marketplace == l.Marketplace && p.Entry == l.Entry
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

// newID is the same for the same name and origin, so that a plugin finds its secrets again after the
// state was lost. A plugin that was renamed, or whose source moved, may have that ID still.
func (st *State) newID(name, origin string) string {
	sum := sha256.Sum256([]byte(name + "\x00" + origin))
	id := hex.EncodeToString(sum[:12])
	if slices.ContainsFunc(st.Installed(), func(p *Plugin) bool { return p.ID == id }) ||
		slices.ContainsFunc(st.Removed, func(kept *Identity) bool { return kept.ID == id }) {
		return randomID()
	}
	return id
}

func randomID() string { return strings.ToLower(rand.Text()[:12]) }

// MovesTo reports whether to is another repository than the one that p came from.
func (p *Plugin) MovesTo(to source.Source) bool {
	return p.Current.Source.Repository() != to.Repository()
}

// SparsePaths are the marketplace's sparse folders, from the top of its repository.
func (m *Marketplace) SparsePaths() []string {
	var paths []string
	for _, sparse := range m.Sparse {
		paths = append(paths, path.Join(m.Source.Path, sparse))
	}
	return paths
}

// WithMember returns the sorted set with name in it, or not.
func WithMember(set []string, name string, member bool) []string {
	set = slices.DeleteFunc(set, func(other string) bool { return other == name })
	if member {
		set = append(set, name)
		slices.Sort(set)
	}
	return set
}
