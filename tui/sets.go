package tui

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/project"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
)

// sets are the two sets of plugins that a key may change.
type sets struct {
	own     *install.Service
	project *project.Service
}

func (s sets) pick(inProject bool) (*install.Service, error) {
	if inProject {
		return s.project.Install()
	}
	return s.own, nil
}

// inProject reports whether the plugin of this name on the screen is the project's.
func (s *storeState) inProject(name string) bool {
	r := s.plugin(name)
	return r != nil && r.Project != ""
}

// A setPlanner makes a plan in whichever set it is given.
type setPlanner func(context.Context, *install.Service) (*install.Plan, error)

// planIn is planJob in the project's set, or else in the user's own.
func (f *installFlow) planIn(inProject bool, verb string, rows []shell.Row, makePlan setPlanner, choices ...reviewChoice) tea.Cmd {
	return f.Start(f.planJob(verb, rows, func(ctx context.Context) (*install.Plan, error) {
		set, err := f.sets.pick(inProject)
		if err != nil {
			return nil, err
		}
		return makePlan(ctx, set)
	}, choices...))
}

// planInstall plans in the user's own set. In a repository, the review offers the project's instead.
func (f *installFlow) planInstall(verb string, rows []shell.Row, makePlan setPlanner) tea.Cmd {
	if f.store.project.Root == "" {
		return f.planIn(false, verb, rows, makePlan)
	}
	return f.planIn(false, verb, rows, makePlan, func(plan *install.Plan) keys.Action {
		return keys.ForProject.Runs(func() tea.Cmd {
			plan.Close()
			return f.planIn(true, verb, rows, makePlan)
		})
	})
}

// inEachSet calls plan for the user's own plugins among names, and for the project's, where there are any.
func (f *installFlow) inEachSet(names []string, plan func(inProject bool, names []string) tea.Cmd) tea.Cmd {
	var cmds []tea.Cmd
	for _, inProject := range []bool{false, true} {
		if part := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return f.store.inProject(name) != inProject }); len(part) > 0 {
			cmds = append(cmds, plan(inProject, part))
		}
	}
	return tea.Batch(cmds...)
}

// changeIn makes a mutation of one set.
func (f *installFlow) changeIn(inProject bool, do func(context.Context, *install.Service) ([]fault.Notice, error)) mutation {
	return func(ctx context.Context) ([]fault.Notice, error) {
		set, err := f.sets.pick(inProject)
		if err != nil {
			return nil, err
		}
		return do(ctx, set)
	}
}
