package agent

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// Plugin is an installed plugin, with its user's choices.
type Plugin struct {
	Name    string
	Package *manifest.Plugin
	Err     error  // why Package could not be read; the plugin then has no view
	Version string // changes whenever the package's files do
	Files   string // the folder of this very version
	FS      fs.FS  // what is in Files, without what its servers generated there
	Root    string // the path that always leads to the current version
	Data    string

	Agents                        []Name // none means all
	OffSkills, OffServers, Direct []string
	// Settings are the values of the plugin's UserConfig, but for the sensitive ones.
	Settings map[string]string
}

// Share is what one agent gets of one plugin.
type Share struct {
	Skills  []manifest.Skill
	Servers []manifest.Server
	Parts   []manifest.Part
	// Notes say what the agent does not get though it is on, and on what terms it gets the rest.
	Notes []string
}

// Empty reports whether the agent gets nothing.
func (s Share) Empty() bool { return len(s.Skills)+len(s.Servers)+len(s.Parts) == 0 }

// For reports whether the user wants the plugin in an agent.
func (p Plugin) For(agent Name) bool { return len(p.Agents) == 0 || slices.Contains(p.Agents, agent) }

// Share works out what an agent gets of the plugin, if it is for that agent. It reads no file.
func (p Plugin) Share(agent Name, own OwnSkills) Share {
	var s Share
	note := func(text string) {
		if text != "" && !slices.Contains(s.Notes, text) {
			s.Notes = append(s.Notes, text)
		}
	}
	for _, skill := range p.Package.Skills {
		if slices.Contains(p.OffSkills, skill.Name) {
			continue
		}
		// A project's skill takes nothing away: a view is the same in every folder.
		if winner, ok := own.first(ScopeUser, agent, skill.Name); ok {
			note(fmt.Sprintf("skill %s is shadowed by %s", skill.Name, winner.Path))
			continue
		}
		s.Skills = append(s.Skills, skill)
	}
	for _, server := range p.Package.Servers {
		if slices.Contains(p.OffServers, server.Name) {
			continue
		}
		s.Servers = append(s.Servers, server)
		if !slices.Contains(p.Direct, server.Name) {
			continue
		}
		if _, err := directEntry(agent, server); err != nil {
			note(fmt.Sprintf("server %s stays behind the gateway: %v", server.Name, err))
		} else {
			note(fmt.Sprintf("server %s is direct: %s's own login and approval apply, not plugrack's", server.Name, agent.Title()))
		}
	}
	for _, part := range p.Package.Parts {
		usable, terms := Support(agent, part.Kind)
		if note(terms); usable {
			s.Parts = append(s.Parts, part)
		}
	}
	return s
}
