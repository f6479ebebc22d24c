package store

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

// Identity is the owner of a data folder and of secrets.
type Identity struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Origin string `json:"origin"`
	// Data is where the data folder is now, relative to the store.
	Data  string `json:"data,omitempty"`
	Purge bool   `json:"purge,omitempty"`
}

// Kept returns the removed plugin of this name whose data is still there:
// the one from origin if there is one, else the last to go, else nil.
func (st *State) Kept(name, origin string) *Identity {
	var last *Identity
	for _, kept := range st.Removed {
		if kept.Name != name || kept.Purge {
			continue
		}
		last = kept
		if kept.Origin == origin {
			break
		}
	}
	return last
}

// Add installs p. It takes over the data and secrets of a removed namesake
// from the same origin or, if adopt is set, from another.
func (st *State) Add(p *Plugin, adopt bool) {
	p.Origin = p.Current.Source.Origin()
	if st.user != nil {
		p.Identity = st.user.ownerFor(p.Name, p.Origin)
		p.Project = st.Project
		st.Plugins[p.Name] = p
		return
	}
	p.ID = st.newID(p.Name, p.Origin)
	if kept := st.Kept(p.Name, p.Origin); kept != nil && (adopt || kept.Origin == p.Origin) {
		p.ID = kept.ID
		p.Data = kept.Data
		st.forget(kept)
	}
	st.Plugins[p.Name] = p
}

// Remove uninstalls p, keeping its data and secrets unless p.Purge is set. Those that the user's set shares with a project's stay.
func (st *State) Remove(p *Plugin) {
	delete(st.Plugins, p.Name)
	if st.user == nil {
		st.Removed = append(st.Removed, &p.Identity)
	} else if owner := st.user.Kept(p.Name, p.Origin); owner != nil && owner.ID == p.ID {
		owner.Purge = p.Purge
	}
}

// Rename gives p another name; its data and secrets go with it.
func (st *State) Rename(p *Plugin, name string) {
	delete(st.Plugins, p.Name)
	p.Name = name
	st.Plugins[name] = p
}

func (st *State) forget(id *Identity) {
	st.Removed = slices.DeleteFunc(st.Removed, func(other *Identity) bool { return other == id })
}

// newID is the same for the same name and origin, so that a plugin finds its secrets again after the
// state was lost. A plugin that was renamed, or whose source moved, may have that ID still.
func (st *State) newID(name, origin string) string {
	id := idOf(name, origin)
	if slices.ContainsFunc(st.Installed(), func(p *Plugin) bool { return p.ID == id }) ||
		slices.ContainsFunc(st.Removed, func(kept *Identity) bool { return kept.ID == id }) {
		return randomID()
	}
	return id
}

func idOf(name, origin string) string {
	sum := sha256.Sum256([]byte(name + "\x00" + origin))
	return hex.EncodeToString(sum[:12])
}

// ownerFor returns the identity that a project's plugin has: that of the user's
// plugin of the same name and origin, installed or not, or else a new one.
func (st *State) ownerFor(name, origin string) Identity {
	if p := st.Plugins[name]; p != nil && p.Origin == origin {
		return p.Identity
	}
	if kept := st.Kept(name, origin); kept != nil && kept.Origin == origin {
		return *kept
	}
	owner := &Identity{ID: st.newID(name, origin), Name: name, Origin: origin}
	owner.Data = owner.keptPlace()
	st.Removed = append(st.Removed, owner)
	return *owner
}

func randomID() string { return strings.ToLower(rand.Text()[:12]) }
