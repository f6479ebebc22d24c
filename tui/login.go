package tui

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// logIn runs OAuth with no browser on this machine: it shows the page to open,
// and takes the callback or the address that the user pastes, whichever comes first.
func (m *model) logIn(plugin, server string) tea.Cmd {
	ref := plugin + "/" + server
	pages, pasted := make(chan string, 1), make(chan string, 1)
	prompt := func(ctx context.Context, page string) (string, error) {
		pages <- page
		select {
		case address := <-pasted:
			return address, nil
		case <-ctx.Done():
			return "", nil
		}
	}
	var d *dialog
	j := &job{verb: "logging in", rows: rowsOf(pluginRow, plugin), once: true}
	j.do = func(ctx context.Context) (followUp, error) {
		err := m.manager.Setup.Login(ctx, ref, prompt)
		return func() tea.Cmd {
			if m.withdraw(d); err != nil {
				return nil
			}
			m.say("Logged in to " + ref + ".")
			return m.loadNamed(plugin)
		}, err
	}
	ctx := m.begin(j)
	return tea.Batch(m.command(func() followUp { return m.perform(ctx, j) }), m.command(func() followUp {
		select {
		case page := <-pages:
			return effect(func() {
				if ctx.Err() == nil {
					d = m.loginDialog(ref, page, pasted)
					d.declined = j.cancel
					m.offer(d, j.askedAt)
				}
			})
		case <-ctx.Done():
			return nil
		}
	}))
}

func (m *model) loginDialog(ref, page string, pasted chan<- string) *dialog {
	text := func(width int) []string {
		return slices.Concat(
			m.prose("Open this page in a browser, on any machine:")(width), []string{""},
			style.Break([]string{m.theme.Accent.Render(style.Clean(page))}, width), []string{""},
			m.prose("If the browser then cannot reach localhost, paste the address that it ended at.")(width))
	}
	d := m.newForm("Log in to "+ref, "finish", text, []widget.Field{{Label: "Address", Hint: "waiting for the browser"}}, func(values []string) tea.Cmd {
		pasted <- values[0]
		return nil
	})
	d.bare = true
	d.extras = append(d.extras, keyCopyField.as("copy the link", "").runs(func() tea.Cmd { return m.copyText("the link", page) }))
	return d
}

func (m *model) logoutAction(r *plugins.Report, server *report.Server) action {
	ref := r.Name + "/" + server.Name
	return keyLogout.runs(func() tea.Cmd {
		return m.change("logging out", rowsOf(pluginRow, r.Name), "Logged out of "+ref+".", func(ctx context.Context) ([]fault.Notice, error) {
			return m.manager.Setup.Logout(ctx, ref)
		}, r.Name)
	}).quiet().unless(server.Transport == manifest.TransportStdio, "A local program has no login.")
}
