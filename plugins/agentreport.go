package plugins

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// AgentReport is what one agent gets of a plugin, or would get once it is connected and the plugin installed.
type AgentReport struct {
	Name      string `json:"name"`
	Connected bool   `json:"connected"`
	// State is ready, failed, queued (no sync has reached it), skipped (nothing in the plugin is for
	// this agent) or off. Before install it is never failed or queued.
	State  activity.State `json:"state"`
	Reason string         `json:"reason,omitempty"` // why it is off, skipped or queued
	Error  string         `json:"error,omitempty"`

	Skills  []string            `json:"skills"`
	Servers []string            `json:"mcpServers"`
	Parts   []manifest.PartKind `json:"otherParts"`
	// Notes say what it cannot use and why, and on what terms it gets the rest.
	Notes []string `json:"notes"`

	OwnCopy string `json:"ownCopy,omitempty"` // the id of a namesake that it runs without plugrack
	Restart bool   `json:"restart,omitempty"` // it has been running since before the plugin last changed
}

// agentFacts is one reading of the agents' files, for any number of reports.
type agentFacts struct {
	statuses []agent.Status
	skills   func() agent.OwnSkills
}

func (m *Manager) agentFacts() agentFacts {
	statuses := m.agentStatuses()
	return agentFacts{
		statuses: statuses,
		skills: sync.OnceValue(func() agent.OwnSkills {
			var homes []agent.Home
			for _, s := range statuses {
				homes = append(homes, s.Home)
			}
			workDir, _ := os.Getwd() // a folder that is gone is no project
			return agent.FindSkills(homes, workDir)
		}),
	}
}

// ranBefore tells from its gateways whether an agent that still runs was seen before a change.
func ranBefore(states activity.Snapshot, name agent.Name, change time.Time) bool {
	return slices.ContainsFunc(states.Held, func(live activity.ServerState) bool { return live.By == string(name) && live.Seen.Before(change) })
}

// inUse returns the agents whose own skills count: the connected ones, or all until there is one.
func (f agentFacts) inUse() []agent.Name {
	var connected []agent.Name
	for _, s := range f.statuses {
		if s.Connected {
			connected = append(connected, s.Agent)
		}
	}
	if len(connected) == 0 {
		return agent.All()
	}
	return connected
}

// annotate adds each agent's share to a report, and marks the skills that are shadowed. Before install p is nil.
func (f agentFacts) annotate(report *Report, contents *manifest.Plugin, p *store.Plugin, states activity.Snapshot) {
	plugin := chosen(contents, p)
	for _, s := range f.statuses {
		report.Agents = append(report.Agents, f.agentReport(s, plugin, p, states))
	}
	users := slices.DeleteFunc(f.inUse(), func(name agent.Name) bool { return !plugin.For(name) })
	for i := range report.Skills {
		skill := &report.Skills[i]
		if skill.State != activity.Ready {
			continue
		}
		if skill.ShadowedBy, skill.ShadowedIn = f.shadow(skill.Name, "", users); skill.ShadowedBy != "" {
			skill.State = activity.Shadowed
		}
	}
}

// shadow returns the path of the first skill that beats the one at path, and the agents in which any does.
func (f agentFacts) shadow(name, path string, agents []agent.Name) (by string, in []string) {
	for _, a := range agents {
		if winner, ok := f.skills().Winner(a, name); ok && winner.Path != path {
			if in = append(in, string(a)); by == "" {
				by = winner.Path
			}
		}
	}
	return by, in
}

func (f agentFacts) agentReport(s agent.Status, plugin agent.Plugin, p *store.Plugin, states activity.Snapshot) AgentReport {
	share := plugin.Share(s.Agent, f.skills())
	r := AgentReport{
		Name: string(s.Agent), Connected: s.Connected, State: activity.Off, OwnCopy: s.OwnCopy(plugin.Name),
		Skills: []string{}, Servers: []string{}, Parts: []manifest.PartKind{}, Notes: orEmpty(share.Notes),
	}
	for _, skill := range share.Skills {
		r.Skills = append(r.Skills, skill.Name)
	}
	for _, server := range share.Servers {
		r.Servers = append(r.Servers, server.Name)
	}
	for _, part := range share.Parts {
		if !slices.Contains(r.Parts, part.Kind) {
			r.Parts = append(r.Parts, part.Kind)
		}
	}
	var delivery agent.Delivery
	if p != nil && s.Connected {
		delivery = s.Delivery(p.Name)
		r.Notes = append(r.Notes, delivery.Notes...)
		r.Restart = ranBefore(states, s.Agent, delivery.Changed)
	}
	switch {
	case p != nil && p.Disabled:
		r.Reason = "the plugin is off"
	case !plugin.For(s.Agent):
		r.Reason = "the plugin is limited to " + listed(p.Agents, "and")
	case share.Empty():
		r.State, r.Reason = activity.Skipped, "nothing in it is for "+s.Agent.Title()
	case !s.Connected:
		r.Reason = "not connected"
	case p == nil:
		r.State = activity.Ready
	case s.TurnedOff(p.Name):
		r.Reason = "turned off in " + s.Agent.Title() + " itself"
	case delivery.Error != "":
		r.State, r.Error = activity.Failed, delivery.Error
	case delivery.Version != p.Current.Folder: // as after a crash between a change and its sync
		r.State, r.Reason = activity.Queued, "waiting for plugrack agent sync"
	default:
		r.State = activity.Ready
	}
	return r
}

// whyUnusable says why a plugin that has only parts of these kinds cannot be installed now, or "".
func (f agentFacts) whyUnusable(kinds []manifest.PartKind) string {
	var words, could []string
	for _, kind := range kinds {
		words = withMember(words, string(kind), true)
		for _, s := range f.statuses {
			if usable, _ := agent.Support(s.Agent, kind); usable && s.Connected {
				return ""
			} else if usable {
				could = withMember(could, string(s.Agent), true)
			}
		}
	}
	switch {
	case len(kinds) == 0:
		return "it has no skill, server or other part that an agent could use"
	case len(could) == 0:
		_, why := agent.Support(agent.Claude, kinds[0])
		return fmt.Sprintf("it has only %s, which no agent can take from plugrack: %s", listed(words, "and"), why)
	}
	return fmt.Sprintf("it has only %s, which no connected agent can use; connect %s first (plugrack agent connect)",
		listed(words, "and"), listed(could, "or"))
}

func agentsThatUse(kind manifest.PartKind) []string { return agentNames(agent.Users(kind)) }
