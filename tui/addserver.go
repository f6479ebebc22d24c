package tui

import (
	"cmp"
	"context"
	"os"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/kballard/go-shellquote"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/widget"
)

func (f *installFlow) addServerAction() keys.Action {
	return keys.AddServer.Does(func() { f.askForServer(make([]string, 4)) })
}

// askForServer opens the form with what was typed before, so that a slip does not cost all of it.
func (f *installFlow) askForServer(typed []string) {
	text := f.Prose("It becomes a plugin like any other. Quote as in a shell. Write a secret as ${VAR}; " + keys.SetUp.Name() + " asks for it afterwards, unseen.")
	f.AskFor("Add an MCP server", "review", text, []widget.Field{
		{Label: "Name", Hint: "the plugin's; a server of that name is changed", Value: typed[0]},
		{Label: "Server", Hint: "https://host/mcp, or a command: npx -y some-server", Value: typed[1]},
		{Label: "Variables", Hint: "optional, for a command: KEY=${KEY} MODE=fast", Value: typed[2]},
		{Label: "Headers", Hint: "optional, for a URL: Authorization: Bearer ${TOKEN}", Value: typed[3]},
	}, func(values []string) tea.Cmd {
		server, err := parseServerForm(values)
		if err != nil {
			f.askForServer(values)
			f.Warn(f.explain(err))
			return nil
		}
		f.Show(keys.Installed)
		cmd := f.planInstall("reading", shell.RowsOf(pluginRow, server.Name), func(ctx context.Context, set *install.Service) (*install.Plan, error) {
			return set.PlanServers(ctx, server)
		})
		f.selectRow(server.Name)
		return cmd
	})
}

func parseServerForm(values []string) (install.Server, error) {
	target, targetErr := shellquote.Split(values[1])
	env, envErr := shellquote.Split(values[2])
	headers, headersErr := splitHeaders(values[3])
	if cmp.Or(targetErr, envErr, headersErr) != nil {
		return install.Server{}, fault.Invalid.Errorf("a quote is not closed")
	}
	server, err := install.ParseServer(values[0], target, env, headers)
	if err != nil {
		return server, err
	}
	server.Dir, _ = os.Getwd() // without it, a relative command is refused
	_, err = server.Seal()
	return server, err
}

// splitHeaders takes one header as it stands, or several in quotes.
func splitHeaders(text string) ([]string, error) {
	if text != "" && !strings.ContainsAny(text[:1], `'"`) {
		return []string{text}, nil
	}
	return shellquote.Split(text)
}
