package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/widget"
)

func (f *installFlow) update(names ...string) tea.Cmd {
	return f.Start(f.planJob("checking", shell.RowsOf(pluginRow, names...), func(ctx context.Context) (*install.Plan, error) {
		return f.service.CheckUpdates(ctx, names...)
	}))
}

func (f *installFlow) updateAllAction() keys.Action {
	return keys.UpdateAll.Runs(func() tea.Cmd {
		var rows []shell.Row
		for _, r := range f.store.installed {
			rows = append(rows, shell.Row{Kind: pluginRow, Name: r.Name})
		}
		// No plugin is named, so none follows an entry that moved to another repository.
		return f.Start(f.planJob("checking", rows, func(ctx context.Context) (*install.Plan, error) { return f.service.CheckUpdates(ctx) }))
	}).Unless(len(f.store.installed) == 0, "No plugin is installed.").
		Unless(f.Jobs.Doing("checking"), "A check is running; ctrl+c cancels it.")
}

func (f *installFlow) diff(r *plugins.Report) tea.Cmd {
	j := &shell.Job{Verb: "comparing", Rows: shell.RowsOf(pluginRow, r.Name)}
	j.Do = func(ctx context.Context) (shell.FollowUp, error) {
		diff, err := f.service.Diff(ctx, r.Name)
		switch {
		case err != nil:
			return nil, err
		case len(diff) == 0:
			return f.Saying(r.Name + " is up to date."), nil
		}
		text := newDiffText(pluginDiff{r.Name, r, diff})
		title := "What an update changes in " + r.Name
		return f.OfferPage(title, j, func() {
			page := newDiffPage(f.ui, title, text)
			page.extras = []keys.Action{keys.Update.Runs(func() tea.Cmd {
				f.Close(page)
				return f.update(r.Name)
			}).Unless(r.Pinned, r.Name+" is pinned; go back, and P unpins it.")}
			f.Open(page)
		}), nil
	}
	return f.Start(j)
}

func (f *installFlow) rollBack(name string) tea.Cmd {
	return f.Start(f.planJob("comparing", shell.RowsOf(pluginRow, name), func(ctx context.Context) (*install.Plan, error) {
		return f.service.PlanRollback(ctx, name)
	}))
}

func (f *installFlow) togglePin(r *plugins.Report) tea.Cmd {
	name := r.Name
	if r.Pinned {
		return f.change("unpinning", shell.RowsOf(pluginRow, name), name+" follows its source again.", func(ctx context.Context) ([]fault.Notice, error) {
			return nil, f.service.Unpin(ctx, name)
		})
	}
	text := f.Prose("Updates leave a pinned plugin alone. With no ref, it stays at " + r.Revision().String() + ".")
	fields := []widget.Field{{Label: "Ref", Hint: "optional: a branch, tag or commit", Optional: true}}
	f.AskFor("Pin "+name, "pin", text, fields, func(values []string) tea.Cmd {
		if ref := values[0]; ref != "" {
			return f.Start(f.planJob("fetching", shell.RowsOf(pluginRow, name), func(ctx context.Context) (*install.Plan, error) {
				return f.service.PlanPin(ctx, name, ref)
			}))
		}
		return f.change("pinning", shell.RowsOf(pluginRow, name), name+" is pinned.", func(ctx context.Context) ([]fault.Notice, error) {
			plan, err := f.service.PlanPin(ctx, name, "")
			if err != nil {
				return nil, err
			}
			outcome, err := f.service.Apply(ctx, plan, install.ApplyOptions{})
			return outcome.Notices, err
		})
	})
	return nil
}
