package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/tui/style"
)

func (a *app) logs() *cobra.Command {
	var query activity.Query
	var follow bool
	level := string(activity.Info)
	cmd := &cobra.Command{
		Use: "logs [NAME]", Aliases: []string{"log"},
		Short: "Show installs, loads, stderr, calls and decisions",
		Long: `Show installs, loads, stderr, calls and decisions, from all processes.
NAME is a plugin, PLUGIN/SERVER or a marketplace. With --follow, --json prints
an object on each line.`,
		Args: takes(0, 1), ValidArgsFunction: a.completes(installed(pluginName, serverRefs)),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if query.Limit < 0 {
				return usageError{errors.New("--lines cannot be negative")}
			}
			query = query.About(optional(args, 0))
			query.Level = activity.Level(level)
			if err := a.checkLogged(optional(args, 0)); err != nil && follow {
				a.warn(fault.Explain(err)) // it may be about to be installed
			} else if err != nil {
				return err
			}
			if follow {
				return a.followLogs(ctx, query)
			}
			events, _, err := a.manager.Activity.Tail(query)
			return showList(a, events, err, func(events []activity.Event) {
				if len(events) == 0 {
					a.hint("The log holds no such event.")
				}
				a.out.print(each(events, a.out.event)...)
			})
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing events as they happen")
	cmd.Flags().IntVarP(&query.Limit, "lines", "n", 1000, "show the last `N` events; 0 shows all")
	cmd.Flags().StringVar(&query.Text, "filter", "", "show only the events that hold `TEXT`")
	enumFlag(cmd, &level, "level", "show this level and above", "debug", "info", "warn", "error")
	return cmd
}

// checkLogged tells a typing mistake from a name with no events. The log of a removed plugin stays.
func (a *app) checkLogged(name string) error {
	plugin, _, _ := strings.Cut(name, "/")
	if name == "" || slices.Contains(marketplaceNames(a.manager, nil, ""), name) {
		return nil
	}
	_, err := a.manager.Reports.List(plugin)
	if !errors.Is(err, fault.Unknown) { // a damaged store is just when the log is wanted
		return nil
	}
	if events, _, _ := a.manager.Activity.Tail(activity.Query{Limit: 1}.About(name)); len(events) > 0 {
		return nil
	}
	return err
}

func (a *app) followLogs(ctx context.Context, query activity.Query) error {
	for event, err := range a.manager.Activity.Follow(ctx, query) {
		if err != nil || a.out.failure != nil {
			return err
		}
		if a.json {
			a.out.encode(event, "")
		} else {
			a.out.print(a.out.event(event))
		}
	}
	return ctx.Err()
}

// event is a line of the log. It is no table's row, because a log that is followed has no end to measure.
func (o *output) event(e activity.Event) string {
	const subjectWidth = 20
	subject := e.Plugin
	if e.Server != "" {
		subject += "/" + e.Server
	}
	subject = style.Clean(subject)
	agent := style.Clean(e.Agent)
	text := style.Clean(e.Text)
	took := style.Took(e.Took)
	if !o.terminal {
		return strings.Join([]string{e.Time.Format(time.RFC3339), style.Clean(string(e.Level)), subject, agent, text, took}, "\t")
	}
	layout := time.Stamp
	if e.Time.Local().Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		layout = time.TimeOnly
	}
	line := o.Dim.Render(e.Time.Local().Format(layout)) + " " + o.Level(e.Level) + " " + style.Pad(subject, subjectWidth) + "  " + text
	if aside := strings.TrimSpace(agent + " " + took); aside != "" {
		line += o.Dim.Render("  (" + aside + ")")
	}
	return line
}
