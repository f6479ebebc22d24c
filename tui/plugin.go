package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
)

// pluginFlow gathers the keys of an installed plugin.
type pluginFlow struct {
	*ui
	loader   *loader
	installs *installFlow
	setups   *setupFlow
	agents   *agentFlow
	openLog  func(plugin string)
}

const (
	noPlugin  = "No plugin is under the cursor."
	stillBusy = " is being worked on; wait, or cancel with ctrl+c."
)

// pluginActions are the keys for installed plugins, in whichever page shows them.
func (f *pluginFlow) pluginActions(reports []*plugins.Report) []keys.Action {
	first := &plugins.Report{}
	if len(reports) > 0 {
		first = reports[0]
	}
	names := namesOf(reports)
	name := first.Name
	single := func(a keys.Action) keys.Action {
		return a.Unless(len(reports) > 1, "That takes one plugin; esc unmarks the others.")
	}
	anyOff := slices.ContainsFunc(reports, func(r *plugins.Report) bool { return !r.Enabled })
	pin := keys.Pin
	if first.Pinned {
		pin.Label = "unpin"
	}
	changes := []keys.Action{
		keys.Update.Runs(func() tea.Cmd { return f.installs.update(names...) }).QuietIf(first.Update == "").
			Unless(len(reports) == 1 && first.Pinned, name+" is pinned; P unpins it."),
		single(keys.Diff.Runs(func() tea.Cmd { return f.installs.diff(first) }).QuietIf(first.Update == "")),
		f.installs.switchAction(names, names, anyOff).Unless(first.OffByProject, "This project turns it off; "+keys.OffHere.Name()+" undoes that."),
		single(f.installs.offHereAction(first)),
		keys.Agents.Does(func() { f.agents.openAgents(names) }),
		keys.Remove.As("remove", "remove it; its data stays unless you say otherwise").Does(func() { f.installs.askToRemove(names) }),
		single(keys.Rollback.Runs(func() tea.Cmd { return f.installs.rollBack(name) })).Unless(first.Previous == nil, name+" has no earlier version here; P pins it to any ref."),
		single(pin.Runs(func() tea.Cmd { return f.installs.togglePin(first) })),
	}
	if busy := slices.IndexFunc(names, func(name string) bool { return f.Jobs.Busy(shell.Row{Kind: pluginRow, Name: name}) }); busy >= 0 {
		changes = keys.UnlessAll(true, names[busy]+stillBusy, changes...)
	}
	return keys.UnlessAll(len(reports) == 0, noPlugin, slices.Concat([]keys.Action{
		single(f.setups.setUpAction(first, worstServer(first))),
		f.reloadAction(reports),
		single(keys.Log.Does(func() { f.openLog(name) })).QuietIf(!first.State.NeedsUser()),
	}, changes, []keys.Action{
		single(f.setups.valueAction(first)),
		single(keys.Copy.As("copy", "copy what is known of it, also over SSH").Runs(func() tea.Cmd { return f.copyReport(first) })),
	})...)
}

func namesOf(reports []*plugins.Report) []string {
	names := make([]string, len(reports))
	for i, r := range reports {
		names[i] = r.Name
	}
	return names
}

// nameOrCount names a few things, or counts many.
func nameOrCount(names []string, noun string) string {
	if len(names) > 3 {
		return words.Count(len(names), noun)
	}
	return strings.Join(names, ", ")
}

func (u *ui) copyReport(r *plugins.Report) tea.Cmd {
	view := u.presenter(0)
	view.Theme = style.New(style.Options{})
	view.Keys = false
	return u.CopyText("the report on "+r.Name, strings.Join(reportLines(view, r), "\n")+"\n")
}

func (u *ui) previewOf(r *plugins.Report, width int) []string {
	view := u.presenter(width)
	view.Brief = true
	return reportLines(view, r)
}

func reportLines(view present.View, r *plugins.Report) []string {
	lines := []string{view.Bold.Render(present.Title(*r))}
	for _, line := range view.Report(*r) {
		lines = append(lines, line.Text)
	}
	return lines
}

func (f *pluginFlow) reloadAction(reports []*plugins.Report) keys.Action {
	a := keys.Retry.Runs(func() tea.Cmd { return f.loader.load(reports) })
	if slices.ContainsFunc(reports, func(r *plugins.Report) bool { return r.State == activity.Failed }) {
		a.Label = "retry"
	}
	if i := slices.IndexFunc(reports, isDisplaced); i >= 0 {
		return a.As("prefer ours", "turn off an agent's own copy").Does(func() { f.agents.askToPrefer(reports[i].Name) })
	}
	if slices.ContainsFunc(reports, func(r *plugins.Report) bool { return f.agentProblem(r) != "" }) {
		return a.As("retry", "").Runs(func() tea.Cmd { return tea.Batch(f.agents.syncAgents(), f.loader.load(reports)) })
	}
	return a.Unless(!slices.ContainsFunc(reports, func(r *plugins.Report) bool { return r.Enabled }), "It is off; space turns it on.").
		Unless(!slices.ContainsFunc(reports, startable), "It has no server to start; its skills are read where they are.")
}
