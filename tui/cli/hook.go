package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins/hooks"
)

func (a *app) hook() *cobra.Command {
	var h hooks.Hook
	cmd := &cobra.Command{
		Use: "hook -- COMMAND", Short: "Run a plugin's hook; agents start this", Hidden: true, Args: takes(1, 1),
	}
	a.runForAgent(cmd, func(ctx context.Context, args []string) error {
		h.Command = args[0]
		code, err := a.manager.Hooks.Run(ctx, h, os.Stdin, os.Stdout, os.Stderr)
		if code != 0 {
			return hookExit(code)
		}
		return err
	})
	cmd.Flags().StringVar(&h.Table, "table", "", "take COMMAND for an event, and run its hooks in `FILE`")
	cmd.Flags().StringVar(&h.Settings, "settings", "", "give it the settings of `PLUGIN` as variables")
	cmd.Flags().StringVar(&h.If, "if", "", "run it only for a tool call that matches `RULE`")
	cmd.Flags().BoolVar(&h.InProject, "in-project", false, "run it in the project's folder")
	cmd.Flags().StringVar(&h.Context, "context", "", "move its text for the model to the top level, as for `EVENT`")
	return cmd
}
