package tui

import (
	"context"
	"errors"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

func (m *model) update(names ...string) tea.Cmd {
	return m.start(m.planning("checking", rowsOf(pluginRow, names...), func(ctx context.Context) (*install.Plan, error) {
		return m.manager.Install.CheckUpdates(ctx, names...)
	}))
}

func (m *model) updateAllAction() action {
	return keyUpdateAll.runs(func() tea.Cmd {
		var rows []row
		for _, r := range m.store.installed {
			rows = append(rows, row{pluginRow, r.Name})
		}
		// No plugin is named, so none follows an entry that moved to another repository.
		return m.start(m.planning("checking", rows, func(ctx context.Context) (*install.Plan, error) { return m.manager.Install.CheckUpdates(ctx) }))
	}).unless(len(m.store.installed) == 0, "No plugin is installed.").
		unless(m.jobs.doing("checking"), "A check is running; ctrl+c cancels it.")
}

func (m *model) diff(name string) tea.Cmd {
	j := &job{verb: "comparing", rows: rowsOf(pluginRow, name)}
	j.do = func(ctx context.Context) (followUp, error) {
		diff, err := m.manager.Install.Diff(ctx, name)
		switch {
		case err != nil:
			return nil, err
		case diff == "":
			return m.says(name + " is up to date."), nil
		}
		title := "What an update changes in " + name
		return m.offerPage(title, j.askedAt, func() {
			var page *textPage
			page = m.openDiff(title, diff, keyUpdate.runs(func() tea.Cmd {
				m.close(page)
				return m.update(name)
			}))
		}), nil
	}
	return m.start(j)
}

func (m *model) rollBack(name string) tea.Cmd {
	return m.start(m.planning("comparing", rowsOf(pluginRow, name), func(ctx context.Context) (*install.Plan, error) {
		return m.manager.Install.PlanRollback(ctx, name)
	}))
}

func (m *model) togglePin(r *plugins.Report) tea.Cmd {
	name := r.Name
	if r.Pinned {
		return m.change("unpinning", rowsOf(pluginRow, name), name+" follows its source again.", func(ctx context.Context) ([]fault.Notice, error) {
			return nil, m.manager.Install.Unpin(ctx, name)
		})
	}
	text := m.prose("Updates leave a pinned plugin alone. With no ref, it stays at " + r.Revision().String() + ".")
	fields := []widget.Field{{Label: "Ref", Hint: "optional: a branch, tag or commit", Optional: true}}
	m.askFor("Pin "+name, "pin", text, fields, func(values []string) tea.Cmd {
		if ref := values[0]; ref != "" {
			return m.start(m.planning("fetching", rowsOf(pluginRow, name), func(ctx context.Context) (*install.Plan, error) {
				return m.manager.Install.PlanPin(ctx, name, ref)
			}))
		}
		return m.change("pinning", rowsOf(pluginRow, name), name+" is pinned.", func(ctx context.Context) ([]fault.Notice, error) {
			plan, err := m.manager.Install.PlanPin(ctx, name, "")
			if err != nil {
				return nil, err
			}
			outcome, err := m.manager.Install.Apply(ctx, plan, install.ApplyOptions{})
			return outcome.Notices, err
		})
	})
	return nil
}

// refreshAll refreshes the marketplaces, looks for updates, and loads every plugin that is on.
func (m *model) refreshAll() tea.Cmd {
	store := m.store
	var rows []row
	var unused []string // looking for updates refreshes the others
	for _, market := range store.marketplaces {
		if !market.Enabled {
			continue
		}
		rows = append(rows, row{marketplaceRow, market.Name})
		if !slices.ContainsFunc(store.installed, func(r plugins.Report) bool { return r.Marketplace == market.Name && !r.Pinned }) {
			unused = append(unused, market.Name)
		}
	}
	all := make([]*plugins.Report, len(store.installed))
	for i := range all {
		all[i] = &store.installed[i]
	}
	return tea.Batch(m.load(all), m.start(&job{verb: "refreshing", rows: rows, do: func(ctx context.Context) (followUp, error) {
		var refreshErr error
		if len(unused) > 0 {
			_, refreshErr = m.manager.Catalog.Refresh(ctx, unused...)
		}
		plan, err := m.manager.Install.CheckUpdates(ctx)
		if err != nil {
			return nil, err
		}
		plan.Close()
		// The store keeps these failures, each at its own row.
		return m.outcome(updatesFound(len(plan.Changes)), errors.Join(refreshErr, plan.Err())), nil
	}}))
}

func updatesFound(n int) string {
	if n == 0 {
		return "Refreshed; there is no update."
	}
	return "Refreshed; " + style.Count(n, "update") + " to review with U."
}
