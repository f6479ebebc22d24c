// Package cost estimates what plugins add to the first request of an agent's session.
//
// Each agent's way of listing things is in a file of its name, and in the table [listings].
package cost

import (
	"cmp"
	"slices"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Cost is what a plugin adds to the first request of each session in one agent, in [manifest.Tokens].
type Cost struct {
	Tokens    int `json:"tokens"` // the sum of the next four
	Skills    int `json:"skills"`
	Commands  int `json:"commands"`
	Subagents int `json:"subagents"`
	Tools     int `json:"tools"`
	// UnknownServers have never listed their tools, which are therefore not counted.
	UnknownServers []string `json:"unknownServers,omitempty"`

	// These name the skills, and after a slash the commands, that are not listed in full.
	LeftOut   []string `json:"leftOut,omitempty"`
	NameOnly  []string `json:"nameOnly,omitempty"`
	Shortened []string `json:"shortened,omitempty"`
}

// Crowded names the skills and commands that the agent's budget has no room for.
func (c Cost) Crowded() []string { return slices.Concat(c.LeftOut, c.NameOnly) }

// ToolSizes returns the size of what a plugin's server last listed, if it ever did.
type ToolSizes func(plugin, server string) (activity.ToolSize, bool)

// Estimate returns, by name, what each plugin costs in a session that has all of these which are on.
// They share the agent's budget with each other, and with the user's own skills.
// It is nil if the agent's way of listing things is unknown.
func Estimate(status agent.Status, own agent.OwnSkills, plugins []agent.Plugin, sizes ToolSizes) map[string]*Cost {
	known := listings[status.Agent]
	if known == nil {
		return nil
	}
	r := request{listing: known, status: status, sizes: sizes, costs: map[string]*Cost{}}
	for _, skill := range own.All {
		if skill.Err == nil && slices.Contains(skill.Agents, status.Agent) {
			r.add(known.skill(origin{}, skill.Skill), "", skill.Name)
		}
	}
	r.entries = slices.Grow(r.entries, countSkills(plugins))
	for _, p := range plugins {
		r.costs[p.Name] = &Cost{}
		if status.Runs(p) {
			r.addPlugin(p, p.Share(status.Agent, own))
		}
	}
	r.countEntries()
	r.countTools()
	for _, c := range r.costs {
		c.toTokens()
	}
	return r.costs
}

func countSkills(plugins []agent.Plugin) int {
	count := 0
	for _, p := range plugins {
		count += len(p.Package.Skills)
	}
	return count
}

// A request gathers what an agent tells its model at the start of a session. Its costs are in bytes until the end.
type request struct {
	listing *listing
	status  agent.Status
	sizes   ToolSizes
	costs   map[string]*Cost
	entries []entry
	servers []listedServer
}

type listedServer struct {
	plugin, name string
	size         activity.ToolSize
}

func (r *request) add(e entry, plugin, label string) {
	if e.name == "" {
		return
	}
	e.plugin = plugin
	e.label = label
	r.entries = append(r.entries, e)
}

func (r *request) addPlugin(p agent.Plugin, share agent.Share) {
	cost := r.costs[p.Name]
	dialect := r.status.Agent.Dialect()
	spec := &view.Spec{Dialect: dialect, Package: p.Package.For(dialect.Format), Skills: share.Skills, Parts: share.Parts}
	for _, server := range share.Servers {
		spec.Servers = append(spec.Servers, view.Server{Server: server})
		if size, known := r.sizes(p.Name, server.Name); known {
			r.servers = append(r.servers, listedServer{p.Name, server.Name, size})
		} else {
			cost.UnknownServers = append(cost.UnknownServers, server.Name)
		}
	}
	from := origin{
		plugin:   p.NameIn(r.status.Agent),
		home:     r.status.Home.Dir,
		root:     r.status.ViewRoot(p.Name, spec),
		spec:     spec,
		commands: spec.Prompts(manifest.PartCommands),
	}
	for _, skill := range slices.Concat(share.Skills, spec.NestedSkills()) {
		r.add(r.listing.skill(from, skill), p.Name, skill.Name)
	}
	if r.listing.command != nil {
		for _, command := range from.commands {
			e := r.listing.command(from, command)
			e.command = true
			r.add(e, p.Name, "/"+command.File)
		}
	}
	if r.listing.subagent != nil {
		for _, subagent := range spec.Prompts(manifest.PartAgents) {
			cost.Subagents += len(r.listing.subagent(from, subagent))
		}
	}
}

// countEntries charges each plugin for what is sent of its skills and commands.
func (r *request) countEntries() {
	entries := r.entries
	if r.listing.fit != nil {
		entries = r.listing.fit(r.status.Home.Dir, entries)
	}
	for _, e := range entries {
		cost := cmp.Or(r.costs[e.plugin], &Cost{})
		bytes := e.overhead
		switch e.form {
		case inFull:
			bytes += len(e.full)
			if e.shortened {
				cost.Shortened = append(cost.Shortened, e.label)
			}
		case nameOnly:
			bytes += len(e.brief)
			cost.NameOnly = append(cost.NameOnly, e.label)
		case leftOut:
			cost.LeftOut = append(cost.LeftOut, e.label)
		}
		if e.command {
			cost.Commands += bytes
		} else {
			cost.Skills += bytes
		}
	}
}

func (r *request) countTools() {
	allTools := 0
	for _, server := range r.servers {
		allTools += server.size.Count
	}
	for _, server := range r.servers {
		r.costs[server.plugin].Tools += r.listing.server(server.plugin, server.name, server.size, allTools)
	}
}

// toTokens rounds the running sum, so that the parts add up to the whole.
func (c *Cost) toTokens() {
	bytes := 0
	for _, part := range []*int{&c.Skills, &c.Commands, &c.Subagents, &c.Tools} {
		bytes += *part
		*part = manifest.Tokens(bytes) - c.Tokens
		c.Tokens += *part
	}
}
