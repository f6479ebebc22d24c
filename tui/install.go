package tui

import (
	"context"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/widget"
)

// installFlow changes the set of plugins: it installs, updates, pins, switches and removes.
type installFlow struct {
	*ui
	sets      sets
	loader    *loader
	checks    *prechecks
	selectRow func(name string) // in Installed
}

// installAction installs those of some entries that can be.
func (f *installFlow) installAction(entries []*catalog.Entry) keys.Action {
	var wanted []string
	why := noPlugin
	for _, e := range entries {
		switch reason := f.checks.whyUninstallable(e); {
		case f.store.installedFrom(e) != nil:
			why = e.Name + " is installed already; u looks for an update."
			if f.store.project.Root != "" && f.store.installedFrom(e).Project == "" {
				why += " " + keys.Project.Name() + " then " + keys.Share.Name() + " adds it to this project."
			}
		case f.Jobs.Busy(shell.Row{Kind: entryRow, Name: e.Target()}):
			why = e.Name + stillBusy
		case reason != "":
			why = e.Name + " cannot be installed: " + reason
		default:
			wanted = append(wanted, e.Target())
		}
	}
	return keys.Install.Runs(func() tea.Cmd { return f.install(entryRow, wanted, install.Options{}) }).Unless(len(wanted) == 0, why)
}

func (f *installFlow) install(at shell.RowKind, targets []string, o install.Options) tea.Cmd {
	return f.planInstall("fetching", shell.RowsOf(at, targets...), func(ctx context.Context, set *install.Service) (*install.Plan, error) {
		return set.PlanInstall(ctx, targets, o)
	})
}

// installFromAction opens the form, with source in it if that is not empty.
func (f *installFlow) installFromAction(source string) keys.Action {
	return keys.Add.As("from source", "install from a repository, a folder or a URL, or under another name").Does(func() { f.askForPlugin(source) })
}

func (f *installFlow) askForPlugin(source string) {
	text := f.Prose("A repository, a folder, name@marketplace, or the URL of an OpenAI plugin, an OpenAPI document or an MCP server. You will see what it runs before anything is installed.")
	f.AskFor("Install from a source", "review", text, f.refill(pluginRow, []widget.Field{
		{Label: "Source", Hint: "owner/repo, ./folder or https://host/path", Value: source},
		{Label: "Ref", Hint: "optional: a branch, tag or commit"},
		{Label: "Path", Hint: "optional: the plugin's folder in the repository"},
		{Label: "Name", Hint: "optional: another name to install it under"},
		{Label: "Skills", Hint: "optional: the only skills to take, by name"},
	}), func(values []string) tea.Cmd {
		f.remember(pluginRow, values)
		f.Jobs.Forget(shell.Row{Kind: entryRow, Name: source})
		f.Show(keys.Installed)
		cmd := f.install(pluginRow, values[:1], install.Options{Ref: values[1], Path: values[2], As: values[3], Skills: strings.Fields(values[4])})
		f.selectRow(values[0])
		return cmd
	})
}

// catalogAction reviews a plugin again, from the folder that another of its marketplace's catalogs gives.
func (f *installFlow) catalogAction(r plugins.Report, decline func()) keys.Action {
	take := func(catalog string) tea.Cmd {
		return f.install(entryRow, []string{r.Entry + "@" + r.Marketplace}, install.Options{Catalog: catalog})
	}
	var options []option
	for _, other := range r.Alternatives {
		options = append(options, option{other.Catalog, "the " + other.Catalog + " catalog's", other.Source})
	}
	a := keys.Catalog
	if len(options) == 1 {
		a.Label = "take " + options[0].label + " folder"
	}
	return a.Runs(func() tea.Cmd {
		decline()
		if len(options) == 1 {
			return take(options[0].value)
		}
		f.pick("Which folder of "+r.Name+", in place of "+r.Source+"?", options, "", take)
		return nil
	})
}
