package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/usage"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/present"
)

func (a *app) usage() *cobra.Command {
	var onlyUnused bool
	cmd := &cobra.Command{
		Use: "usage [NAME]...", SuggestFor: []string{"cost", "stats", "tokens"},
		Short:             "Show what each plugin costs, and how much it is used",
		ValidArgsFunction: a.completesAll(installed(pluginName)),
		RunE: a.run(func(ctx context.Context, names []string) error {
			all, err := a.manager.Usage.List(ctx, names...)
			if err != nil {
				return err
			}
			shown := slices.DeleteFunc(slices.Clone(all), func(p usage.Plugin) bool { return onlyUnused && !p.Unused })
			a.show(shown, func() {
				a.printUsage(shown)
				a.explainUsage(all)
			})
			return nil
		}),
	}
	cmd.Flags().BoolVar(&onlyUnused, "unused", false, fmt.Sprintf("only plugins that have had no use for %d days", usage.UnusedDays))
	return cmd
}

func (a *app) printUsage(rows []usage.Plugin) {
	if len(rows) == 0 {
		return
	}
	agents := each(rows[0].Costs, func(c report.Cost) string { return strings.ToUpper(c.Agent) })
	t := a.out.table(slices.Concat([]string{"PLUGIN"}, agents, []string{"USES", "LAST USED", "STATE"})...)
	for _, p := range rows {
		count, last := a.out.Uses(p)
		var state string
		switch {
		case !p.Enabled:
			state = "off"
		case p.Unused:
			state = "unused"
		}
		cells := []cell{plain(p.Name)}
		for _, c := range p.Costs {
			cells = append(cells, plain(present.Tokens(c)))
		}
		t.add(append(cells, plain(count), plain(last), plain(state))...)
	}
	t.print()
}

func (a *app) explainUsage(all []usage.Plugin) {
	if len(all) == 0 {
		a.hint(nothingInstalled)
		return
	}
	if totals := present.Totals(all[0].Costs); totals != "" {
		a.hint("All plugins: %s %s.", totals, present.Estimate)
	}
	if slices.ContainsFunc(all, func(p usage.Plugin) bool {
		return slices.ContainsFunc(p.Costs, func(c report.Cost) bool { return len(c.UnknownServers) > 0 })
	}) {
		a.hint("A cost with + lacks tools, which are unknown until their server has listed them; plugrack status does that.")
	}
	for i, first := range all[0].Costs {
		var crowded []string
		for _, p := range all {
			if len(p.Costs[i].Crowded()) > 0 {
				crowded = append(crowded, p.Name)
			}
		}
		if len(crowded) > 0 {
			a.warn(fmt.Sprintf("%s has no room to describe every skill of %s; plugrack info NAME says which", first.Agent, words.Some(crowded)))
		}
	}
	for _, gap := range present.Gaps(all...) {
		a.warn(gap)
	}
	if unused := usage.Unused(all); len(unused) > 0 {
		a.hint("No use for %d days: %s. plugrack disable NAME turns one off.", usage.UnusedDays, words.Some(unused))
	}
}
