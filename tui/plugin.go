package tui

import (
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/style"
)

const (
	noPlugin  = "No plugin is under the cursor."
	stillBusy = " is being worked on; wait, or cancel with ctrl+c."
)

// pluginActions are the keys for installed plugins, in whichever view shows them.
func (m *model) pluginActions(reports []*plugins.Report) []action {
	first := &plugins.Report{}
	if len(reports) > 0 {
		first = reports[0]
	}
	names, name := namesOf(reports), first.Name
	single := func(a action) action {
		return a.unless(len(reports) > 1, "That takes one plugin; esc unmarks the others.")
	}
	anyOff := slices.ContainsFunc(reports, func(r *plugins.Report) bool { return !r.Enabled })
	pin := keyPin
	if first.Pinned {
		pin.label = "unpin"
	}
	changes := []action{
		keyUpdate.runs(func() tea.Cmd { return m.update(names...) }).quietIf(first.Update == "").
			unless(len(reports) == 1 && first.Pinned, name+" is pinned; P unpins it."),
		single(keyDiff.runs(func() tea.Cmd { return m.diff(name) }).quietIf(first.Update == "")),
		m.switchAction(names, names, anyOff),
		keyAgents.does(func() { m.openAgents(names) }),
		keyRemove.as("remove", "remove it; its data stays unless you say otherwise").does(func() { m.askToRemove(names) }),
		single(keyRollback.runs(func() tea.Cmd { return m.rollBack(name) })).unless(first.Previous == nil, name+" has no earlier version here; P pins it to any ref."),
		single(pin.runs(func() tea.Cmd { return m.togglePin(first) })),
	}
	if busy := slices.IndexFunc(names, func(name string) bool { return m.jobs.busy(row{pluginRow, name}) }); busy >= 0 {
		unlessAll(true, names[busy]+stillBusy, changes...)
	}
	return unlessAll(len(reports) == 0, noPlugin, slices.Concat([]action{
		single(m.setUpAction(first, neediest(first))),
		m.reloadAction(reports),
		single(keyLog.does(func() { m.open(newLogView(m, name)) })).quietIf(!first.State.NeedsUser()),
	}, changes, []action{
		single(m.valueAction(first)),
		single(keyCopy.as("copy", "copy what is known of it, also over SSH").runs(func() tea.Cmd { return m.copyReport(first) })),
	})...)
}

func namesOf(reports []*plugins.Report) []string {
	names := make([]string, len(reports))
	for i, r := range reports {
		names[i] = r.Name
	}
	return names
}

// listed names a few things, or counts many.
func listed(names []string, noun string) string {
	if len(names) > 3 {
		return style.Count(len(names), noun)
	}
	return strings.Join(names, ", ")
}

// switchAction turns refs on or off: whole plugins, or parts of them.
func (m *model) switchAction(owners, refs []string, on bool) action {
	word := onOrOff(on)
	var reload []string
	if on {
		reload = owners
	}
	return keySwitch.as("turn "+word, "").runs(func() tea.Cmd {
		rows := rowsOf(pluginRow, owners...)
		m.jobs.stopLoading(rows)
		return m.change("turning "+word, rows, "Turned "+word+" "+listed(refs, "plugin")+".",
			forEach(refs, func(ctx context.Context, ref string) ([]fault.Notice, error) {
				return m.manager.Install.SetEnabled(ctx, ref, on)
			}), reload...)
	})
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func (m *model) askToRemove(names []string) {
	remove := func(purge bool) func() tea.Cmd {
		return func() tea.Cmd {
			rows := rowsOf(pluginRow, names...)
			m.jobs.stopLoading(rows)
			return m.change("removing", rows, "Removed "+listed(names, "plugin")+".",
				forEach(names, func(ctx context.Context, name string) ([]fault.Notice, error) {
					return m.manager.Install.Remove(ctx, name, purge)
				}))
		}
	}
	m.ask("Remove "+listed(names, "plugin")+"?",
		m.prose(strings.Join(names, ", ")+" will leave this machine and every connected agent.",
			"Data, secrets and tool rules stay for a later install, unless you delete them too."),
		keyYes.as("remove", "").runs(remove(false)), keyYesPurge.runs(remove(true)), keyNo)
}

func (m *model) copyReport(r *plugins.Report) tea.Cmd {
	view := m.presenter(0)
	view.Theme, view.Keys = style.New(style.Options{}), false
	return m.copyText("the report on "+r.Name, strings.Join(reportLines(view, r), "\n")+"\n")
}

func (m *model) previewOf(r *plugins.Report, width int) []string {
	view := m.presenter(width)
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
