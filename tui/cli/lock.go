package cli

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins/install"
)

func (a *app) lock() *cobra.Command {
	return &cobra.Command{
		Use: "lock", Short: "Print a lockfile of the marketplaces and plugins",
		Args: takes(0, 0),
		RunE: a.run(func(context.Context, []string) error {
			lockfile, err := a.manager.Install.Lock()
			if err == nil {
				a.out.foreign(string(lockfile))
			}
			return err
		}),
	}
}

func (a *app) restore() *cobra.Command {
	return &cobra.Command{
		Use: "restore FILE|-", Short: "Install exactly what a lockfile says; removes nothing",
		Example: "  plugrack lock | ssh box plugrack restore - --yes",
		Args:    takes(1, 1), ValidArgsFunction: completesPaths,
		RunE: a.run(func(ctx context.Context, args []string) error {
			name := "the standard input"
			lockfile := io.Reader(stdin{ctx})
			if args[0] != "-" {
				file, err := os.Open(args[0])
				if err != nil {
					return err
				}
				defer file.Close()
				name = args[0]
				lockfile = file
			}
			return a.carryOut(ctx, func(ctx context.Context) (*install.Plan, error) {
				return a.manager.Install.PlanRestore(ctx, name, lockfile)
			}, install.ApplyOptions{})
		}),
	}
}
