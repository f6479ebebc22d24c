package tui

import (
	"context"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/tui/style"
)

// askApproval shows the call that has waited longest. The dialog is bound to
// that one call: the next never takes its place under the user's finger.
func (m *model) askApproval() {
	call := m.store.approvals[0]
	answer := func(answer policy.Answer, done string) func() tea.Cmd {
		return func() tea.Cmd {
			return m.background(func(context.Context) (followUp, error) {
				if err := m.manager.Policy.Answer(call.ID, answer); err != nil {
					return nil, err
				}
				show := m.reread()
				return effect(func() {
					show()
					m.say(done)
				}), nil
			})
		}
	}
	server := policy.Scope{Plugin: call.Plugin, Server: call.Server}
	d := m.ask(fmt.Sprintf("Allow this call?  1 of %d", len(m.store.approvals)),
		func(width int) []string { return m.presenter(width).Approval(call) },
		keyYes.as("allow once", "").runs(answer(policy.Once, "Allowed "+call.String()+" once.")),
		keyAlwaysTool.runs(answer(policy.AlwaysTool, call.String()+" is allowed from now on.")),
		keyAlwaysAll.runs(answer(policy.AlwaysServer, "The tools of "+server.String()+" are allowed from now on.")),
		keyDeny.runs(answer(policy.No, "Denied "+call.String()+".")),
		keyBack.as("later", ""))
	d.footnote = func() string {
		return m.theme.Warn.Render("Denied in " + style.Countdown(call.Expires.Sub(m.now())) + " if you do not answer.")
	}
	d.moot = func() bool {
		return !slices.ContainsFunc(m.store.approvals, func(waiting policy.Approval) bool { return waiting.ID == call.ID })
	}
}

// closeAnswered closes the dialog of a call that no longer waits.
func (m *model) closeAnswered() {
	if m.dialog != nil && m.dialog.moot != nil && m.dialog.moot() {
		m.dialog = nil
		m.refuse("That call was answered elsewhere, or its time ran out.")
	}
}
