package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
)

func (f *installFlow) update(names ...string) tea.Cmd {
	return f.inEachSet(names, func(inProject bool, names []string) tea.Cmd { return f.checkUpdates(inProject, names, names) })
}

func (f *installFlow) checkUpdates(inProject bool, rows, named []string) tea.Cmd {
	return f.planIn(inProject, "checking", shell.RowsOf(pluginRow, rows...), func(ctx context.Context, set *install.Service) (*install.Plan, error) {
		return set.CheckUpdates(ctx, named...)
	})
}

func (f *installFlow) updateAllAction() keys.Action {
	return keys.UpdateAll.Runs(func() tea.Cmd {
		var names []string
		for _, r := range f.store.installed {
			names = append(names, r.Name)
		}
		// No plugin is named, so none follows an entry that moved to another repository.
		return f.inEachSet(names, func(inProject bool, rows []string) tea.Cmd { return f.checkUpdates(inProject, rows, nil) })
	}).Unless(len(f.store.installed) == 0, "No plugin is installed.").
		Unless(f.Jobs.Doing("checking"), "A check is running; ctrl+c cancels it.")
}

func (f *installFlow) rollBack(name string) tea.Cmd {
	return f.planIn(f.store.inProject(name), "comparing", shell.RowsOf(pluginRow, name), func(ctx context.Context, set *install.Service) (*install.Plan, error) {
		return set.PlanRollback(ctx, name)
	})
}

func (f *installFlow) diff(r *plugins.Report) tea.Cmd {
	j := &shell.Job{Verb: "comparing", Rows: shell.RowsOf(pluginRow, r.Name)}
	j.Do = func(ctx context.Context) (shell.FollowUp, error) {
		set, err := f.sets.pick(r.Project != "")
		if err != nil {
			return nil, err
		}
		diff, err := set.Diff(ctx, r.Name)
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
