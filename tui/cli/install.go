package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
)

func (a *app) install() *cobra.Command {
	var where install.Options
	var answers install.ApplyOptions
	cmd := &cobra.Command{
		Use: "install TARGET...", SuggestFor: []string{"add"},
		Short: "Show what plugins will run, ask, and install them",
		Long:  "Show what plugins will run, ask, and install them. It starts no server.\n\n" + targetHelp,
		Example: `  plugrack install superpowers@claude-plugins-official
  plugrack install obra/superpowers --ref main --disabled
  plugrack install github/awesome-copilot --skill git-commit
  plugrack install ./my-plugin --yes`,
		Args: takes(1, unlimited), ValidArgsFunction: a.completesTargets(),
	}
	targetFlags(cmd, &where.Ref, &where.Path, &where.Catalog)
	cmd.Flags().StringVar(&where.As, "as", "", "install it under this `NAME`")
	cmd.Flags().StringArrayVar(&where.Skills, "skill", nil, "take only the skill of this `NAME`, and no other\npart; repeatable")
	cmd.Flags().BoolVar(&where.Link, "link", false, "follow the edits in a folder, with no further review")
	answerFlags(cmd, &answers)
	return a.changesSet(cmd, func(ctx context.Context, set *install.Service, targets []string) error {
		if where.As != "" && len(targets) > 1 {
			return usageError{errors.New("--as names one plugin; install the others apart")}
		}
		return a.carryOut(ctx, func(ctx context.Context) (*install.Plan, error) {
			return set.PlanInstall(ctx, targets, where)
		}, answers)
	})
}

func (a *app) setEnabled(enabled bool) *cobra.Command {
	verb := "disable"
	state := "off"
	if enabled {
		verb = "enable"
		state = "on"
	}
	short := "Turn " + state + " a plugin, a skill or a server"
	cmd := &cobra.Command{
		Use: verb + " NAME", Short: short,
		Long: short + ".\nNAME is PLUGIN, plugin:PLUGIN:SKILL or PLUGIN/SERVER.",
		Args: takes(1, 1), ValidArgsFunction: a.completes(installed(pluginName, serverRefs, skillRefs)),
	}
	return a.changesSet(cmd, func(ctx context.Context, set *install.Service, args []string) error {
		notices, err := a.reachAgents(func() ([]fault.Notice, error) { return set.SetEnabled(ctx, args[0], enabled) })
		return a.conclude(notices, err, "%s is %s", args[0], state)
	})
}

func (a *app) remove() *cobra.Command {
	var purge bool
	cmd := &cobra.Command{
		Use: "remove NAME", Aliases: []string{"uninstall", "rm"},
		Short: "Remove a plugin; its data stays unless purged",
		Args:  takes(1, 1), ValidArgsFunction: a.completes(installed(pluginName)),
	}
	cmd.Flags().BoolVar(&purge, "purge", false, "also delete its data, secrets and rules")
	return a.changesSet(cmd, func(ctx context.Context, set *install.Service, args []string) error {
		notices, err := a.reachAgents(func() ([]fault.Notice, error) { return set.Remove(ctx, args[0], purge) })
		if purge {
			return a.conclude(notices, err, "%s removed, with its data", args[0])
		}
		return a.conclude(notices, err, "%s removed", args[0])
	})
}
