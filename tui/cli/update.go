package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins/install"
)

func (a *app) update() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use: "update [NAME]...", Aliases: []string{"upgrade"},
		Short:             "Refresh, review what has changed, and update",
		ValidArgsFunction: a.completesAll(installed(pluginName)),
	}
	cmd.Flags().BoolVar(&check, "check", false, "only report what would change")
	return a.changesSet(cmd, func(ctx context.Context, set *install.Service, names []string) error {
		makePlan := func(ctx context.Context) (*install.Plan, error) { return set.CheckUpdates(ctx, names...) }
		if check {
			return a.preview(ctx, makePlan)
		}
		return a.carryOut(ctx, makePlan, install.ApplyOptions{})
	})
}

// preview makes a plan and shows it as the result.
func (a *app) preview(ctx context.Context, makePlan planner) error {
	plan, err := downloading(ctx, a, makePlan)
	if err != nil {
		return err
	}
	defer plan.Close()
	a.show(plan, func() {
		a.printSkipped(plan)
		if a.out.used && !plan.Empty() {
			a.out.print("")
		}
		a.out.print(a.out.Review(plan)...)
	})
	return plan.Err()
}

func (a *app) diff() *cobra.Command {
	cmd := &cobra.Command{
		Use: "diff NAME", Short: "Show what an update would change in a plugin's files",
		Args: takes(1, 1), ValidArgsFunction: a.completes(installed(pluginName)),
	}
	return a.changesSet(cmd, func(ctx context.Context, set *install.Service, args []string) error {
		files, err := downloading(ctx, a, func(ctx context.Context) (install.Diff, error) { return set.Diff(ctx, args[0]) })
		if err != nil {
			return err
		}
		diff := files.String()
		a.show(map[string]string{"name": args[0], "diff": diff}, func() {
			switch {
			case diff == "":
				a.hint("%s is up to date.", args[0])
			case a.out.terminal:
				a.out.print(a.out.Diff(diff)...)
			default:
				a.out.foreign(diff)
			}
		})
		return nil
	})
}

func (a *app) pin() *cobra.Command {
	cmd := &cobra.Command{
		Use: "pin NAME [REF]", Short: "Hold a plugin at its present version, or at a ref",
		Args: takes(1, 2), ValidArgsFunction: a.completes(installed(pluginName)),
	}
	return a.changesSet(cmd, func(ctx context.Context, set *install.Service, args []string) error {
		plan, err := downloading(ctx, a, func(ctx context.Context) (*install.Plan, error) {
			return set.PlanPin(ctx, args[0], optional(args, 1))
		})
		if err != nil {
			return err
		}
		if plan.Changes[0].Action == install.ActionSettings { // the files stay, so there is nothing to review
			return a.apply(ctx, plan, install.ApplyOptions{})
		}
		return a.reviewAndApply(ctx, plan, install.ApplyOptions{})
	})
}

func (a *app) unpin() *cobra.Command {
	cmd := &cobra.Command{
		Use: "unpin NAME", Short: "Let a plugin be updated again",
		Args: takes(1, 1), ValidArgsFunction: a.completes(installed(pluginName)),
	}
	return a.changesSet(cmd, func(ctx context.Context, set *install.Service, args []string) error {
		return a.conclude(nil, set.Unpin(ctx, args[0]), "%s unpinned", args[0])
	})
}

func (a *app) rollback() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rollback NAME", Short: "Return to a plugin's previous version, with no network",
		Args: takes(1, 1), ValidArgsFunction: a.completes(installed(pluginName)),
	}
	return a.changesSet(cmd, func(ctx context.Context, set *install.Service, args []string) error {
		a.yes = true // the user has accepted that version before, and another rollback undoes this one
		return a.carryOut(ctx, func(ctx context.Context) (*install.Plan, error) { return set.PlanRollback(ctx, args[0]) }, install.ApplyOptions{})
	})
}
