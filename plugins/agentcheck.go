package plugins

import (
	"context"
	"strings"

	"github.com/plugrack/plugrack/plugins/agent"
)

// checkAgents is Doctor's look at the agents. A sync mends what can be mended.
func (m *Manager) checkAgents(ctx context.Context) []Finding {
	earlier := map[agent.Name]string{}
	for _, s := range m.agentStatuses() {
		earlier[s.Agent] = s.Fault()
	}
	outcomes, err := m.hub.Sync(ctx)
	if err != nil {
		return []Finding{{Subject: "agents", Problem: err.Error(), Cure: "run plugrack doctor again"}}
	}
	_, _ = m.concludeSync(outcomes...) // for the log; the findings tell the user

	var findings []Finding
	for _, o := range outcomes {
		name, status := string(o.Agent), m.hub.Status(o.Agent)
		add := func(problem, cure string, fixed bool) {
			findings = append(findings, Finding{Subject: name, Problem: problem, Cure: cure, Fixed: fixed})
		}
		switch {
		case o.Err != nil:
			add(strings.ReplaceAll(o.Err.Error(), "\n", "; "), "mend that, then run plugrack doctor again", false)
		case earlier[o.Agent] != "":
			add(earlier[o.Agent], "synced again; restart it if it is running", true)
		case len(o.Changed) > 0:
			add("it was behind on "+someOf(o.Changed), "synced; restart it if it is running", true)
		case status.Connected && o.Agent.Command() == "":
			add("it is connected, but not on the PATH", "install it, or run plugrack agent disconnect "+name, false)
		}
		for _, id := range status.Duplicates() {
			add("it also has its own copy of "+id, "remove that with "+name+" itself, or keep plugrack's from it", false)
		}
	}
	return findings
}
