package tui

import (
	"context"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
)

// askApproval shows the call that has waited longest. The dialog is bound to
// that one call: the next never takes its place under the user's finger.
func (f *policyFlow) askApproval() {
	call := f.store.approvals[0]
	answer := func(answer policy.Answer, done string) func() tea.Cmd {
		return func() tea.Cmd {
			return f.Background(func(context.Context) (shell.FollowUp, error) {
				if err := f.queue.Answer(call.ID, answer); err != nil {
					return nil, err
				}
				return f.Reloading(func() { f.Say(done) }), nil
			})
		}
	}
	server := policy.Scope{Plugin: call.Plugin, Server: call.Server}
	d := f.Ask(fmt.Sprintf("Allow this call?  1 of %d", len(f.store.approvals)),
		func(width int) []string { return f.presenter(width).Approval(call) },
		keys.Yes.As("allow once", "").Runs(answer(policy.Once, "Allowed "+call.String()+" once.")),
		keys.AlwaysTool.Runs(answer(policy.AlwaysTool, call.String()+" is allowed from now on.")),
		keys.AlwaysAll.Runs(answer(policy.AlwaysServer, "The tools of "+server.String()+" are allowed from now on.")),
		keys.Deny.Runs(answer(policy.No, "Denied "+call.String()+".")),
		keys.Back.As("later", ""))
	d.Footnote = func() string {
		return f.Theme.Warn.Render("Denied in " + style.Countdown(call.Expires.Sub(f.Now())) + " if you do not answer.")
	}
	d.Expired = func() string {
		if slices.ContainsFunc(f.store.approvals, func(waiting policy.Approval) bool { return waiting.ID == call.ID }) {
			return ""
		}
		return "That call was answered elsewhere, or its time ran out."
	}
}
