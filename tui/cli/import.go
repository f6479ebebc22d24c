package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/migrate"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/present"
)

func (a *app) importCommand() *cobra.Command {
	var check, all bool
	cmd := &cobra.Command{
		Use: "import [AGENT]...", Short: "Take over the agents' own marketplaces and plugins",
		Long: `Take over the marketplaces and plugins of Claude Code, Codex and Copilot, with
their switches, options and data, and connect those agents. Their own copies are
turned off, never uninstalled; plugrack agent disconnect turns them on again.`,
		Args: takes(0, unlimited), ValidArgsFunction: a.completesAll(oneOf(agent.Names(migrate.Importable())...)),
		RunE: a.run(func(ctx context.Context, agents []string) error {
			survey, err := a.manager.Import.Survey(agents...)
			if err != nil {
				return err
			}
			plan, err := downloading(ctx, a, func(ctx context.Context) (*migrate.Plan, error) {
				return a.manager.Import.Plan(ctx, survey, func(item migrate.Item) bool { return all || !item.Optional() })
			})
			if err != nil {
				return err
			}
			defer plan.Close()
			if check {
				a.show(plan, func() { a.reviewImport(a.out, plan) })
				return plan.Err()
			}
			return errors.Join(plan.Err(), a.applyImport(ctx, plan))
		}),
	}
	cmd.Flags().BoolVar(&check, "check", false, "show what would move, and change nothing")
	cmd.Flags().BoolVar(&all, "all", false, "also take the servers and skills that were added by hand")
	return cmd
}

// reviewImport leaves out what failed: the command's error names that.
func (a *app) reviewImport(to *output, plan *migrate.Plan) {
	lines := to.Import(plan)
	left := to.Left(slices.DeleteFunc(slices.Clone(plan.Left), func(l migrate.Left) bool { return l.Failed }))
	if len(lines) > 0 && len(left) > 0 {
		lines = append(lines, "")
	}
	to.print(append(lines, left...)...)
	if plan.Empty() {
		a.hint("There is nothing to import.")
	}
	if len(plan.Offered) > 0 {
		var names []string
		for _, item := range plan.Offered {
			names = append(names, item.Name)
		}
		a.hint("plugrack import --all also takes %s that you added by hand: %s", present.CountItems(plan.Offered), words.Some(names))
	}
}

func (a *app) applyImport(ctx context.Context, plan *migrate.Plan) error {
	a.reviewImport(a.err, plan)
	if !plan.Empty() && !a.yes {
		answer, err := a.choose(ctx, present.ImportQuestion(plan), yes)
		if err != nil {
			return err
		}
		if answer == no {
			return errDeclined
		}
	}
	meter := a.busy()
	outcome, err := a.manager.Import.Apply(ctx, plan)
	meter.stop()
	a.show(outcome, func() {
		if len(outcome.Moved) > 0 {
			a.err.print("")
		}
		for _, item := range outcome.Moved {
			a.succeed("%s imported (%s)", item.Name, present.ItemPlace(item))
		}
		if len(plan.Moves) == 0 && !plan.Empty() && err == nil {
			a.succeed("imported; the agents had no plugin to move")
		}
		a.notify(outcome.Notices)
	})
	return err
}
