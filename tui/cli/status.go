package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/setup"
	"github.com/plugrack/plugrack/tui/present"
)

const nothingInstalled = "No plugin is installed. plugrack search lists what the marketplaces offer."

func (a *app) status() *cobra.Command {
	return &cobra.Command{
		Use: "status [NAME]...", SuggestFor: []string{"check"},
		Short:             "Load plugins now: start, list and stop each server, and report",
		ValidArgsFunction: a.completesAll(installed(pluginName)),
		RunE: a.run(func(ctx context.Context, names []string) error {
			stop := newMeter(a.err).poll(func() string { return a.stillLoading(names) })
			reports, err := a.check(ctx, names)
			stop()
			if err != nil {
				return err
			}
			a.show(reports, func() { a.printReports(reports) })
			return loadFailures(reports)
		}),
	}
}

func (a *app) stillLoading(names []string) string {
	reports, _ := a.manager.Reports.List(names...) // Status reports the same error
	reports = slices.DeleteFunc(reports, func(r plugins.Report) bool {
		return !slices.ContainsFunc(r.MCPServers, func(s report.Server) bool { return s.State.Busy() })
	})
	return "loading " + namesOf(reports)
}

func namesOf(reports []plugins.Report) string {
	return strings.Join(each(reports, func(r plugins.Report) string { return r.Name }), ", ")
}

func (a *app) printReports(reports []plugins.Report) {
	if len(reports) == 0 {
		a.hint(nothingInstalled)
	}
	a.out.Brief = len(reports) > 1
	for i, r := range reports {
		if i > 0 {
			a.out.print("", a.out.Dim.Render(strings.Repeat(a.out.Rule, max(a.out.Width, 3))))
		}
		a.printReport(r)
	}
}

// loadFailures names the plugins with a part that did not load. It asks for a login only if that would cure them all.
func loadFailures(reports []plugins.Report) error {
	failed := slices.DeleteFunc(slices.Clone(reports), func(r plugins.Report) bool { return !r.Failed() })
	if len(failed) == 0 {
		return nil
	}
	names := namesOf(failed)
	if slices.ContainsFunc(failed, func(r plugins.Report) bool { return r.State != activity.NeedsAuth }) {
		return fmt.Errorf("not everything loaded in %s", names)
	}
	return fmt.Errorf("%s: %w", names, setup.ErrNeedsLogin)
}

func (a *app) list() *cobra.Command {
	return &cobra.Command{
		Use: "list [NAME]...", Aliases: []string{"ls"},
		Short:             "List installed plugins with their last known state",
		ValidArgsFunction: a.completesAll(installed(pluginName)),
		RunE: a.run(func(_ context.Context, names []string) error {
			reports, err := a.manager.Reports.List(names...)
			return showList(a, reports, err, a.printList)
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
			styled(present.Status(r), a.out.State(string(r.State)).Style), plain(present.From(r)))
		t.note(a.out.Trouble(r))
	}
	t.print()
}

func (a *app) check(ctx context.Context, names []string) ([]plugins.Report, error) {
	if err := a.manager.Servers.Check(ctx, names...); err != nil {
		return nil, err
	}
	return a.manager.Reports.List(names...)
}
