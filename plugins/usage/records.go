package usage

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/usage/internal/history"
)

// UnusedDays is how long a plugin must have gone without use to count as unused.
const UnusedDays = 30

// records are one reading of the log and of each connected agent's record.
type records struct {
	calls    map[string]map[string]history.Tally // by plugin, then by who called
	logStart time.Time                           // zero if the log has dropped nothing
	agents   []agentRecord
}

type agentRecord struct {
	agent.Status
	history *history.History
}

// addCall counts a call for each plugin that declares its server.
func (r *records) addCall(e activity.Event) {
	plugins := []string{e.Plugin}
	for _, ref := range e.Also {
		plugins = store.WithMember(plugins, ref.Plugin, true)
	}
	for _, plugin := range plugins {
		if r.calls[plugin] == nil {
			r.calls[plugin] = map[string]history.Tally{}
		}
		r.calls[plugin][e.Agent] = r.calls[plugin][e.Agent].Plus(history.Tally{Count: 1, Last: e.Time})
	}
}

func (r *records) plugin(known report.Report, p *store.Plugin, now time.Time) Plugin {
	row := Plugin{Name: known.Name, Enabled: known.Enabled, Costs: known.Costs, Agents: []AgentUse{}}
	cutoff := now.AddDate(0, 0, -UnusedDays)
	otherCalls := maps.Clone(r.calls[p.Name])
	var total history.Tally
	var watched bool // an agent has had it since the cutoff
	for _, a := range r.agents {
		share := known.Agents[slices.IndexFunc(known.Agents, func(share report.Agent) bool { return share.Name == string(a.Agent) })]
		tally := a.tally(p, otherCalls[share.Name])
		delete(otherCalls, share.Name)
		total = total.Plus(tally)
		if tally.Count == 0 && !gets(share, p) {
			continue
		}
		use := AgentUse{Name: share.Name}
		if err := a.gap(share, p); err != nil {
			use.Unknown = err.Error()
		}
		use.Use = useOf(tally, use.Unknown == "")
		row.Agents = append(row.Agents, use)
		watched = watched || share.State == activity.Ready && a.Since.Before(cutoff)
	}
	for _, tally := range otherCalls {
		total = total.Plus(tally)
	}
	row.Use = useOf(total, row.Complete())
	logCovers := len(known.MCPServers) == 0 || r.logStart.Before(cutoff)
	row.Unused = watched && row.Complete() && logCovers && p.OnSince().Before(cutoff) && total.Last.Before(cutoff) && !worksUnasked(known)
	return row
}

func gets(share report.Agent, p *store.Plugin) bool {
	return len(share.Skills)+len(share.Servers)+len(share.Parts) > 0 && (len(p.Agents) == 0 || slices.Contains(p.Agents, share.Name))
}

// tally joins the agent's record of a plugin to the calls that the gateway logged for that agent.
func (a agentRecord) tally(p *store.Plugin, logged history.Tally) history.Tally {
	var prompts, calls history.Tally
	for _, name := range slices.Compact([]string{p.Name, a.In(p.Project).Delivery(p.Name).Name}) {
		prompts = prompts.Plus(a.history.Prompts[name])
		calls = calls.Plus(a.history.Calls[name])
	}
	// Both may tell of the same calls, and either may lack some.
	both := calls.Plus(logged)
	both.Count = max(calls.Count, logged.Count)
	return prompts.Plus(both)
}

// gap says why the agent may have used the plugin more than is known.
func (a agentRecord) gap(share report.Agent, p *store.Plugin) error {
	direct := slices.ContainsFunc(share.Servers, func(server string) bool { return slices.Contains(p.DirectServers, server) })
	switch {
	case direct && !a.history.TellsCalls:
		return fmt.Errorf("%s does not record whose direct server it calls", a.Agent.Title())
	case a.history.SkillsOnly && len(share.Parts) > 0:
		return fmt.Errorf("%s records the use of a plugin's skills, and not of its other parts", a.Agent.Title())
	case direct || len(share.Skills)+len(share.Parts) > 0:
		return a.history.Gap(p.OnSince())
	}
	return nil // all that it has passes the gateway
}

func useOf(tally history.Tally, complete bool) Use {
	if tally.Count == 0 && !complete {
		return Use{}
	}
	return Use{Uses: &tally.Count, LastUsed: tally.Last}
}

// worksUnasked reports whether a plugin can be at work though nothing of it is called, as by a hook or a language server.
func worksUnasked(r report.Report) bool {
	return slices.ContainsFunc(r.OtherParts, func(part report.Part) bool {
		return part.Kind != manifest.PartCommands && part.Kind != manifest.PartAgents
	})
}
