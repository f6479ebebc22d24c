package tui

import (
	"context"
	"os"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/tui/widget"
)

// doctor checks the store and shows what it finds. With fix it may use the network.
func (m *model) doctor(fix bool) tea.Cmd {
	j := &job{verb: "checking the store"}
	j.do = func(ctx context.Context) (followUp, error) {
		findings, err := m.manager.Doctor.Run(ctx, fix)
		if err != nil {
			return nil, err
		}
		if len(findings) == 0 {
			return m.says("No problem found in " + m.manager.Home() + "."), nil
		}
		return m.offerPage("What the doctor found", j.askedAt, func() {
			var page *textPage
			page = m.openText("Doctor", "", func(width int) []string { return m.presenter(width).Findings(findings) },
				keyRetry.as("mend", "check again, and fetch what is damaged").runs(func() tea.Cmd {
					m.close(page)
					return m.doctor(true)
				}))
		}), nil
	}
	return m.start(j)
}

func (m *model) openLock() tea.Cmd {
	return m.promptly(func(context.Context) (followUp, error) {
		lock, err := m.manager.Install.Lock()
		return effect(func() {
			m.openFile("Lockfile", string(lock), keyInstall.as("restore", "install what a lockfile says").does(m.askForLockfile))
		}), err
	})
}

func (m *model) askForLockfile() {
	text := m.prose("Installs exactly what a lockfile says, after a review. Nothing else is touched.")
	m.askFor("Restore", "read it", text, []widget.Field{{Label: "File", Hint: "the path of a lockfile"}}, func(values []string) tea.Cmd {
		m.show(installedTab)
		return m.start(m.planning("reading the lockfile", nil, func(ctx context.Context) (*install.Plan, error) {
			file, err := os.Open(values[0])
			if err != nil {
				return nil, err
			}
			defer file.Close()
			return m.manager.Install.PlanRestore(ctx, values[0], file)
		}))
	})
}
