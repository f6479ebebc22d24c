package agent

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/plugins/activity"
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

	// These name the skills, and after a slash the commands, that the model hears less of than their authors wrote.
	LeftOut   []string `json:"leftOut,omitempty"`
	NameOnly  []string `json:"nameOnly,omitempty"`
	Shortened []string `json:"shortened,omitempty"`
}

// Crowded names the skills and commands that the agent's budget has no room for.
func (c Cost) Crowded() []string { return slices.Concat(c.LeftOut, c.NameOnly) }

// ToolSizes returns the size of what a plugin's server last listed, if it ever did.
type ToolSizes func(plugin, server string) (activity.ToolSize, bool)

// Costs returns, by name, what each plugin costs in a session that has all of these which are on.
// They share the agent's budget with each other, and with the user's own skills.
// It is nil if the agent's way of listing things is unknown.
func (o Overview) Costs(s Status, plugins []Plugin, sizes ToolSizes) map[string]*Cost {
	profile := s.Agent.profile()
	if profile.listing.skill == nil {
		return nil
	}
	first := request{profile: profile, in: s.Home, costs: map[string]*Cost{}}
	for _, own := range o.Skills().All {
		if own.Err == nil && slices.Contains(own.Agents, s.Agent) {
			first.add(profile.listing.skill(origin{}, own.Skill), "", own.Name, false)
		}
	}
	views := profile.route.viewsDir(site{home: s.Home, set: userSet, store: o.store})
	for _, p := range plugins {
		first.costs[p.Name] = &Cost{}
		// A project turns the user's namesake off, so each plugin's switch is read in its own set.
		if !p.Off && p.For(s.Agent) && !s.In(p.project).TurnedOff(p.Name) {
			first.addPlugin(p, p.Share(s.Agent, o.Skills()), s.viewRoot(views, p), sizes)
		}
	}
	first.spendBudget()
	first.addTools()
	for _, c := range first.costs {
		c.toTokens()
	}
	return first.costs
}

// viewRoot returns where p's view is or, if it has none yet, a path as long as that will be.
func (s Status) viewRoot(views string, p Plugin) string {
	d := s.known.Views[p.Name]
	if d.Folder == "" {
		d.Folder = p.Name + "-00000000"
		d.Leaf = s.Agent.profile().route.leaf(&view.Spec{Dialect: &s.Agent.profile().Dialect, Package: p.Package.For(s.Agent.Format())})
	}
	return filepath.Join(views, d.Folder, d.Leaf)
}

// A request gathers what an agent tells its model at the start of a session. Its costs are in bytes until the end.
type request struct {
	*profile
	in      Home
	costs   map[string]*Cost
	entries []entry
	servers []listedServer
}

type listedServer struct {
	plugin, name string
	size         activity.ToolSize
}

func (r *request) add(e entry, plugin, label string, command bool) {
	if e.full == "" {
		return
	}
	e.plugin = plugin
	e.label = label
	e.command = command
	r.entries = append(r.entries, e)
}

func (r *request) addPlugin(p Plugin, share Share, root string, sizes ToolSizes) {
	cost := r.costs[p.Name]
	contents := p.Package.For(r.Format)
	commands := r.Prompts(contents, share.Parts, manifest.PartCommands)
	from := origin{plugin: p.Name, home: r.in.Dir, root: root, alone: len(share.Skills)+len(commands) == 1}
	if r.twoNames && !p.Renamed {
		from.plugin = cmp.Or(contents.OwnName(r.Format), p.Name)
	}
	for _, skill := range share.Skills {
		r.add(r.listing.skill(from, skill), p.Name, skill.Name, false)
	}
	if r.listing.command != nil {
		for _, command := range commands {
			r.add(r.listing.command(from, command), p.Name, "/"+command.File, true)
		}
	}
	if r.listing.subagent != nil {
		for _, subagent := range r.Prompts(contents, share.Parts, manifest.PartAgents) {
			cost.Subagents += len(r.listing.subagent(from, subagent))
		}
	}
	for _, server := range share.Servers {
		if size, known := sizes(p.Name, server.Name); known {
			r.servers = append(r.servers, listedServer{p.Name, server.Name, size})
		} else {
			cost.UnknownServers = append(cost.UnknownServers, server.Name)
		}
	}
}

func (r *request) spendBudget() {
	entries := r.entries
	if r.listing.arrange != nil {
		entries = r.listing.arrange(r.in, entries)
	}
	shared := map[string]bool{}
	fitting := r.listing.budget.fit(entries)
	r.listing.budget.dropBriefs(entries, fitting)
	for i, fits := range fitting {
		e := entries[i]
		cost := cmp.Or(r.costs[e.plugin], &Cost{})
		bytes := len(e.brief)
		switch {
		case fits && e.shortened:
			cost.Shortened = append(cost.Shortened, e.label)
			fallthrough
		case fits:
			bytes = len(e.full)
		case e.brief == "":
			cost.LeftOut = append(cost.LeftOut, e.label)
		default:
			cost.NameOnly = append(cost.NameOnly, e.label)
		}
		if !shared[e.shared] && !e.common {
			shared[e.shared] = true
			bytes += len(e.shared)
		}
		if e.command {
			cost.Commands += bytes
		} else {
			cost.Skills += bytes
		}
	}
}

func (r *request) addTools() {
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
