package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/shell"
)

// apply carries out a plan, and then loads the plugins that are on.
func (f *installFlow) apply(plan *install.Plan, o install.ApplyOptions) tea.Cmd {
	j := &shell.Job{Verb: "switching", Once: true}
	if present.Installs(plan) {
		j.Verb = "installing"
	}
	for _, change := range plan.Changes {
		j.Rows = append(j.Rows, shell.Row{Kind: pluginRow, Name: change.Name})
		if r := change.Report; change.Action == install.ActionInstall && r.Marketplace != "" {
			j.Rows = append(j.Rows, shell.Row{Kind: entryRow, Name: r.Entry + "@" + r.Marketplace})
		}
	}
	j.Do = func(ctx context.Context) (shell.FollowUp, error) {
		outcome, err := plan.Apply(ctx, o)
		if len(outcome.Failed) > 0 {
			err = failedSkips(outcome.Failed)
		}
		return func() tea.Cmd { return f.applied(outcome) }, err
	}
	return f.Start(j)
}

func (f *installFlow) applied(outcome install.Outcome) tea.Cmd {
	var moved []string
	for _, change := range outcome.Done {
		if change.Action != install.ActionSettings {
			moved = append(moved, change.Name)
		}
	}
	if len(moved) > 0 {
		f.selectRow(moved[0])
	}
	notices := outcome.Notices
	if i := slices.IndexFunc(outcome.Done, isUpdate); i >= 0 {
		f.selectRow(outcome.Done[i].Name)
		notices = append(notices, fault.Notice{Text: "z on " + outcome.Done[i].Name + " rolls it back"})
	}
	f.tell(whatWasDone(outcome.Done), notices)
	return f.loader.loadNamed(moved...)
}

func whatWasDone(changes []*install.Change) string {
	var installs, others []string
	for _, change := range changes {
		if change.Action == install.ActionInstall {
			installs = append(installs, change.Name+" "+change.To.String())
		} else {
			others = append(others, change.Name+": "+change.Summary())
		}
	}
	if len(others) > 2 {
		others = []string{words.Count(len(others), "plugin") + " changed"}
	}
	if len(installs) > 0 {
		others = slices.Insert(others, 0, "Installed "+nameOrCount(installs, "plugin"))
	}
	return cmp.Or(strings.Join(others, "; "), "No plugin changed")
}
