package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/style"
)

func (a *app) validate() *cobra.Command {
	var only []string
	cmd := &cobra.Command{
		Use: "validate [PATH]", SuggestFor: []string{"lint"},
		Short: "Check a plugin or a marketplace for every agent",
		Long: "Check the plugin or the marketplace in a folder, by default this one, for\n" +
			"every agent. It runs nothing, and exits 1 on an error, 0 on warnings alone.",
		Args: takes(0, 1), ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: a.run(func(ctx context.Context, args []string) error {
			var agents []agent.Name
			for _, text := range only {
				name, err := agent.Parse(text)
				if err != nil {
					return usageError{err}
				}
				agents = append(agents, name)
			}
			result, err := a.manager.Author.Validate(ctx, cmp.Or(optional(args, 0), "."), agents...)
			if err != nil {
				return err
			}
			a.show(result, func() { a.out.print(a.out.Validation(result)...) })
			if result.Errors > 0 {
				return fmt.Errorf("%s to mend", words.Count(result.Errors, "error"))
			}
			return nil
		}),
	}
	cmd.Flags().StringSliceVar(&only, "agent", nil, "check only for this `AGENT`; may be repeated")
	_ = cmd.RegisterFlagCompletionFunc("agent", cobra.FixedCompletions(agent.Names(agent.All()), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return cmd
}

func (a *app) newPlugin() *cobra.Command {
	return &cobra.Command{
		Use: "new NAME", SuggestFor: []string{"init", "create"},
		Short: "Write a small plugin that works in every agent, in ./NAME",
		Args:  takes(1, 1),
		RunE: a.run(func(_ context.Context, args []string) error {
			created, err := a.manager.Author.Create(".", args[0])
			if err != nil {
				return err
			}
			a.show(created, func() {
				a.succeed("wrote ./%s", created.Name)
				for _, file := range created.Files {
					a.out.print("  " + style.Clean(file))
				}
				a.hint("Try it as you edit: plugrack install ./%s --link", created.Name)
			})
			return nil
		}),
	}
}
