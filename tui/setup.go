package tui

import (
	"cmp"
	"context"
	"maps"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/setup"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// setupFlow gives servers their values and logins.
type setupFlow struct {
	*ui
	service *setup.Service
	loader  *loader
	agents  *agentFlow
}

// worstServer returns the server that gives a plugin its state, or nil.
func worstServer(r *plugins.Report) *report.Server {
	return find(r.MCPServers, func(s *report.Server) bool { return s.State == r.State })
}

// setUpAction logs in to a server that wants that, and otherwise asks for the plugin's values.
func (f *setupFlow) setUpAction(r *plugins.Report, server *report.Server) keys.Action {
	a := keys.SetUp.Runs(func() tea.Cmd { return f.setUp(r, server) }).QuietIf(server == nil || !server.State.NeedsUser())
	if server != nil && server.State == activity.NeedsAuth {
		a = a.As("log in", "").Runs(func() tea.Cmd { return f.logIn(r.Name, server.Name) })
	}
	return a.Unless(f.Jobs.Busy(shell.Row{Kind: pluginRow, Name: r.Name}), r.Name+stillBusy).Unless(takesNoValue(r))
}

func takesNoValue(r *plugins.Report) (blocked bool, why string) {
	return len(r.MCPServers)+len(r.Settings) == 0, r.Name + " has no server or setting to set up."
}

// valueAction is the way to a plugin's values while s is taken by a login.
func (f *setupFlow) valueAction(r *plugins.Report) keys.Action {
	return keys.Value.Does(func() { f.askForAnyValue(r.Name, "") }).Unless(takesNoValue(r))
}

func (f *setupFlow) setUp(r *plugins.Report, server *report.Server) tea.Cmd {
	return f.Blocking(func(context.Context) (shell.FollowUp, error) {
		values, err := f.service.Values(r.Name)
		return func() tea.Cmd {
			switch {
			case len(values) > 0:
				f.askForValues(r.Name, values)
			case server != nil && server.Transport != manifest.TransportStdio && server.State != activity.Off:
				return f.logIn(r.Name, server.Name)
			default:
				f.askForAnyValue(r.Name, r.Name+" declares no variable, but its program may read one.")
			}
			return nil
		}, err
	})
}

const valuesArePrivate = "Values are kept for this plugin alone, in a file that only you can read."

func (f *setupFlow) askForValues(plugin string, values []setup.Value) {
	values = slices.Concat(
		slices.DeleteFunc(slices.Clone(values), func(v setup.Value) bool { return !v.Missing() }),
		slices.DeleteFunc(slices.Clone(values), setup.Value.Missing))
	fields := make([]widget.Field, len(values))
	for i, v := range values {
		fields[i] = widget.Field{Label: style.Clean(v.Key), Hint: hintFor(v), Secret: v.Sensitive, Optional: !v.Missing()}
	}
	d := f.AskFor("Set up "+plugin, "save", f.Prose(valuesArePrivate), fields, func(typed []string) tea.Cmd {
		given := map[string]string{}
		for i, text := range typed {
			if text != "" {
				given[values[i].Key] = text
			}
		}
		return f.saveValues(plugin, given)
	})
	if slices.ContainsFunc(values, func(v setup.Value) bool { return v.Description+v.Title != "" }) {
		d.Footnote = func() string {
			v := values[d.Form.Focus()]
			return style.Clean(cmp.Or(v.Description, v.Title))
		}
	}
}

func hintFor(v setup.Value) string {
	switch {
	case v.Stored:
		return "stored; type to replace it"
	case v.Inherited:
		return "taken from your environment"
	case v.Default != "":
		return "default: " + style.Clean(v.Default)
	case v.Required:
		return "required"
	default:
		return "optional"
	}
}

func (f *setupFlow) askForAnyValue(plugin, why string) {
	f.AskFor("Set a value for "+plugin, "save", f.Prose(why, valuesArePrivate), []widget.Field{
		{Label: "Name", Hint: "a variable or a setting"},
		{Label: "Value", Hint: "empty removes it", Secret: true},
	}, func(typed []string) tea.Cmd { return f.saveValues(plugin, map[string]string{typed[0]: typed[1]}) })
}

func (f *setupFlow) saveValues(plugin string, given map[string]string) tea.Cmd {
	if len(given) == 0 {
		return nil
	}
	return f.loader.changeAndLoad("saving", shell.RowsOf(pluginRow, plugin), "Saved. Agents use it when they next start the server.",
		forEach(slices.Sorted(maps.Keys(given)), func(ctx context.Context, key string) ([]fault.Notice, error) {
			return f.service.Set(ctx, plugin, key, given[key])
		}), plugin)
}
