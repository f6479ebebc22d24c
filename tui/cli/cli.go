// Package cli is plugrack's command line. A command parses its arguments, calls
// the Manager and prints the result for a person, a pipe or --json.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/words"
)

// Program is what main gives the commands.
type Program struct {
	// Version is the release. If it is empty, the module's version stands in.
	Version string
	// Open returns the Manager. Only commands that need a store call it.
	Open func(plugins.Options) (*plugins.Manager, error)
	// TUI is what plugrack alone runs on a terminal.
	TUI func(context.Context, *plugins.Manager) error
}

// app is one run of the program.
type app struct {
	Program
	manager  *plugins.Manager
	out, err *output
	json     bool
	yes      bool
	// interactive is set when there is somebody to ask.
	interactive bool
	// quiet leaves out the line that says that the project waits.
	quiet bool
	// started tells a command's own errors from cobra's, which are all about usage.
	started bool
}

// Run carries out a command line on the process's standard streams, and returns the exit code.
func (p Program) Run(ctx context.Context, args []string) int {
	a := &app{Program: p, out: newOutput(os.Stdout), err: newOutput(os.Stderr)}
	a.interactive = a.err.terminal && term.IsTerminal(int(os.Stdin.Fd()))
	root := a.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		err = usageError{err}
	}
	if a.manager != nil {
		a.manager.Close()
	}
	return a.exit(ctx, cmd, errors.Join(err, a.out.failure))
}

// root sets no template for help: with one, the linker keeps every exported method of the program.
func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := group("plugrack", "Install plugins once, for all your coding agents")
	root.Long = `plugrack finds plugins in marketplaces, installs each once for your agents,
and reports whether their skills and MCP servers work.
The agents are ` + words.List(agent.Names(agent.All()), "and") + `.
With no command, on a terminal, it opens its full-screen interface.`
	root.Example = `  plugrack marketplace add example
  plugrack search
  plugrack install notes`
	root.Version = a.version()
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.RunE = a.openTUI
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as JSON")
	root.PersistentFlags().BoolVarP(&a.yes, "yes", "y", false, "consent without being asked")

	a.addCommands(root)
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Args = noSubcommand
		completion.RunE = showHelp // or an unknown shell would get help as its script
	}
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = func(_ *cobra.Command, args []string) error {
			topic, rest, _ := root.Find(args)
			return noSubcommand(topic, rest)
		}
	}
	return root
}

func (a *app) openTUI(cmd *cobra.Command, args []string) error {
	if !a.interactive || !a.out.terminal {
		return cmd.Help()
	}
	return a.runQuietly(func(ctx context.Context, _ []string) error { return a.TUI(ctx, a.manager) })(cmd, args)
}

// run makes a command's body, which finds a.manager open.
func (a *app) run(body func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		a.started = true
		debug.SetGCPercent(commandGCPercent)
		a.manager, err = a.openHere()
		if err != nil {
			return err
		}
		a.notify(a.manager.Agents.CatchUp(cmd.Context()))
		a.notify(a.manager.Links.Resume(cmd.Context()))
		err = body(cmd.Context(), args)
		a.notify(a.manager.Notices())
		if !a.quiet {
			a.notify(a.manager.Project.Status().Notice())
		}
		return err
	}
}

// runQuietly is run for a command that need not be told that the project waits.
func (a *app) runQuietly(body func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return a.run(func(ctx context.Context, args []string) error {
		a.quiet = true
		return body(ctx, args)
	})
}

func (a *app) openHere() (*plugins.Manager, error) {
	folder, _ := os.Getwd() // a folder that is gone is no project
	return a.Open(plugins.Options{Folder: folder})
}

// A command is short, and keeps most of what it reads from the store until it ends.
const commandGCPercent = 300

// runForAgent gives cmd a body that an agent's session starts. Its set is that of its
// launch line, wherever it runs, and it never rewrites the agent's config.
// Any other MCP client, which gives no --agent, gets what is in effect in its folder.
func (a *app) runForAgent(cmd *cobra.Command, body func(ctx context.Context, args []string) error) {
	var o plugins.Options
	cmd.Flags().StringVar(&o.ProjectKey, "project-key", "", "the `KEY` of the project that has the plugin")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		a.started = true
		if agent := cmd.Flags().Lookup("agent"); agent != nil && !agent.Changed {
			o.Folder, _ = os.Getwd()
		}
		a.manager, err = a.Open(o)
		if err != nil {
			return err
		}
		a.notify(a.manager.Links.Resume(cmd.Context()))
		return body(cmd.Context(), args)
	}
}

// group returns a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: noSubcommand, RunE: showHelp, SuggestionsMinimumDistance: 2}
	cmd.AddCommand(commands...)
	return cmd
}

func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }

func noSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return fmt.Errorf("unknown command %q", args[0])
}

const unlimited = -1

// takes checks the number of arguments, and that none is empty.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch usage := "usage: " + cmd.Parent().CommandPath() + " " + cmd.Use; {
		case len(args) < least:
			return fmt.Errorf("too few arguments; %s", usage)
		case most != unlimited && len(args) > most:
			return fmt.Errorf("unexpected argument %q; %s", args[most], usage)
		case slices.Contains(args, ""): // as from a variable that is not set; it must not read as one left out
			return fmt.Errorf("an argument is empty; %s", usage)
		}
		return nil
	}
}

// optional returns args[i], or "" if there are fewer.
func optional(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}
