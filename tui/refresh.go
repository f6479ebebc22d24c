package tui

import (
	"context"
	"errors"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
)

type refreshFlow struct {
	*ui
	catalog *catalog.Service
	sets    sets
	loader  *loader
}

func (f refreshFlow) action() keys.Action {
	return keys.Refresh.Runs(f.refreshAll).Quiet().
		Unless(f.store.empty(), "There is nothing to refresh yet; add a marketplace first.").
		Unless(f.Jobs.Doing("refreshing"), "A refresh is running; ctrl+c cancels it.")
}

// refreshAll refreshes the marketplaces, looks for updates, and loads every plugin that is on.
func (f refreshFlow) refreshAll() tea.Cmd {
	store := f.store
	var rows []shell.Row
	var unused []string // looking for updates refreshes the others
	for _, market := range store.marketplaces {
		if !market.Enabled {
			continue
		}
		rows = append(rows, shell.Row{Kind: marketplaceRow, Name: market.Name})
		if !slices.ContainsFunc(store.installed, func(r plugins.Report) bool { return r.Marketplace == market.Name }) {
			unused = append(unused, market.Name)
		}
	}
	all := make([]*plugins.Report, len(store.installed))
	for i := range all {
		all[i] = &store.installed[i]
	}
	return tea.Batch(f.loader.load(all), f.Start(&shell.Job{Verb: "refreshing", Rows: rows, Do: func(ctx context.Context) (shell.FollowUp, error) {
		var refreshErr error
		if len(unused) > 0 {
			_, refreshErr = f.catalog.Refresh(ctx, unused...)
		}
		checked := []*install.Service{f.sets.own}
		if set, err := f.sets.pick(true); err == nil && store.project.Accepted {
			checked = append(checked, set)
		}
		found := 0
		for _, set := range checked {
			plan, err := set.CheckUpdates(ctx)
			if err != nil {
				return nil, err
			}
			plan.Close()
			found += len(plan.Changes)
			refreshErr = errors.Join(refreshErr, plan.Err()) // the store keeps these, each at its own row
		}
		return f.Outcome(updatesFound(found), refreshErr), nil
	}}))
}

func updatesFound(n int) string {
	if n == 0 {
		return "Refreshed; there is no update."
	}
	return "Refreshed; " + words.Count(n, "update") + " to review with " + keys.UpdateAll.Name() + "."
}
