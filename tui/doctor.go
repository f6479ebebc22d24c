package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/doctor"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
)

type doctorFlow struct {
	*ui
	service *doctor.Service
	home    string
}

func (f doctorFlow) action() keys.Action {
	return keys.Doctor.Runs(func() tea.Cmd { return f.doctor(false) })
}

// doctor checks the store and shows what it finds. With fix it may use the network.
func (f doctorFlow) doctor(fix bool) tea.Cmd {
	j := &shell.Job{Verb: "checking the store"}
	j.Do = func(ctx context.Context) (shell.FollowUp, error) {
		findings, err := f.service.Run(ctx, fix)
		if err != nil {
			return nil, err
		}
		if len(findings) == 0 {
			return f.Saying("No problem found in " + f.home + "."), nil
		}
		return f.OfferPage("What the doctor found", j, func() {
			var page *shell.TextPage
			page = f.OpenText("Doctor", "", func(width int) []string { return f.presenter(width).Findings(findings) },
				keys.Retry.As("repair", "check again, and fetch what is damaged").Runs(func() tea.Cmd {
					f.Close(page)
					return f.doctor(true)
				}))
		}), nil
	}
	return f.Start(j)
}
