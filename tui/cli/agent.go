package cli

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/present"
)

func (a *app) agent() *cobra.Command {
	cmd := group("agent", "Hand plugins to your coding agents",
		a.agentList(),
		a.agentChange("connect", "Give an agent the plugins, now and after each change", (*agent.Service).Connect),
		a.agentChange("disconnect", "Take from an agent all that plugrack gave it", (*agent.Service).Disconnect),
		a.agentSync(), a.agentLimit(), a.agentPrefer(), a.agentDirect())
	cmd.Aliases = []string{"agents"}
	return cmd
}

func agentNames() []string {
	return agent.Names(agent.All())
}

func checkAgents(names ...string) error {
	for _, name := range names {
		if _, err := agent.Parse(name); err != nil {
			return usageError{err}
		}
	}
	return nil
}

func (a *app) agentList() *cobra.Command {
	return &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List the agents, and which are found and connected",
		Args: takes(0, 0),
		RunE: a.run(func(context.Context, []string) error {
			agents, err := a.manager.Agents.List()
			return showList(a, agents, err, a.printAgents)
		}),
	}
}

func (a *app) printAgents(agents []agent.Agent) {
	t := a.out.table("AGENT", "STATE", "PLUGINS", "COMMAND")
	for _, ag := range present.FoundFirst(agents, agent.Agent.Here) {
		state := styled("not found", a.out.Dim)
		count := ""
		switch {
		case ag.Error != "":
			state = styled("failed", a.out.Bad)
		case ag.Connected && ag.Restart:
			state = styled("connected, restart it", a.out.Warn)
		case ag.Connected:
			state = styled("connected", a.out.Good)
		case ag.Found:
			state = plain("not connected")
		}
		if ag.Connected {
			count = strconv.Itoa(ag.Plugins)
		}
		t.add(plain(ag.Name), state, plain(count), plain(ag.Path))
		t.note(a.out.Problem(ag.Error, ag.Fix))
	}
	t.print()
}

func (a *app) agentChange(verb, short string, change func(*agent.Service, context.Context, string) ([]fault.Notice, error)) *cobra.Command {
	return &cobra.Command{
		Use: verb + " AGENT", Short: short, Long: short + ".\nAGENT is " + words.List(agentNames(), "or") + ".",
		Args: takes(1, 1), ValidArgsFunction: a.completes(oneOf(agentNames()...)),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if err := checkAgents(args[0]); err != nil {
				return err
			}
			notices, err := a.reachAgents(func() ([]fault.Notice, error) { return change(a.manager.Agents, ctx, args[0]) })
			return a.conclude(notices, err, "%s %sed", args[0], verb)
		}),
	}
}

func (a *app) agentSync() *cobra.Command {
	return &cobra.Command{
		Use: "sync", Short: "Bring the connected agents up to date, as after a failure",
		Args: takes(0, 0),
		RunE: a.run(func(ctx context.Context, _ []string) error {
			notices, err := a.reachAgents(func() ([]fault.Notice, error) { return a.manager.Agents.Sync(ctx) })
			return a.conclude(notices, err, "the connected agents are up to date")
		}),
	}
}

func (a *app) agentLimit() *cobra.Command {
	agents := slices.Repeat([]completer{oneOf(agentNames()...)}, len(agentNames()))
	return &cobra.Command{
		Use: "limit PLUGIN [AGENT]...", Short: "Give a plugin to these agents only; with none, to all",
		Args: takes(1, unlimited), ValidArgsFunction: a.completes(slices.Insert(agents, 0, installed(pluginName))...),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if err := checkAgents(args[1:]...); err != nil {
				return err
			}
			notices, err := a.reachAgents(func() ([]fault.Notice, error) { return a.manager.Agents.Limit(ctx, args[0], args[1:]) })
			return a.conclude(notices, err, "%s is for %s", args[0], cmp.Or(strings.Join(args[1:], ", "), "all agents"))
		}),
	}
}

func (a *app) agentPrefer() *cobra.Command {
	return &cobra.Command{
		Use: "prefer PLUGIN", Short: "Turn off an agent's own copy of a plugin, so that plugrack's holds",
		Long: `Turn off the copies of a plugin that connected agents run without plugrack,
for you and in the current project. Nothing is uninstalled, and a project's
shared settings stay as they are where the agent has a private file.`,
		Args: takes(1, 1), ValidArgsFunction: a.completes(installed(pluginName)),
		RunE: a.run(func(ctx context.Context, args []string) error {
			notices, err := a.reachAgents(func() ([]fault.Notice, error) { return a.manager.Agents.Prefer(ctx, args[0]) })
			return a.conclude(notices, err, "the connected agents run no other copy of %s here", args[0])
		}),
	}
}

func (a *app) agentDirect() *cobra.Command {
	return &cobra.Command{
		Use:   "direct PLUGIN/SERVER on|off",
		Short: "Let agents reach a remote server without the gateway",
		Long: `Let agents reach a remote server without the gateway. Use this where a provider
will not log plugrack in, but knows the agent. Approval is then up to the agent:
plugrack's rules and log do not apply.`,
		Args: takes(2, 2), ValidArgsFunction: a.completes(installed(serverRefs), oneOf("on", "off")),
		RunE: a.run(func(ctx context.Context, args []string) error {
			plugin, server, direct, err := parseServerSwitch(args)
			if err != nil {
				return err
			}
			route := "through the gateway"
			if direct {
				route = "directly"
			}
			notices, err := a.reachAgents(func() ([]fault.Notice, error) {
				return a.manager.Agents.SetDirect(ctx, plugin, server, direct)
			})
			return a.conclude(notices, err, "agents reach %s %s", args[0], route)
		}),
	}
}
