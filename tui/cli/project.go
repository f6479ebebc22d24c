package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/project"
	"github.com/plugrack/plugrack/tui/present"
)

func (a *app) project() *cobra.Command {
	cmd := group("project", "Use and share the plugins that a repository names",
		a.projectSync(), a.projectCheck(), a.projectList(), a.projectForget())
	cmd.Long = `A repository names its plugins in plugrack.lock, at its root. --project on
install, remove, update, pin, rollback, enable, disable and policy writes that
file. Nothing in it takes effect until you accept it with project sync.`
	cmd.Aliases = []string{"projects"}
	return cmd
}

func (a *app) projectSync() *cobra.Command {
	return &cobra.Command{
		Use: "sync", Short: "Review plugrack.lock, and make exactly its set hold here",
		Args: takes(0, 0),
		RunE: a.runQuietly(func(ctx context.Context, _ []string) error {
			if err := a.consentToSources(ctx); err != nil {
				return err
			}
			return a.carryOut(ctx, a.manager.Project.PlanSync, install.ApplyOptions{})
		}),
	}
}

// consentToSources comes before the review, which must fetch the plugins to show what they run.
func (a *app) consentToSources(ctx context.Context) error {
	sources, err := a.manager.Project.NewSources()
	if err != nil || len(sources) == 0 || a.yes {
		return err
	}
	a.err.print(a.err.Sources(sources)...)
	answer, err := a.choose(ctx, present.FetchQuestion, yes)
	if err == nil && answer == no {
		return errDeclined
	}
	a.err.print("")
	return err
}

func (a *app) projectCheck() *cobra.Command {
	return &cobra.Command{
		Use: "check", Short: "Check that each entry can be fetched and loads; runs nothing",
		Args: takes(0, 0),
		RunE: a.runQuietly(func(ctx context.Context, _ []string) error {
			entries, err := downloading(ctx, a, a.manager.Project.Check)
			return showList(a, entries, err, func(entries []project.Entry) {
				if len(entries) == 0 {
					a.hint("The lockfile names no plugin.")
				}
				for _, e := range entries {
					if e.OK {
						a.succeed("%s matches its digest and loads", strings.TrimSpace(e.Name+" "+e.Version))
					}
				}
			})
		}),
	}
}

func (a *app) projectList() *cobra.Command {
	return &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List the repositories whose plugins you have accepted",
		Args: takes(0, 0),
		RunE: a.run(func(context.Context, []string) error {
			return showList(a, a.manager.Project.List(), nil, a.printProjects)
		}),
	}
}

func (a *app) printProjects(projects []project.Status) {
	if len(projects) == 0 {
		a.hint("No project is accepted. plugrack install --project starts one.")
	}
	t := a.out.table("PROJECT", "STATE", "PLUGINS")
	for _, p := range projects {
		state := styled("accepted", a.out.Good)
		switch {
		case p.Gone:
			state = styled("gone", a.out.Bad)
		case p.Error != "":
			state = styled("failed", a.out.Bad)
		case p.Waiting:
			state = styled("changed", a.out.Warn)
		}
		t.add(plain(p.Root), state, plain(strings.Join(p.Plugins, ", ")))
		t.note(p.Error)
	}
	t.print()
}

func (a *app) projectForget() *cobra.Command {
	return &cobra.Command{
		Use: "forget [PATH]", Short: "Take a repository's plugins away again; its lockfile stays",
		Args: takes(0, 1), ValidArgsFunction: completesPaths,
		RunE: a.runQuietly(func(ctx context.Context, args []string) error {
			root, notices, err := a.manager.Project.Forget(ctx, cmp.Or(optional(args, 0), "."))
			return a.conclude(notices, err, "%s is forgotten", root)
		}),
	}
}

// changesSet gives cmd the flag --project, and a body that finds the chosen set's service.
func (a *app) changesSet(cmd *cobra.Command, body func(ctx context.Context, set *install.Service, args []string) error) *cobra.Command {
	inProject := projectFlag(cmd)
	cmd.RunE = a.run(func(ctx context.Context, args []string) error {
		if !*inProject {
			return a.pointToProject(body(ctx, a.manager.Install, args), args)
		}
		a.quiet = true // it fails if the project waits
		set, err := a.manager.Project.Install()
		if err != nil {
			return err
		}
		return body(ctx, set, args)
	})
	return cmd
}

func projectFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("project", false, "act on this repository's set, and write plugrack.lock")
}

// pointToProject explains a name that the user's set lacks and the project's has.
func (a *app) pointToProject(err error, args []string) error {
	if !errors.Is(err, fault.Unknown) || len(args) == 0 {
		return err
	}
	name, _, _ := strings.Cut(args[0], "/")
	if slices.Contains(a.manager.Project.Status().Plugins, name) {
		return fault.Unknown.Errorf("%s is this project's plugin, and not your own", name).With(fault.InProject)
	}
	return err
}
