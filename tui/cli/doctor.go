package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/words"
)

func (a *app) doctor() *cobra.Command {
	var fix bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the store, the plugins and the agents",
		Args: takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			findings, err := downloading(ctx, a, func(ctx context.Context) ([]fault.Finding, error) {
				return a.manager.Doctor.Run(ctx, fix)
			})
			if err != nil {
				return err
			}
			a.show(findings, func() { a.printFindings(findings) })
			left := 0
			for _, finding := range findings {
				if !finding.Fixed && !finding.Advice {
					left++
				}
			}
			if left > 0 {
				return fmt.Errorf("%s left", words.Count(left, "problem"))
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "also fetch damaged packages and snapshots again")
	return cmd
}

func (a *app) printFindings(findings []fault.Finding) {
	if len(findings) == 0 {
		a.succeed("no problem found in %s", a.manager.Home())
	}
	a.out.print(a.out.Findings(findings)...)
}
