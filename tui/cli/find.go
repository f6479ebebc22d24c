package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/tui/present"
)

func (a *app) search() *cobra.Command {
	return &cobra.Command{
		Use: "search [QUERY]", Aliases: []string{"browse"},
		Short: "Search the marketplaces; with no query, list all they offer",
		RunE: a.run(func(_ context.Context, args []string) error {
			query := strings.Join(args, " ")
			entries, err := a.manager.Catalog.Search(query)
			return showList(a, entries, err, func(entries []catalog.Entry) { a.printEntries(entries, query) })
		}),
	}
}

func (a *app) printEntries(entries []catalog.Entry, query string) {
	if len(entries) == 0 {
		if markets, _ := a.manager.Catalog.List(); len(markets) == 0 {
			a.hint(noMarketplaces)
		} else if query == "" {
			a.hint("No enabled marketplace lists a plugin. See: plugrack marketplace list")
		} else {
			a.hint("Nothing in the enabled marketplaces matches %q.", query)
		}
	}
	t := a.out.table("PLUGIN", "MARKETPLACE", "VERSION", "STATE", "DESCRIPTION")
	for _, e := range entries {
		var state cell
		switch {
		case e.Installed:
			state = styled("installed", a.out.Good)
		case e.Reason != "":
			state = styled("unusable", a.out.Dim)
		}
		t.add(plain(e.Name), plain(e.Marketplace), plain(cmp.Or(e.Version, report.ShortCommit(e.Commit))), state, plain(e.Description))
	}
	t.print()
}

func (a *app) info() *cobra.Command {
	var o report.Options
	cmd := &cobra.Command{
		Use: "info TARGET", Aliases: []string{"load"}, SuggestFor: []string{"show"},
		Short: "Show what a plugin holds and would run; runs nothing",
		Long:  "Show what a plugin holds and would run. It runs and installs nothing, and\nexits 1 if the plugin cannot be installed, or a part of it is skipped.\n\n" + targetHelp,
		Args:  takes(1, 1), ValidArgsFunction: a.completesTargets(),
		RunE: a.run(func(ctx context.Context, args []string) error {
			report, err := downloading(ctx, a, func(ctx context.Context) (plugins.Report, error) {
				return a.manager.Reports.Info(ctx, args[0], o)
			})
			if err != nil {
				a.show(unreadable(args[0], err), func() {})
				return err
			}
			a.out.ForAuthor = o.Strict
			a.show(report, func() { a.printReport(report) })
			if !report.Installable {
				return fault.With(fmt.Errorf("%s cannot be installed: %s", cmp.Or(report.Name, args[0]), report.Reason), report.Fix)
			}
			if slices.ContainsFunc(report.Diagnostics, func(d manifest.Diagnostic) bool { return d.Severity == manifest.SeverityError }) {
				return fmt.Errorf("%s has an error, and works only in part", report.Name)
			}
			return nil
		}),
	}
	targetFlags(cmd, &o.Ref, &o.Path, &o.Catalog)
	cmd.Flags().BoolVar(&o.Strict, "strict", false, "read only Agent Plugins 1.0.0, as a validator")
	return cmd
}

// unreadable is the report on a target that could not be read, so that info's JSON has one shape.
func unreadable(target string, err error) plugins.Report {
	return plugins.Report{
		Source: target, Reason: err.Error(), Fix: fault.FixOf(err), Tags: []string{}, Skills: []report.Skill{},
		MCPServers: []report.Server{}, OtherParts: []report.Part{}, Diagnostics: []manifest.Diagnostic{},
		Agents: []report.Agent{}, Costs: []report.Cost{},
	}
}

func (a *app) printReport(r plugins.Report) {
	lines := []string{a.out.Bold.Render(present.Title(r)) + "  " + a.out.Verdict(r)}
	for _, line := range a.out.Report(r) {
		lines = append(lines, line.Text)
	}
	a.out.print(lines...)
}
