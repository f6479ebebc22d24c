package contents

import (
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Skill returns the skill of p that has this name.
func (c *Cache) Skill(p *store.Plugin, name string) (manifest.Skill, error) {
	return find(p.Name, "skill", name, c.Of(p).AllSkills(), func(s manifest.Skill) string { return s.Name })
}

// Server returns the server of p that has this name.
func (c *Cache) Server(p *store.Plugin, name string) (manifest.Server, error) {
	return find(p.Name, "server", name, c.Of(p).AllServers(), func(s manifest.Server) string { return s.Name })
}

func find[T any](plugin, what, name string, parts []T, nameOf func(T) string) (T, error) {
	var names []string
	for _, part := range parts {
		if nameOf(part) == name {
			return part, nil
		}
		names = append(names, nameOf(part))
	}
	var none T
	return none, fault.NotAmong(plugin, what, name, names)
}
