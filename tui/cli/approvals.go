package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/tui/style"
)

func (a *app) approvals() *cobra.Command {
	cmd := group("approvals", "List the tool calls that wait for you, and answer them", a.approvalsAllow(), &cobra.Command{
		Use: "deny ID", Short: "Refuse a call that waits",
		Args: takes(1, 1), ValidArgsFunction: a.completes(approvalIDs),
		RunE: a.run(func(_ context.Context, args []string) error {
			return a.conclude(nil, a.manager.Approvals.Answer(args[0], policy.No), "%s denied", args[0])
		}),
	})
	cmd.RunE = a.run(func(context.Context, []string) error {
		waiting, err := a.manager.Approvals.List()
		return showList(a, waiting, err, a.printApprovals)
	})
	return cmd
}

func (a *app) approvalsAllow() *cobra.Command {
	var always string
	cmd := &cobra.Command{
		Use: "allow ID", Short: "Let a call that waits run",
		Args: takes(1, 1), ValidArgsFunction: a.completes(approvalIDs),
		RunE: a.run(func(_ context.Context, args []string) error {
			answer := map[string]policy.Answer{"": policy.Once, "tool": policy.AlwaysTool, "server": policy.AlwaysServer}[always]
			return a.conclude(nil, a.manager.Approvals.Answer(args[0], answer), "%s allowed", args[0])
		}),
	}
	enumFlag(cmd, &always, "always", "also allow later calls of the same", "tool", "server")
	return cmd
}

func approvalIDs(m *plugins.Manager, _ []string, _ string) []string {
	waiting, _ := m.Approvals.List()
	return each(waiting, func(call policy.Approval) string { return call.ID })
}

func (a *app) printApprovals(waiting []policy.Approval) {
	if len(waiting) == 0 {
		a.hint("No call is waiting.")
		return
	}
	t := a.out.table("ID", "TOOL", "AGENT", "LEFT", "ASKS BY")
	for _, call := range waiting {
		t.add(plain(call.ID), plain(call.String()), plain(call.Agent), plain(style.Countdown(call.Expires.Sub(a.out.Now))), plain(string(call.Basis)))
		t.note(escapeUnseen(string(call.Arguments)))
	}
	t.print()
	a.hint("Answer with: plugrack approvals allow|deny ID")
}
