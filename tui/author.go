package tui

import (
	"cmp"
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/author"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/widget"
)

// authorFlow starts a plugin of the user's own, checks it, and links it.
type authorFlow struct {
	*ui
	service  *author.Service
	installs *installFlow

	written string // the folder of the last new plugin
}

func (f *authorFlow) action() keys.Action {
	return keys.Write.Does(func() {
		f.pick("Write a plugin", []option{
			{"new", "New", "write a small plugin that works in every agent"},
			{"validate", "Validate", "check a plugin or a marketplace for every agent"},
			{"link", "Link", "install a folder, and follow its edits"},
		}, "", func(choice string) tea.Cmd {
			switch choice {
			case "new":
				f.askForName()
			case "validate":
				f.askForFolder("Validate", "check", "Checks a plugin or a marketplace for every agent. Nothing is run.", f.folderInWork(), f.validate)
			default:
				f.askForFolder("Link", "review", "Installs a folder after one review. Each later edit shows in an agent's next session.", cmp.Or(f.written, "./"), f.link)
			}
			return nil
		})
	})
}

func (f *authorFlow) askForName() {
	text := f.Prose("Writes a small plugin into a new folder of that name, under the current one.")
	f.AskFor("New plugin", "write it", text, []widget.Field{{Label: "Name", Hint: "such as my-plugin"}}, func(values []string) tea.Cmd {
		return f.Blocking(func(context.Context) (shell.FollowUp, error) {
			created, err := f.service.Create(".", values[0])
			if err != nil {
				return nil, err
			}
			return shell.Effect(func() {
				f.written = created.Path
				f.Ask("Link "+created.Name+"?", f.Prose("It is in "+created.Path+". Once it is linked, each edit there shows in an agent's next session."),
					keys.Yes.Runs(func() tea.Cmd { return f.link(created.Path) }), keys.No)
			}), nil
		})
	})
}

// folderInWork is that of the plugin just written; or of a linked one, first one whose last edit does not load; or the current one.
func (f *authorFlow) folderInWork() string {
	var linked string
	for _, r := range f.store.installed {
		if r.Linked && (linked == "" || r.UpdateProblem != "") {
			linked = r.Source
		}
	}
	return cmp.Or(f.written, linked, "./")
}

func (f *authorFlow) askForFolder(title, verb, text, folder string, then func(dir string) tea.Cmd) {
	f.AskFor(title, verb, f.Prose(text), []widget.Field{{Label: "Folder", Hint: "./folder", Value: folder}}, func(values []string) tea.Cmd {
		return then(cmp.Or(values[0], "."))
	})
}

func (f *authorFlow) validate(dir string) tea.Cmd {
	return f.Blocking(func(ctx context.Context) (shell.FollowUp, error) {
		result, err := f.service.Validate(ctx, dir)
		if err != nil {
			return nil, err
		}
		return shell.Effect(func() {
			var page *shell.TextPage
			page = f.OpenText("Validation", "", func(width int) []string { return f.presenter(width).Validation(result) },
				keys.Retry.As("check again", "check the folder again").Runs(func() tea.Cmd {
					f.Close(page)
					return f.validate(dir)
				}))
		}), nil
	})
}

func (f *authorFlow) link(dir string) tea.Cmd {
	f.Show(keys.Installed)
	return f.installs.install(pluginRow, []string{dir}, install.Options{Link: true})
}
