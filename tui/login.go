package tui

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// logIn runs OAuth with no browser on this machine: it shows the page to open,
// and takes the callback or the address that the user pastes, whichever comes first.
func (f *setupFlow) logIn(plugin, server string) tea.Cmd {
	return f.logInAccepting(policy.Scope{Plugin: plugin, Server: server}, "")
}

// logInAccepting is logIn once issuer, if there is one, is stored as trusted.
func (f *setupFlow) logInAccepting(scope policy.Scope, issuer string) tea.Cmd {
	plugin := scope.Plugin
	ref := scope.String()
	pages := make(chan string, 1)
	pasted := make(chan string, 1)
	prompt := func(ctx context.Context, page string) (string, error) {
		pages <- page
		select {
		case address := <-pasted:
			return address, nil
		case <-ctx.Done():
			return "", nil
		}
	}
	var d *shell.Dialog
	j := &shell.Job{Verb: "logging in", Rows: shell.RowsOf(pluginRow, plugin), Once: true}
	j.Do = func(ctx context.Context) (shell.FollowUp, error) {
		if issuer != "" {
			if err := f.service.AcceptIssuer(ref, issuer); err != nil {
				return nil, err
			}
		}
		err := f.service.Login(ctx, ref, prompt)
		if fix := fault.FixOf(err).Action; fix == fault.AcceptIssuer || fix == fault.GoDirect {
			return shell.Effect(func() {
				f.Withdraw(d)
				f.Offer(f.refusalDialog(scope, fault.Of(err)), j)
			}), nil
		}
		return func() tea.Cmd {
			f.Withdraw(d)
			if err != nil {
				return nil
			}
			f.Say("Logged in to " + ref + ".")
			return f.loader.loadNamed(plugin)
		}, err
	}
	ctx, run := f.StartWatched(j)
	return tea.Batch(run, f.Command(func() shell.FollowUp {
		select {
		case page := <-pages:
			return shell.Effect(func() {
				if ctx.Err() == nil {
					d = f.loginDialog(ref, page, pasted)
					d.Declined = j.Cancel
					f.Offer(d, j)
				}
			})
		case <-ctx.Done():
			return nil
		}
	}))
}

// refusalDialog says why a provider has refused the login, and has a key for each way out.
func (f *setupFlow) refusalDialog(scope policy.Scope, refusal fault.Problem) *shell.Dialog {
	var advice string
	var first keys.Action
	if refusal.Fix.Action == fault.AcceptIssuer {
		issuer := refusal.Fix.Args[1]
		advice = "Accept that issuer only if it belongs to this service. It is then trusted for this server alone."
		first = keys.Yes.As("accept the issuer", "").Runs(func() tea.Cmd { return f.logInAccepting(scope, issuer) })
	} else {
		advice = "If the provider lets you make a client of your own, store its id as " + refusal.Fix.Args[2] + "."
		first = keys.Value.As("set a value", "").Does(func() { f.askForAnyValue(scope.Plugin, advice) })
	}
	return f.NewDialog("The login cannot go on", f.Prose(refusal.Cause, advice, "Or go direct. "+whatDirectMeans),
		first, keys.Direct.As("go direct", "").Runs(func() tea.Cmd { return f.agents.setDirect(scope, true) }), keys.No)
}

func (f *setupFlow) loginDialog(ref, page string, pasted chan<- string) *shell.Dialog {
	text := func(width int) []string {
		return slices.Concat(
			f.Prose("Open this page in a browser, on any machine:")(width), []string{""},
			style.Break([]string{f.Theme.Accent.Render(style.Clean(page))}, width), []string{""},
			f.Prose("If the browser then cannot reach localhost, paste the address that it ended at.")(width))
	}
	d := f.NewForm("Log in to "+ref, "finish", text, []widget.Field{{Label: "Address", Hint: "waiting for the browser"}}, func(values []string) tea.Cmd {
		pasted <- values[0]
		return nil
	})
	d.Bare = true
	d.Extras = append(d.Extras, keys.CopyField.As("copy the link", "").Runs(func() tea.Cmd { return f.CopyText("the link", page) }))
	return d
}

func (f *setupFlow) logoutAction(r *plugins.Report, server *report.Server) keys.Action {
	ref := r.Name + "/" + server.Name
	return keys.Logout.Runs(func() tea.Cmd {
		return f.loader.changeAndLoad("logging out", shell.RowsOf(pluginRow, r.Name), "Logged out of "+ref+".", func(ctx context.Context) ([]fault.Notice, error) {
			return f.service.Logout(ctx, ref)
		}, r.Name)
	}).Quiet().Unless(server.Transport == manifest.TransportStdio, "A local program has no login.")
}
