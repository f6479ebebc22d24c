package report

import (
	"maps"
	"slices"
	"sync"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/agent/cost"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Cost is what a plugin adds to each session of one agent, or would add once it is installed.
type Cost struct {
	Agent string `json:"agent"`
	cost.Cost
	// Total is the tokens of all plugins together in that agent.
	Total int `json:"total"`
	// Displaces names, as plugin:skill, what the agent's budget has room for now and would lose.
	// Of several plugins that come together, the first has it.
	Displaces []string `json:"displaces,omitempty"`
}

// Member is a plugin that a session has, or is to have.
type Member struct {
	Record   *store.Plugin
	Contents *manifest.Plugin
}

// Expect makes b's reports tell the costs as they will be once these plugins have come, or have replaced their namesakes.
// A plugin's cost depends on the others, since they share each agent's budget.
func (b *Builder) Expect(coming ...Member) {
	b.costs = sync.OnceValue(func() map[string][]Cost { return b.findCosts(coming) })
}

func (b *Builder) addCosts(report *Report) { report.Costs = orEmpty(b.costs()[report.Name]) }

func (b *Builder) findCosts(coming []Member) map[string][]Cost {
	installed, _ := b.store.Plugins() // whoever asks for a report has read them, and met any fault
	now := map[string]Member{}
	for i, declared := range b.contents.OfAll(installed) {
		now[installed[i].Name] = Member{installed[i], declared}
	}
	next := maps.Clone(now)
	for _, m := range coming {
		next[m.Record.Name] = m
	}
	costsBefore := sync.OnceValue(func() estimate { return b.costsOf(now) })
	costsAfter := b.costsOf(next)
	inUse := b.agents.InUse()
	// Until one is connected, the agents with marketplaces of their own stand for all.
	statuses := slices.DeleteFunc(slices.Clone(b.agents.Statuses), func(status agent.Status) bool {
		return !slices.Contains(inUse, status.Agent) || !status.Connected && status.Agent.Converted()
	})
	type change struct {
		after     map[string]*cost.Cost
		displaced []string
	}
	changes := parallel.Map(statuses, func(status agent.Status) change {
		c := change{after: costsAfter(status)}
		if len(coming) > 0 && isCrowded(c.after) {
			c.displaced = displaced(costsBefore()(status), c.after, coming)
		}
		return c
	})
	found := map[string][]Cost{}
	for i, status := range statuses {
		after := changes[i].after
		total := 0
		for _, c := range after {
			total += c.Tokens
		}
		for name, c := range after {
			found[name] = append(found[name], Cost{Agent: string(status.Agent), Cost: *c, Total: total})
		}
		if len(coming) > 0 && after != nil {
			first := found[coming[0].Record.Name]
			first[len(first)-1].Displaces = changes[i].displaced
		}
	}
	return found
}

// An estimate returns the costs of one set of plugins in any agent, by name.
type estimate func(agent.Status) map[string]*cost.Cost

func (b *Builder) costsOf(members map[string]Member) estimate {
	var plugins []agent.Plugin
	for _, name := range slices.Sorted(maps.Keys(members)) {
		plugins = append(plugins, agent.Chosen(members[name].Contents, members[name].Record))
	}
	type answer struct {
		size  activity.ToolSize
		known bool
	}
	var mu sync.Mutex
	read := map[activity.Ref]answer{}
	sizes := func(plugin, server string) (activity.ToolSize, bool) {
		ref := contents.ServerRef(members[plugin].Record, server)
		mu.Lock()
		defer mu.Unlock()
		a, done := read[ref]
		if !done {
			a.size, a.known = b.board.ToolSize(ref)
			read[ref] = a
		}
		return a.size, a.known
	}
	return func(status agent.Status) map[string]*cost.Cost {
		return cost.Estimate(status, b.agents.Skills(), plugins, sizes)
	}
}

func isCrowded(costs map[string]*cost.Cost) bool {
	for _, c := range costs {
		if len(c.Crowded()) > 0 {
			return true
		}
	}
	return false
}

func displaced(before, after map[string]*cost.Cost, coming []Member) []string {
	for _, m := range coming {
		delete(before, m.Record.Name)
	}
	var refs []string
	for _, name := range slices.Sorted(maps.Keys(before)) {
		crowded := before[name].Crowded()
		for _, skill := range after[name].Crowded() {
			if !slices.Contains(crowded, skill) {
				refs = append(refs, name+":"+skill)
			}
		}
	}
	return refs
}

// Losses say what the agent's model will not hear of the plugin's skills, or of others' because of it.
// Each list of names is written by list.
func (c Cost) Losses(list func([]string) string) []string {
	title := agent.Name(c.Agent).Title()
	var losses []string
	add := func(names []string, text string) {
		if len(names) > 0 {
			losses = append(losses, text+": "+list(names))
		}
	}
	add(c.LeftOut, title+"'s list of skills is full, so it leaves out")
	add(c.NameOnly, title+"'s list of skills is full, so it gives no description for")
	add(c.Shortened, title+" cuts the description of")
	add(c.Displaces, title+"'s list of skills will lose the description or the place of")
	return losses
}
