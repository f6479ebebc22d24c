package report

import (
	"slices"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/words"
)

// Agent is what one agent gets of a plugin, or would get once it is connected and the plugin installed.
type Agent struct {
	Name      string `json:"name"`
	Found     bool   `json:"found"` // its command is on the PATH
	Connected bool   `json:"connected"`
	// State is ready, failed, queued (no sync has reached it), skipped (nothing in the plugin is for
	// this agent) or off. Before install it is never failed or queued.
	State  activity.State `json:"state"`
	Reason string         `json:"reason,omitempty"` // why it is off, skipped or queued
	Error  string         `json:"error,omitempty"`
	Fix    fault.Fix      `json:"fix,omitzero"`

	Skills  []string            `json:"skills"`
	Servers []string            `json:"mcpServers"`
	Parts   []manifest.PartKind `json:"otherParts"`
	// Notes say what it cannot use and why, and on what terms it gets the rest.
	Notes []string `json:"notes"`

	// Displaced is set if it runs another copy in place of this one.
	Displaced bool   `json:"displaced,omitempty"`
	OwnCopy   string `json:"ownCopy,omitempty"` // the id of a namesake that it runs without plugrack
	Restart   bool   `json:"restart,omitempty"` // it has been running since before the plugin last changed
}

// Here reports whether the agent is, or has been, in use on this machine.
func (a Agent) Here() bool { return a.Found || a.Connected }

// addAgents adds each agent's share to a report, and marks the skills that are shadowed. Before install p is nil.
func (b *Builder) addAgents(report *Report, contents *manifest.Plugin, p *store.Plugin) {
	plugin := agent.Chosen(contents, p)
	for _, s := range b.agents.Statuses {
		report.Agents = append(report.Agents, b.agent(s, plugin, p))
	}
	users := slices.DeleteFunc(b.agents.InUse(), func(name agent.Name) bool { return !plugin.For(name) })
	for i := range report.Skills {
		skill := &report.Skills[i]
		if skill.State != activity.Ready {
			continue
		}
		skill.ShadowedBy, skill.ShadowedIn = b.agents.Shadow(skill.Name, "", users)
		if skill.ShadowedBy != "" {
			skill.State = activity.Shadowed
		}
	}
}

// addHookLosses tells before an install what the views of the agents here would tell after it.
func addHookLosses(report *Report, c *offer.Candidate) {
	plugin := agent.Chosen(c.Contents, nil)
	plugin.Files = c
	for i, a := range report.Agents {
		if a.Here() {
			report.Agents[i].Notes = append(a.Notes, plugin.HookLosses(agent.Name(a.Name))...)
		}
	}
}

func (b *Builder) agent(s agent.Status, plugin agent.Plugin, p *store.Plugin) Agent {
	if p != nil {
		s = s.In(p.Project)
	}
	share := plugin.Share(s.Agent, b.agents.Skills())
	r := Agent{
		Name: string(s.Agent), Found: s.Command != "", Connected: s.Connected, State: activity.Off, OwnCopy: s.OwnCopy(plugin.Name),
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
		r.Notes = orEmpty(slices.Concat(r.Notes, delivery.Renames, delivery.Notes))
		r.Restart = agent.RanBefore(b.states, s.Agent, delivery.Changed)
	}
	switch {
	case p != nil && p.OffByProject:
		r.Reason = "this project turns it off"
	case p != nil && p.Disabled:
		r.Reason = "the plugin is off"
	case !plugin.For(s.Agent):
		r.Reason = "the plugin is limited to " + words.List(p.Agents, "and")
	case share.Empty():
		r.State = activity.Skipped
		r.Reason = "nothing in it is for " + s.Agent.Title()
	case !s.Connected:
		r.Reason = "not connected"
	case p == nil:
		r.State = activity.Ready
	case s.TurnedOff(p.Name):
		r.Reason = "turned off in " + s.Agent.Title() + " itself"
	case delivery.Problem.Exists():
		r.State = activity.Failed
		r.Error = delivery.Problem.Cause
		r.Fix = delivery.Problem.Fix
	case s.Displaced(p.Name) != nil:
		problem := fault.Of(s.Displaced(p.Name))
		r.State = activity.Failed
		r.Error = problem.Cause
		r.Fix = problem.Fix
		r.Displaced = true
	case s.Untrusted() != nil:
		r.State = activity.Queued
		r.Reason = s.Untrusted().Error()
	case delivery.Version != p.Current.Folder || !delivery.Active(): // as after a crash between a change and its sync
		r.State = activity.Queued
		r.Reason = "waiting for the next sync"
	default:
		r.State = activity.Ready
	}
	return r
}
