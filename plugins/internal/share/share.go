// Package share finds the servers that several plugins declare alike.
//
// Such a server is offered, checked and logged in to once. A value that is set for
// one of its plugins serves all; a plugin with another value for it has a server of its own.
package share

import (
	"maps"
	"slices"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/values"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Finder looks through the plugins of one store.
type Finder struct {
	store    *store.Store
	contents *contents.Cache
	vault    *values.Vault
}

// New returns the Finder of a store.
func New(s *store.Store, c *contents.Cache, vault *values.Vault) *Finder {
	return &Finder{store: s, contents: c, vault: vault}
}

// Member is one plugin's declaration of a server.
type Member struct {
	Plugin *store.Plugin
	Server manifest.Server
}

// Name is a Member's plugin and server.
type Name struct{ Plugin, Server string }

// Name returns the names of m.
func (m Member) Name() Name { return Name{Plugin: m.Plugin.Name, Server: m.Server.Name} }

// On reports whether the server is on in this plugin.
func (m Member) On() bool { return m.Plugin.ServerOn(m.Server.Name) }

// Refs returns the name that each member's state and log go by.
func Refs(members []Member) []activity.Ref {
	refs := make([]activity.Ref, len(members))
	for i, m := range members {
		refs[i] = contents.ServerRef(m.Plugin, m.Server.Name)
	}
	return refs
}

// Keys returns the key of each server that is on in more than one plugin.
func (f *Finder) Keys(state *store.State) map[Name]string {
	keys := map[Name]string{}
	for key, plugins := range f.declarers(state) {
		if len(plugins) < 2 {
			continue
		}
		members := slices.DeleteFunc(f.group(plugins, key), func(m Member) bool { return !m.On() })
		if len(members) < 2 {
			continue
		}
		for _, m := range members {
			keys[m.Name()] = key
		}
	}
	return keys
}

// Members returns those that declare the server with this [manifest.Server.SharedKey], on or off, by name.
func (f *Finder) Members(state *store.State, key string) []Member {
	return f.group(f.declarers(state)[key], key)
}

// Group returns the members of m's server, on or off, by name. That is m alone if it is not shared.
func (f *Finder) Group(state *store.State, m Member) []Member {
	key := m.Server.SharedKey()
	if key == "" || len(state.Plugins) < 2 {
		return []Member{m}
	}
	members := f.Members(state, key)
	if !slices.ContainsFunc(members, func(other Member) bool { return other.Name() == m.Name() }) {
		return []Member{m}
	}
	return members
}

// With returns m, then the other members of its server that are on.
func (f *Finder) With(state *store.State, m Member) []Member {
	others := slices.DeleteFunc(f.Group(state, m), func(other Member) bool { return !other.On() || other.Name() == m.Name() })
	return append([]Member{m}, others...)
}

// Values returns what is set for the server in any of its members.
func (f *Finder) Values(members []Member) values.Values {
	merged := values.Values{}
	for _, m := range members {
		maps.Copy(merged, f.valuesOf(m))
	}
	return merged
}

func (f *Finder) group(plugins []*store.Plugin, key string) []Member {
	var members []Member
	merged := values.Values{}
	for _, p := range plugins {
		servers := serversOf(f.contents.Of(p))
		i := slices.IndexFunc(servers, func(s manifest.Server) bool { return s.SharedKey() == key })
		if i < 0 {
			continue
		}
		m := Member{Plugin: p, Server: servers[i]}
		own := f.valuesOf(m)
		if !clash(merged, own) {
			members = append(members, m)
			maps.Copy(merged, own)
		}
	}
	return members
}

// valuesOf returns the stored values that reach m's server. A local one gets them all, in its environment.
func (f *Finder) valuesOf(m Member) values.Values {
	stored, _ := f.vault.Of(m.Plugin) // that plugin's own launch reports a damaged file
	variables := m.Server.Variables()
	maps.DeleteFunc(stored, func(key, _ string) bool {
		if m.Server.Transport == manifest.TransportStdio {
			_, isSetting := manifest.FindSetting(f.contents.Of(m.Plugin).UserConfig, key)
			return isSetting
		}
		return !slices.ContainsFunc(variables, func(v manifest.Variable) bool { return v.Name == key })
	})
	return stored
}

func clash(a, b values.Values) bool {
	for key, value := range b {
		if other, set := a[key]; set && other != value {
			return true
		}
	}
	return false
}

// serversOf returns every server that some agent gets. A local one can have another key in each.
func serversOf(p *manifest.Plugin) []manifest.Server {
	servers := slices.Clone(p.Servers)
	for _, format := range []manifest.Format{manifest.FormatClaude, manifest.FormatCodex, manifest.FormatCopilot, manifest.FormatGemini} {
		servers = append(servers, p.For(format).Servers...)
	}
	return servers
}
