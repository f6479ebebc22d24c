package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/project"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/shell"
)

// projectFlow reviews, checks and forgets the set of the repository that the TUI was started in.
type projectFlow struct {
	*ui
	service  *project.Service
	installs *installFlow
}

const noRepository = "plugrack was not started in a repository."

func (f *projectFlow) action() keys.Action { return keys.Project.Does(f.open) }

// reminder is the line that says that the project waits, or nil.
func (f *projectFlow) reminder() *shell.Request {
	waits := f.store.project.Notice()
	if waits == nil || f.Jobs.Doing(syncVerb) {
		return nil
	}
	return &shell.Request{Text: waits[0].Text, Open: f.open}
}

func (f *projectFlow) open() {
	here := f.store.project
	text := func(width int) []string { return f.presenter(width).Projects(here, f.service.List()) }
	withLock := func(a keys.Action) keys.Action {
		return a.Unless(here.Root == "", noRepository).Unless(!here.Locked && here.Error == "", "It has no plugrack.lock yet; "+keys.Share.Name()+" starts one.")
	}
	f.Ask("Project", text,
		withLock(keys.SyncProject.Runs(f.askToFetch)),
		f.shareAction().Unless(here.Root == "", noRepository),
		withLock(keys.CheckProject.Runs(f.check)),
		keys.Remove.As("forget", "take its plugins away; its lockfile stays").Runs(f.forget).Unless(!here.Accepted, "No project is accepted here."),
		keys.No.As("close", ""))
}

// shareAction installs one of the user's own plugins for the project, as they have it.
func (f *projectFlow) shareAction() keys.Action {
	var options []option
	for _, r := range f.store.installed {
		if r.Project == "" {
			options = append(options, option{r.Name, r.Name, present.From(r)})
		}
	}
	return keys.Share.Does(func() {
		f.pick("Which of your plugins is for this project too?", options, "", f.share)
	}).Unless(len(options) == 0, "You have no plugin of your own to add.")
}

func (f *projectFlow) share(name string) tea.Cmd {
	f.Show(keys.Installed)
	// The job has no row, since a refusal would show the user's own plugin as failed.
	return f.installs.planIn(true, "fetching "+name, nil, func(ctx context.Context, set *install.Service) (*install.Plan, error) {
		return set.PlanShare(ctx, name)
	})
}

const syncVerb = "reading the project"

func (f *projectFlow) askToFetch() tea.Cmd {
	sync := func() tea.Cmd {
		f.Show(keys.Installed)
		return f.Start(f.installs.planJob(syncVerb, nil, f.planSync))
	}
	sources, err := f.service.NewSources()
	switch {
	case err != nil:
		f.Fail(err)
	case len(sources) == 0:
		return sync()
	default:
		f.Ask(present.FetchQuestion, func(width int) []string { return f.presenter(width).Sources(sources) },
			keys.Yes.As("fetch", "").Runs(sync), keys.No)
	}
	return nil
}

// planSync accepts at once a lockfile that changes nothing, since there is nothing to review.
func (f *projectFlow) planSync(ctx context.Context) (*install.Plan, error) {
	plan, err := f.service.PlanSync(ctx)
	if err == nil && plan.Empty() {
		_, err = plan.Apply(ctx, install.ApplyOptions{})
	}
	return plan, err
}

func (f *projectFlow) check() tea.Cmd {
	return f.change("checking the project", nil, "Each of the project's plugins matches its digest, and loads.", func(ctx context.Context) ([]fault.Notice, error) {
		_, err := f.service.Check(ctx)
		return nil, err
	})
}

func (f *projectFlow) forget() tea.Cmd {
	root := f.store.project.Root
	return f.change("forgetting the project", nil, "The project's plugins are gone; its lockfile stays.", func(ctx context.Context) ([]fault.Notice, error) {
		_, notices, err := f.service.Forget(ctx, root)
		return notices, err
	})
}

// offHereAction turns one of the user's own plugins off in the project, or on again.
func (f *installFlow) offHereAction(r *plugins.Report) keys.Action {
	word := onOrOff(r.OffByProject)
	return keys.OffHere.As(word+" in this project", "").Runs(func() tea.Cmd {
		return f.change("turning "+word, shell.RowsOf(pluginRow, r.Name), r.Name+" is "+word+" in this project.",
			f.changeIn(true, func(ctx context.Context, set *install.Service) ([]fault.Notice, error) {
				return set.SetEnabled(ctx, r.Name, r.OffByProject)
			}))
	}).QuietIf(!r.OffByProject).
		Unless(f.store.project.Root == "", noRepository).
		Unless(r.Project != "", "It is the project's own; space turns it off.")
}
