package tui

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/serve"
	"github.com/plugrack/plugrack/tui/shell"
)

// A loader starts servers to see whether they work.
type loader struct {
	*ui
	service *serve.Service
}

// startable reports whether a plugin has a server that the user has left on.
func startable(r *plugins.Report) bool {
	return r.Installed && r.Enabled &&
		slices.ContainsFunc(r.MCPServers, func(s report.Server) bool { return s.State != activity.Off })
}

// load starts, lists and stops the servers of those plugins that are on. Nothing else in the TUI starts one.
func (l *loader) load(reports []*plugins.Report) tea.Cmd {
	names := namesOf(slices.DeleteFunc(slices.Clone(reports), func(r *plugins.Report) bool { return !startable(r) }))
	if len(names) == 0 {
		return nil
	}
	rows := shell.RowsOf(pluginRow, names...)
	l.Jobs.CancelPassive(rows)
	return l.Start(&shell.Job{Verb: "loading", Rows: rows, Passive: true, Do: func(ctx context.Context) (shell.FollowUp, error) {
		err := l.service.Check(ctx, names...)
		return nil, err
	}})
}

// loadNamed loads plugins as the last reading of the store has them.
func (l *loader) loadNamed(names ...string) tea.Cmd {
	var reports []*plugins.Report
	for _, name := range names {
		if r := l.store.plugin(name); r != nil {
			reports = append(reports, r)
		}
	}
	return l.load(reports)
}

// loadOpened loads a plugin that the user has opened, unless something is at work on it.
func (l *loader) loadOpened(r *plugins.Report) tea.Cmd {
	if l.Jobs.At(shell.Row{Kind: pluginRow, Name: r.Name}) != nil {
		return nil
	}
	return l.load([]*plugins.Report{r})
}
