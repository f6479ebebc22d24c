package store

import (
	"encoding/json"
	"time"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/source"
)

// Plugin is an installed plugin.
type Plugin struct {
	Identity
	Listing
	Switches
	Current  Version  `json:"current"`
	Previous *Version `json:"previous,omitempty"`
	Check    Check    `json:"check,omitzero"`
	// Linked is set if each edit in the folder that it came from is applied, with no review.
	Linked bool `json:"linked,omitempty"`
	// RolledBackFrom is the digest of a version that an update takes only if the plugin is named.
	RolledBackFrom string `json:"rolledBackFrom,omitempty"`
	// Started is when it was installed or last turned on, once its versions no longer tell.
	Started time.Time `json:"started,omitzero"`
	// Rules are a project's restrictions. The user's own rules hold beside them.
	Rules []Rule `json:"rules,omitempty"`

	// Project is nil for one of the user's own plugins.
	Project *Project `json:"-"`
	// In an overlay, Replaces is the user's namesake of a project's plugin, and OffByProject says why one of the user's is disabled.
	Replaces     *Plugin `json:"-"`
	OffByProject bool    `json:"-"`
}

// Listing is the catalog entry that a plugin follows. It is zero for one installed straight from a source.
type Listing struct {
	Marketplace string `json:"marketplace,omitempty"`
	Entry       string `json:"entry,omitempty"`
	Catalog     string `json:"catalog,omitempty"` // whose folder was picked, where catalogs disagree
}

// Check is what the last look for an update found.
type Check struct {
	Available string    `json:"available,omitempty"` // a version, or a short commit
	Problem   string    `json:"problem,omitempty"`
	Fix       fault.Fix `json:"fix,omitzero"`
}

// Version is one package on disk. It is known by its digest; sets that have the same one share its folder.
type Version struct {
	Folder    string          `json:"folder"`
	Version   string          `json:"version,omitempty"`
	Digest    string          `json:"digest"`
	Source    source.Source   `json:"source"`
	Commit    string          `json:"commit,omitempty"`
	Manifest  json.RawMessage `json:"manifest,omitempty"` // what its catalog entry adds
	Installed time.Time       `json:"installed"`
}

// Follows reports whether p was installed from this entry, by whichever of its catalogs.
func (p *Plugin) Follows(l Listing) bool {
	return p.Marketplace != "" && p.Marketplace == l.Marketplace && p.Entry == l.Entry
}

// FollowedFolder returns the folder whose edits p takes now, or "".
func (p *Plugin) FollowedFolder() string {
	from := p.Current.Source
	if !p.Linked || p.Pinned || !from.Local() {
		return ""
	}
	return from.LocalPath()
}

// OnSince returns the time since which p has been installed and on, as far as that is known.
func (p *Plugin) OnSince() time.Time {
	switch {
	case !p.Started.IsZero():
		return p.Started
	case p.Previous != nil && p.Previous.Installed.Before(p.Current.Installed):
		return p.Previous.Installed
	}
	return p.Current.Installed
}

// SetEnabled turns p on or off.
func (p *Plugin) SetEnabled(enabled bool) {
	if enabled && p.Disabled {
		p.Started = time.Now().UTC()
	}
	p.Disabled = !enabled
}

// Switch makes v current, and keeps the version it replaces for a rollback.
func (p *Plugin) Switch(v Version) {
	p.Started = p.OnSince()
	if replaced := p.Current; replaced.Digest != v.Digest {
		p.Previous = &replaced
		p.RolledBackFrom = ""
	}
	if p.Current.Source == source.Lost {
		p.ID = idOf(p.Name, v.Source.Origin())
	}
	p.Current = v
	p.Origin = v.Source.Origin()
}

// RollBack returns to the previous version. A second rollback undoes the first.
func (p *Plugin) RollBack() {
	left := p.Current.Digest
	undoes := p.RolledBackFrom == p.Previous.Digest
	p.Switch(*p.Previous)
	if !undoes {
		p.RolledBackFrom = left
	}
}

// MovesTo reports whether to is another repository than the one that p came from.
func (p *Plugin) MovesTo(to source.Source) bool {
	return p.Current.Source.Repository() != to.Repository()
}

func (p *Plugin) versions() []Version {
	if p.Previous == nil {
		return []Version{p.Current}
	}
	return []Version{p.Current, *p.Previous}
}
