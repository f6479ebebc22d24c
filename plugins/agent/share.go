package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// UserSet is the name of the user's own set, which holds in every folder.
const UserSet = "plugrack"

// IsSet reports whether a marketplace in an agent's files is one of plugrack's sets.
func IsSet(marketplace string) bool { return strings.HasPrefix(marketplace+"-", UserSet+"-") }

// Set is plugins that an agent gets under one marketplace's name. That of any but the user's starts with UserSet and a hyphen.
type Set struct {
	Name    string
	Plugins []Plugin
	Project *Project // nil for the user's set
	Err     error    // why it is not known; the agent keeps what it has of it
}

// Plugin is an installed plugin, with its user's choices.
type Plugin struct {
	Name    string
	Renamed bool             // the user chose Name
	Package *manifest.Plugin `json:"-"` // Version stands for it
	Err     error            // why it can have no new view

	Version string          // changes whenever the package's files do
	Digest  string          // of the package as it was published
	Entry   json.RawMessage // what its catalog entry adds
	Files   fs.FS           `json:"-"` // the package, without what was generated in it
	Modules string          // the folder of its npm packages, if it has one
	Data    string

	Off                           bool
	Agents                        []Name // none means all
	OffSkills, OffServers, Direct []string
	Shared                        map[string]string // the keys of its servers that other plugins declare too, by name
	Values                        map[string]string `json:"-"` // all that the user has set, secrets too
	Settings                      map[string]string // the plain ones of the plugin's UserConfig, with their defaults

	project *store.Project // nil for one of the user's own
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

// NameIn returns the name that stands before those of the plugin's parts in an agent.
func (p Plugin) NameIn(agent Name) string {
	if agent.profile().twoNames && !p.Renamed {
		return cmp.Or(p.Package.OwnName(agent.Format()), p.Name)
	}
	return p.Name
}

// Share works out what an agent gets of the plugin, if it is for that agent. It reads no file.
func (p Plugin) Share(agent Name, own OwnSkills) Share {
	var s Share
	contents := p.Package.For(agent.Format())
	note := func(text string) {
		if text != "" && !slices.Contains(s.Notes, text) {
			s.Notes = append(s.Notes, text)
		}
	}
	for _, skill := range contents.Skills {
		if slices.Contains(p.OffSkills, skill.Name) {
			continue
		}
		// Project skills never hide a plugin's skill, since a view is the same in every folder.
		if winner, ok := own.first(ScopeUser, agent, skill.Name); ok {
			note(fmt.Sprintf("skill %s is shadowed by %s", skill.Name, winner.Path))
			continue
		}
		s.Skills = append(s.Skills, skill)
	}
	for _, server := range contents.Servers {
		if slices.Contains(p.OffServers, server.Name) {
			continue
		}
		s.Servers = append(s.Servers, server)
		if !slices.Contains(p.Direct, server.Name) {
			continue
		}
		if _, err := view.DirectEntry(&agent.profile().Dialect, server); err != nil {
			note(fmt.Sprintf("server %s stays behind the gateway: %v", server.Name, err))
		} else {
			note(fmt.Sprintf("server %s is direct: %s's own login and approval apply, not plugrack's", server.Name, agent.Title()))
		}
	}
	for _, part := range contents.Parts {
		usable, terms := Support(agent, part.Kind)
		note(terms)
		if usable {
			s.Parts = append(s.Parts, part)
		}
	}
	for _, gap := range contents.Gaps {
		if gap.Kind == manifest.GapBundle {
			note(fmt.Sprintf("the MCP bundle %s is left out: it would run outside the gateway", gap.Name))
		}
	}
	return s
}

// checkDirect says why no agent could be pointed straight at a server, if none could.
func checkDirect(server manifest.Server) error {
	_, err := view.DirectEntry(&view.Dialect{}, server)
	return err
}
