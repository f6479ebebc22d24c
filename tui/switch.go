package tui

import (
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
)

// switchAction turns refs on or off: whole plugins, or parts of them.
func (f *installFlow) switchAction(owners, refs []string, on bool) keys.Action {
	return keys.Switch.As("turn "+onOrOff(on), "").Runs(func() tea.Cmd { return f.setEnabled(owners, refs, on) })
}

func (f *installFlow) setEnabled(owners, refs []string, on bool) tea.Cmd {
	word := onOrOff(on)
	var reload []string
	if on {
		reload = owners
	}
	rows := shell.RowsOf(pluginRow, owners...)
	f.Jobs.CancelPassive(rows)
	store := f.store
	return f.loader.changeAndLoad("turning "+word, rows, "Turned "+word+" "+nameOrCount(refs, "plugin")+".",
		forEach(refs, func(ctx context.Context, ref string) ([]fault.Notice, error) {
			owner := owners[min(slices.Index(refs, ref), len(owners)-1)]
			set, err := f.sets.pick(store.inProject(owner))
			if err != nil {
				return nil, err
			}
			return set.SetEnabled(ctx, ref, on)
		}), reload...)
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func (f *installFlow) askToRemove(names []string) {
	remove := func(purge bool) func() tea.Cmd {
		return func() tea.Cmd {
			rows := shell.RowsOf(pluginRow, names...)
			f.Jobs.CancelPassive(rows)
			store := f.store
			return f.change("removing", rows, "Removed "+nameOrCount(names, "plugin")+".",
				forEach(names, func(ctx context.Context, name string) ([]fault.Notice, error) {
					set, err := f.sets.pick(store.inProject(name))
					if err != nil {
						return nil, err
					}
					return set.Remove(ctx, name, purge)
				}))
		}
	}
	from := "this machine and every connected agent"
	if slices.ContainsFunc(names, f.store.inProject) {
		from = "this project's plugrack.lock, or your own set if it is yours"
	}
	f.Ask("Remove "+nameOrCount(names, "plugin")+"?",
		f.Prose(strings.Join(names, ", ")+" will leave "+from+".",
			"Data, secrets and tool rules stay for a later install, unless you delete them too."),
		keys.Yes.As("remove", "").Runs(remove(false)), keys.YesPurge.Runs(remove(true)), keys.No)
}
