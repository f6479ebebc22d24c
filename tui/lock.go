package tui

import (
	"context"
	"os"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/widget"
)

func (f *installFlow) openLock() tea.Cmd {
	return f.Blocking(func(context.Context) (shell.FollowUp, error) {
		lock, err := f.sets.own.Lock()
		return shell.Effect(func() {
			f.OpenFile("Lockfile", string(lock), keys.Install.As("restore", "install what a lockfile says").Does(f.askForLockfile))
		}), err
	})
}

func (f *installFlow) askForLockfile() {
	text := f.Prose("Installs exactly what a lockfile says, after a review. Nothing else is touched.")
	f.AskFor("Restore", "read it", text, []widget.Field{{Label: "File", Hint: "the path of a lockfile"}}, func(values []string) tea.Cmd {
		f.Show(keys.Installed)
		return f.Start(f.planJob("reading the lockfile", nil, func(ctx context.Context) (*install.Plan, error) {
			file, err := os.Open(values[0])
			if err != nil {
				return nil, err
			}
			defer file.Close()
			return f.sets.own.PlanRestore(ctx, values[0], file)
		}))
	})
}
