package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/widget"
)

func (f *installFlow) togglePin(r *plugins.Report) tea.Cmd {
	name := r.Name
	rows := shell.RowsOf(pluginRow, name)
	inProject := r.Project != ""
	if r.Pinned {
		return f.change("unpinning", rows, name+" follows its source again.", f.changeIn(inProject, func(ctx context.Context, set *install.Service) ([]fault.Notice, error) {
			return nil, set.Unpin(ctx, name)
		}))
	}
	text := f.Prose("Updates leave a pinned plugin alone. With no ref, it stays at " + r.Revision().String() + ".")
	fields := []widget.Field{{Label: "Ref", Hint: "optional: a branch, tag or commit", Optional: true}}
	f.AskFor("Pin "+name, "pin", text, fields, func(values []string) tea.Cmd {
		if ref := values[0]; ref != "" {
			return f.planIn(inProject, "fetching", rows, func(ctx context.Context, set *install.Service) (*install.Plan, error) {
				return set.PlanPin(ctx, name, ref)
			})
		}
		return f.change("pinning", rows, name+" is pinned.", f.changeIn(inProject, func(ctx context.Context, set *install.Service) ([]fault.Notice, error) {
			plan, err := set.PlanPin(ctx, name, "")
			if err != nil {
				return nil, err
			}
			outcome, err := plan.Apply(ctx, install.ApplyOptions{})
			return outcome.Notices, err
		}))
	})
	return nil
}
