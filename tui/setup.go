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
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// neediest returns the server that gives a plugin its state, or nil.
func neediest(r *plugins.Report) *report.Server {
	return find(r.MCPServers, func(s *report.Server) bool { return s.State == r.State })
}

// setUpAction logs in to a server that wants that, and otherwise asks for the plugin's values.
func (m *model) setUpAction(r *plugins.Report, server *report.Server) action {
	a := keySetUp.runs(func() tea.Cmd { return m.setUp(r, server) }).quietIf(server == nil || !server.State.NeedsUser())
	if server != nil && server.State == activity.NeedsAuth {
		a = a.as("log in", "").runs(func() tea.Cmd { return m.logIn(r.Name, server.Name) })
	}
	return a.unless(m.jobs.busy(row{pluginRow, r.Name}), r.Name+stillBusy).unless(takesNoValue(r))
}

func takesNoValue(r *plugins.Report) (blocked bool, why string) {
	return len(r.MCPServers)+len(r.Settings) == 0, r.Name + " has no server or setting to set up."
}

// valueAction is the way to a plugin's values while s is taken by a login.
func (m *model) valueAction(r *plugins.Report) action {
	return keyValue.does(func() { m.askForAnyValue(r.Name, "") }).unless(takesNoValue(r))
}

func (m *model) setUp(r *plugins.Report, server *report.Server) tea.Cmd {
	return m.promptly(func(context.Context) (followUp, error) {
		values, err := m.manager.Setup.Values(r.Name)
		return func() tea.Cmd {
			switch {
			case len(values) > 0:
				m.askForValues(r.Name, values)
			case server != nil && server.Transport != manifest.TransportStdio && server.State != activity.Off:
				return m.logIn(r.Name, server.Name)
			default:
				m.askForAnyValue(r.Name, r.Name+" declares no variable, but its program may read one.")
			}
			return nil
		}, err
	})
}

const valuesStay = "Values are kept for this plugin alone, in a file that only you can read."

func (m *model) askForValues(plugin string, values []setup.Value) {
	values = slices.Concat(
		slices.DeleteFunc(slices.Clone(values), func(v setup.Value) bool { return !v.Missing() }),
		slices.DeleteFunc(slices.Clone(values), setup.Value.Missing))
	fields := make([]widget.Field, len(values))
	for i, v := range values {
		fields[i] = widget.Field{Label: style.Clean(v.Key), Hint: hintFor(v), Secret: v.Sensitive, Optional: !v.Missing()}
	}
	d := m.askFor("Set up "+plugin, "save", m.prose(valuesStay), fields, func(typed []string) tea.Cmd {
		given := map[string]string{}
		for i, text := range typed {
			if text != "" {
				given[values[i].Key] = text
			}
		}
		return m.saveValues(plugin, given)
	})
	if slices.ContainsFunc(values, func(v setup.Value) bool { return v.Description+v.Title != "" }) {
		d.footnote = func() string {
			v := values[d.form.Focus()]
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

func (m *model) askForAnyValue(plugin, why string) {
	m.askFor("Set a value for "+plugin, "save", m.prose(why, valuesStay), []widget.Field{
		{Label: "Name", Hint: "a variable or a setting"},
		{Label: "Value", Hint: "empty removes it", Secret: true},
	}, func(typed []string) tea.Cmd { return m.saveValues(plugin, map[string]string{typed[0]: typed[1]}) })
}

func (m *model) saveValues(plugin string, given map[string]string) tea.Cmd {
	if len(given) == 0 {
		return nil
	}
	return m.change("saving", rowsOf(pluginRow, plugin), "Saved. Agents use it when they next start the server.",
		forEach(slices.Sorted(maps.Keys(given)), func(ctx context.Context, key string) ([]fault.Notice, error) {
			return m.manager.Setup.Set(ctx, plugin, key, given[key])
		}), plugin)
}
