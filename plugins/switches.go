package plugins

import (
	"context"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// SetEnabled turns on or off a plugin, a skill (plugin:<plugin>:<skill>) or a server (<plugin>/<server>).
func (m *Manager) SetEnabled(ctx context.Context, ref string, enabled bool) ([]Notice, error) {
	name, server, isServer := strings.Cut(ref, "/")
	skillRef, isSkill := strings.CutPrefix(ref, "plugin:")
	var skill string
	if isSkill {
		name, skill, _ = strings.Cut(skillRef, ":")
	}
	var notices []Notice
	err := m.updatePlugin(name, func(p *store.Plugin) error {
		var err error
		name = p.Name
		switch {
		case isSkill:
			_, err = findSkill(m.contents(p), skill)
			p.OffSkills = withMember(p.OffSkills, skill, !enabled)
		case isServer:
			_, err = findServer(m.contents(p), server)
			p.OffServers = withMember(p.OffServers, server, !enabled)
		default:
			p.Disabled = !enabled
		}
		if enabled && p.Disabled {
			notices = append(notices, Notice{Text: p.Name + " itself is off; plugrack enable " + p.Name + " turns it on"})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	text := "turned off"
	if enabled {
		text = "turned on"
	}
	if isSkill || isServer {
		text = ref + " " + text
	}
	m.board.Record(activity.Event{Plugin: name, Text: text})
	return append(notices, m.syncAgents(ctx)...), nil
}

// withMember returns the sorted set with name in it, or not.
func withMember(set []string, name string, member bool) []string {
	set = slices.DeleteFunc(set, func(other string) bool { return other == name })
	if member {
		set = append(set, name)
		slices.Sort(set)
	}
	return set
}

func findSkill(contents *manifest.Plugin, name string) (manifest.Skill, error) {
	return findPart(contents.Name, "skill", name, contents.Skills, func(s manifest.Skill) string { return s.Name })
}

func findServer(contents *manifest.Plugin, name string) (manifest.Server, error) {
	return findPart(contents.Name, "server", name, contents.Servers, func(s manifest.Server) string { return s.Name })
}

func findPart[T any](plugin, what, name string, parts []T, nameOf func(T) string) (T, error) {
	var names []string
	for _, part := range parts {
		if nameOf(part) == name {
			return part, nil
		}
		names = append(names, nameOf(part))
	}
	cure := plugin + " has none"
	if len(names) > 0 {
		cure = plugin + " has " + someOf(names)
	}
	var none T
	return none, unknown(what, name, names, cure)
}
