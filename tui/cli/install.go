package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/tui/present"
)

const nothingInstalled = "No plugin is installed. plugrack search lists what the marketplaces offer."

func (a *app) install() *cobra.Command {
	var where plugins.InstallOptions
	var answers plugins.ApplyOptions
	cmd := &cobra.Command{
		Use: "install TARGET...", SuggestFor: []string{"add"},
		Short: "Show what plugins will run, ask, and install them",
		Long:  "Show what plugins will run, ask, and install them. It starts no server.\n\n" + targetHelp,
		Example: `  plugrack install superpowers@claude-plugins-official
  plugrack install obra/superpowers --ref main --disabled
  plugrack install ./my-plugin --yes`,
		Args: takes(1, unlimited), ValidArgsFunction: a.completesTargets(),
		RunE: a.run(func(ctx context.Context, targets []string) error {
			if where.As != "" && len(targets) > 1 {
				return usageError{errors.New("--as names one plugin; install the others apart")}
			}
			return a.carryOut(ctx, func(ctx context.Context) (*plugins.Plan, error) {
				return a.manager.PlanInstall(ctx, targets, where)
			}, answers)
		}),
	}
	targetFlags(cmd, &where.Ref, &where.Path, &where.Catalog)
	cmd.Flags().StringVar(&where.As, "as", "", "install it under this `NAME`")
	cmd.Flags().BoolVar(&answers.Disabled, "disabled", false, "leave it turned off")
	cmd.Flags().BoolVar(&answers.AllowTools, "allow-tools", false, "leave approving its tool calls to the agent's own prompt")
	cmd.Flags().BoolVar(&answers.AdoptData, "adopt-data", false, "take over the data and secrets of a removed namesake, as after moving its folder")
	return cmd
}

func (a *app) list() *cobra.Command {
	return &cobra.Command{
		Use: "list [NAME]...", Aliases: []string{"ls"},
		Short:             "List installed plugins with their last known state",
		ValidArgsFunction: a.completesAll(installed(pluginName)),
		RunE: a.run(func(_ context.Context, names []string) error {
			reports, err := a.manager.List(names...)
			if err == nil {
				a.show(reports, func() { a.printList(reports) })
			}
			return err
		}),
	}
}

func (a *app) printList(reports []plugins.Report) {
	if len(reports) == 0 {
		a.hint(nothingInstalled)
	}
	t := a.out.table("PLUGIN", "VERSION", "SKILLS", "MCP", "STATE", "FROM")
	for _, r := range reports {
		skills, servers := present.Counts(r)
		t.add(plain(r.Name), plain(r.Revision().String()), plain(skills), plain(servers),
			styled(present.Status(r), a.out.State(string(r.State)).Style), plain(cmp.Or(r.Marketplace, r.Source)))
		t.note(a.out.Trouble(r))
	}
	t.print()
}

func (a *app) setEnabled(enabled bool) *cobra.Command {
	verb, state := "disable", "off"
	if enabled {
		verb, state = "enable", "on"
	}
	short := "Turn " + state + " a plugin, a skill or a server"
	return &cobra.Command{
		Use: verb + " NAME", Short: short,
		Long: short + ". NAME is PLUGIN, plugin:PLUGIN:SKILL or PLUGIN/SERVER.",
		Args: takes(1, 1), ValidArgsFunction: a.completes(installed(pluginName, serverRefs, skillRefs)),
		RunE: a.run(func(ctx context.Context, args []string) error {
			notices, err := a.reachAgents(func() ([]plugins.Notice, error) { return a.manager.SetEnabled(ctx, args[0], enabled) })
			return a.conclude(notices, err, "%s is %s", args[0], state)
		}),
	}
}

func (a *app) remove() *cobra.Command {
	var purge bool
	cmd := &cobra.Command{
		Use: "remove NAME", Aliases: []string{"uninstall", "rm"},
		Short: "Remove a plugin; its data stays unless purged",
		Args:  takes(1, 1), ValidArgsFunction: a.completes(installed(pluginName)),
		RunE: a.run(func(ctx context.Context, args []string) error {
			notices, err := a.reachAgents(func() ([]plugins.Notice, error) { return a.manager.Remove(ctx, args[0], purge) })
			if purge {
				return a.conclude(notices, err, "%s removed, with its data", args[0])
			}
			return a.conclude(notices, err, "%s removed", args[0])
		}),
	}
	cmd.Flags().BoolVar(&purge, "purge", false, "also delete its data, secrets and rules")
	return cmd
}
