package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/example"
	"github.com/plugrack/plugrack/plugins/serve"
)

func (a *app) mcp() *cobra.Command {
	return group("mcp", "Add a plain MCP server, or serve the plugins to any MCP client", a.mcpAdd(), a.mcpRun(), a.mcpConfig(), a.mcpEager())
}

func (a *app) mcpRun() *cobra.Command {
	var o serve.GatewayOptions
	var sharedKey string
	cmd := &cobra.Command{
		Use: "run PLUGIN SERVER", Short: "Be the gateway for one server, on stdio; agents start this",
		Args: func(cmd *cobra.Command, args []string) error {
			if sharedKey != "" {
				return takes(0, 0)(cmd, args)
			}
			return takes(2, 2)(cmd, args)
		},
		ValidArgsFunction: a.completes(installed(pluginName), serverNames),
	}
	a.runForAgent(cmd, func(ctx context.Context, args []string) error {
		a.manager.Agents.RenewLauncher()
		switch {
		case o.MaxToolName != 0 && o.MaxToolName < serve.MinToolName:
			return usageError{fmt.Errorf("--max-tool-name is at least %d, or 0 for no limit", serve.MinToolName)}
		case o.ApprovalTimeout <= 0:
			return usageError{fmt.Errorf("--approval-timeout must be positive, such as %s", serve.DefaultApprovalTimeout)}
		}
		if a.interactive {
			a.hint("Waiting for an MCP client on stdin. To make one call, use plugrack call.")
		}
		// An agent that closes the pipe must not kill the gateway before it has stopped its server.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		// There is a gateway for each server of each agent, and most of its heap would be garbage.
		debug.SetGCPercent(40)
		runtime.GOMAXPROCS(1) // each further one has caches of its own, and a relay needs none
		if o.Agent != "" {
			o.View = serve.View{Root: takeVariable(serve.RootVariable), Version: takeVariable(serve.VersionVariable)}
			o.AgentAsks = takeVariable(agent.AsksVariable) != ""
			agent.RestoreEnvironment()
		}
		if sharedKey != "" {
			return a.manager.Servers.RunSharedGateway(ctx, sharedKey, os.Stdin, os.Stdout, o)
		}
		return a.manager.Servers.RunGateway(ctx, args[0], args[1], os.Stdin, os.Stdout, o)
	})
	cmd.Flags().IntVar(&o.MaxToolName, "max-tool-name", 0, "give tool names longer than `N` an alias")
	cmd.Flags().DurationVar(&o.ApprovalTimeout, "approval-timeout", serve.DefaultApprovalTimeout, "the `TIME` to wait for an answer")
	cmd.Flags().StringVar(&o.Agent, "agent", "", "the connected `AGENT`, which checks calls itself")
	cmd.Flags().StringVar(&sharedKey, "shared", "", "serve the `KEY` that several plugins declare")
	return cmd
}

// takeVariable removes a variable that is meant for this process, and that its server must not inherit.
func takeVariable(name string) string {
	value := os.Getenv(name)
	_ = os.Unsetenv(name) // it fails only for an empty name
	return value
}

func (a *app) mcpConfig() *cobra.Command {
	return &cobra.Command{
		Use: "config [NAME]...", Short: "Print an mcpServers block for any MCP client",
		ValidArgsFunction: a.completesAll(installed(pluginName)),
		RunE: a.run(func(_ context.Context, names []string) error {
			config, err := a.manager.Servers.Config(names...)
			if err == nil {
				a.out.json(config)
			}
			return err
		}),
	}
}

func (a *app) mcpEager() *cobra.Command {
	return &cobra.Command{
		Use:   "eager PLUGIN/SERVER on|off",
		Short: "Start a local server with each session, not at its first use",
		Long: `Start a local server with each session, not at its first use. Turn this on for
a server that has work to do before any call, such as watching files.`,
		Args: takes(2, 2), ValidArgsFunction: a.completes(installed(serverRefs), oneOf("on", "off")),
		RunE: a.run(func(_ context.Context, args []string) error {
			plugin, server, on, err := parseServerSwitch(args)
			if err != nil {
				return err
			}
			start := "at its first use"
			if on {
				start = "with each session"
			}
			return a.conclude(nil, a.manager.Servers.SetEager(plugin, server, on), "%s starts %s", args[0], start)
		}),
	}
}

// parseServerSwitch reads the arguments PLUGIN/SERVER on|off.
func parseServerSwitch(args []string) (plugin, server string, on bool, err error) {
	plugin, server, _ = strings.Cut(args[0], "/")
	if server == "" || args[1] != "on" && args[1] != "off" {
		err = usageError{fmt.Errorf("expected PLUGIN/SERVER and on or off, not %q", strings.Join(args, " "))}
	}
	return plugin, server, args[1] == "on", err
}

func (a *app) exampleServer() *cobra.Command {
	return &cobra.Command{
		Use: "example-server", Short: "Be the example plugin's MCP server", Hidden: true, Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			a.started = true
			return example.Serve(cmd.Context(), stdin{cmd.Context()}, os.Stdout)
		},
	}
}
