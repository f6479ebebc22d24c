package store

import (
	"cmp"
	"slices"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/internal/source"
)

// Lock returns the state as a lockfile, sorted by name. Rules holds the restrictions of each of the user's plugins.
func (st *State) Lock(rules map[string][]Rule) *Lockfile {
	lock := &Lockfile{Format: lockFormat, Marketplaces: []LockedMarketplace{}, Plugins: []LockedPlugin{}}
	for _, m := range st.Registered() {
		lock.Marketplaces = append(lock.Marketplaces, lockMarketplace(m))
	}
	for _, p := range st.Installed() {
		locked := lockPlugin(p)
		locked.Rules = rules[p.Name]
		lock.Plugins = append(lock.Plugins, locked)
	}
	return lock
}

// ProjectLock returns a project's set as its lockfile.
func (st *State) ProjectLock() *Lockfile {
	lock := &Lockfile{Format: lockFormat, Marketplaces: []LockedMarketplace{}, Plugins: []LockedPlugin{}, Off: st.Project.Off}
	for _, p := range st.Installed() {
		locked := lockPlugin(p)
		if folder, inside := st.Project.Folder(p.Current.Source); inside {
			locked.Source = LockedSource{Kind: p.Current.Source.Kind, Folder: folder, Skills: p.Current.Source.Skills}
		}
		lock.Plugins = append(lock.Plugins, locked)
	}
	for _, m := range st.Project.Marketplaces {
		if slices.ContainsFunc(lock.Plugins, func(p LockedPlugin) bool { return p.Marketplace == m.Name }) {
			lock.Marketplaces = append(lock.Marketplaces, m)
		}
	}
	return lock
}

// Folder returns the path of a local source from the project's root, if it lies there.
func (p *Project) Folder(from source.Source) (folder string, inside bool) {
	if !from.Local() {
		return "", false
	}
	folder, inside = paths.Inside(p.Root, from.LocalPath())
	return "./" + folder, inside
}

// Follow notes a marketplace that one of the project's plugins follows.
func (p *Project) Follow(m *Marketplace) {
	p.Marketplaces = slices.DeleteFunc(p.Marketplaces, func(other LockedMarketplace) bool { return other.Name == m.Name })
	p.Marketplaces = append(p.Marketplaces, LockedMarketplace{Name: m.Name, Source: lockSource(m.Source), Catalog: m.Catalog})
}

func lockMarketplace(m *Marketplace) LockedMarketplace {
	return LockedMarketplace{Name: m.Name, Source: lockSource(m.Source), Sparse: m.Sparse, Catalog: m.Catalog, Disabled: m.Disabled}
}

func lockPlugin(p *Plugin) LockedPlugin {
	v := p.Current
	return LockedPlugin{
		Name: p.Name, Version: v.Version, Listing: p.Listing, Source: lockSource(v.Source), Commit: v.Commit, Digest: v.Digest,
		Switches: p.Switches, Rules: p.Rules, Manifest: v.Manifest,
	}
}

// Text returns the lockfile as it is written, with its lists sorted.
func (l *Lockfile) Text() ([]byte, error) {
	sorted := *l
	sorted.Format = lockFormat
	sorted.Off = slices.Sorted(slices.Values(l.Off))
	sorted.Marketplaces = append([]LockedMarketplace{}, l.Marketplaces...)
	sorted.Plugins = append([]LockedPlugin{}, l.Plugins...)
	slices.SortFunc(sorted.Marketplaces, func(a, b LockedMarketplace) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(sorted.Plugins, func(a, b LockedPlugin) int { return cmp.Compare(a.Name, b.Name) })
	return textfile.EncodeJSON(sorted, "  ")
}

// Digest is the same for two lockfiles that say the same, however they are spaced and ordered.
func (l *Lockfile) Digest() string {
	text, _ := l.Text() // it came from JSON
	return rawjson.Digest(text)
}
