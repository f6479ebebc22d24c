package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/tui/widget"
)

// installAction installs those of some entries that can be.
func (m *model) installAction(entries []*catalog.Entry) action {
	var wanted []string
	why := noPlugin
	for _, e := range entries {
		switch reason := m.whyNot(e); {
		case m.store.installedFrom(e) != nil:
			why = e.Name + " is installed already; u looks for an update."
		case m.jobs.busy(row{entryRow, e.Target()}):
			why = e.Name + stillBusy
		case reason != "":
			why = e.Name + " cannot be installed: " + reason
		default:
			wanted = append(wanted, e.Target())
		}
	}
	return keyInstall.runs(func() tea.Cmd { return m.install(entryRow, wanted, install.Options{}) }).unless(len(wanted) == 0, why)
}

func (m *model) install(at rowKind, targets []string, o install.Options) tea.Cmd {
	return m.start(m.planning("fetching", rowsOf(at, targets...), func(ctx context.Context) (*install.Plan, error) {
		return m.manager.Install.PlanInstall(ctx, targets, o)
	}))
}

// installFromAction opens the form, with source in it if that is not empty.
func (m *model) installFromAction(source string) action {
	return keyAdd.as("from source", "install from a repository, a folder or a URL, or under another name").does(func() { m.askForPlugin(source) })
}

func (m *model) askForPlugin(source string) {
	text := m.prose("A repository, a folder, name@marketplace, or the URL of an OpenAI plugin or OpenAPI document. You will see what it runs before anything is installed.")
	m.askFor("Install from a source", "look at it", text, m.refilled(pluginRow, []widget.Field{
		{Label: "Source", Hint: "owner/repo, ./folder or https://host/path", Value: source},
		{Label: "Ref", Hint: "optional: a branch, tag or commit"},
		{Label: "Path", Hint: "optional: the plugin's folder in the repository"},
		{Label: "Name", Hint: "optional: another name to install it under"},
	}), func(values []string) tea.Cmd {
		m.remember(pluginRow, values)
		m.jobs.forget(row{entryRow, source})
		m.show(installedTab)
		cmd := m.install(pluginRow, values[:1], install.Options{Ref: values[1], Path: values[2], As: values[3]})
		m.installed.clear()
		m.installed.selectRow(values[0])
		return cmd
	})
}

// remember keeps what was typed into a form whose first value names a row, in place of the attempt before.
func (m *model) remember(kind rowKind, values []string) {
	if last := m.typed[kind]; last != nil {
		m.jobs.forget(row{kind, last[0]})
	}
	m.typed[kind] = values
}

// refilled puts back what was last typed, if it failed: a typo should not cost the whole form.
func (m *model) refilled(kind rowKind, fields []widget.Field) []widget.Field {
	if last := m.typed[kind]; last != nil && m.jobs.failed[row{kind, last[0]}].err != nil {
		for i, value := range last {
			fields[i].Value = value
		}
	}
	return fields
}

// catalogAction reviews a plugin again, from the folder that another of its marketplace's catalogs gives.
func (m *model) catalogAction(r plugins.Report, decline func()) action {
	take := func(catalog string) tea.Cmd {
		return m.install(entryRow, []string{r.Entry + "@" + r.Marketplace}, install.Options{Catalog: catalog})
	}
	var options []option
	for _, other := range r.Alternatives {
		options = append(options, option{other.Catalog, "the " + other.Catalog + " catalog's", other.Source})
	}
	a := keyCatalog
	if len(options) == 1 {
		a.label = "take " + options[0].label + " folder"
	}
	return a.runs(func() tea.Cmd {
		if decline(); len(options) == 1 {
			return take(options[0].value)
		}
		m.pick("Which folder of "+r.Name+", in place of "+r.Source+"?", options, "", take)
		return nil
	})
}
