package tui

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/report"
)

// startable reports whether a plugin has a server that the user has left on.
func startable(r *plugins.Report) bool {
	return r.Installed && r.Enabled &&
		slices.ContainsFunc(r.MCPServers, func(s report.Server) bool { return s.State != activity.Off })
}

func (m *model) reloadAction(reports []*plugins.Report) action {
	a := keyRetry.runs(func() tea.Cmd { return m.load(reports) })
	if slices.ContainsFunc(reports, func(r *plugins.Report) bool { return r.State == activity.Failed }) {
		a.label = "retry"
	}
	if slices.ContainsFunc(reports, func(r *plugins.Report) bool { return agentProblem(r) != "" }) {
		return a.as("retry", "").runs(func() tea.Cmd { return tea.Batch(m.syncAgents(), m.load(reports)) })
	}
	return a.unless(!slices.ContainsFunc(reports, func(r *plugins.Report) bool { return r.Enabled }), "It is off; space turns it on.").
		unless(!slices.ContainsFunc(reports, startable), "It has no server to start; its skills are read where they are.")
}

// load starts, lists and stops the servers of those plugins that are on. Nothing else in the TUI starts one.
func (m *model) load(reports []*plugins.Report) tea.Cmd {
	names := namesOf(slices.DeleteFunc(slices.Clone(reports), func(r *plugins.Report) bool { return !startable(r) }))
	if len(names) == 0 {
		return nil
	}
	rows := rowsOf(pluginRow, names...)
	m.jobs.stopLoading(rows)
	return m.start(&job{verb: "loading", rows: rows, passive: true, do: func(ctx context.Context) (followUp, error) {
		err := m.manager.Servers.Check(ctx, names...)
		return nil, err
	}})
}

// loadNamed loads plugins as the latest snapshot has them.
func (m *model) loadNamed(names ...string) tea.Cmd {
	var reports []*plugins.Report
	for _, name := range names {
		if r := m.store.plugin(name); r != nil {
			reports = append(reports, r)
		}
	}
	return m.load(reports)
}

// look loads a plugin that the user has opened, unless something is at work on it.
func (m *model) look(r *plugins.Report) tea.Cmd {
	if m.jobs.at(row{pluginRow, r.Name}) != nil {
		return nil
	}
	return m.load([]*plugins.Report{r})
}
