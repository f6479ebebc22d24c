package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/gateway"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/openapi"
)

func (a *app) tools() *cobra.Command {
	format := string(openapi.OpenAIChat)
	cmd := &cobra.Command{
		Use: "tools TARGET", Short: "Print a plugin's tool definitions as a JSON array",
		Long: "Print a plugin's tool definitions as a JSON array. A plugin with MCP servers must be\ninstalled first, since they are started to be asked.\n\n" + targetHelp,
		Args: takes(1, 1), ValidArgsFunction: a.completes(installed(pluginName)),
		RunE: a.run(func(ctx context.Context, args []string) error {
			var diagnostics []manifest.Diagnostic
			tools, err := downloading(ctx, a, func(ctx context.Context) (tools json.RawMessage, err error) {
				tools, diagnostics, err = a.manager.Tools(ctx, args[0], openapi.Format(format))
				return tools, err
			})
			for _, diagnostic := range diagnostics {
				a.warn(diagnostic.String())
			}
			if tools != nil {
				a.out.json(tools)
			}
			return err
		}),
	}
	enumFlag(cmd, &format, "schema-format", "the model API whose form to use", openapi.Formats()...)
	return cmd
}

func (a *app) call() *cobra.Command {
	var arguments string
	cmd := &cobra.Command{
		Use: "call PLUGIN[/SERVER] TOOL", Short: "Call one tool, under the same rules as an agent",
		Example: `  plugrack call notes add_note --args '{"text": "Buy milk"}' --yes`,
		Args:    takes(2, 2), ValidArgsFunction: a.completes(installed(pluginName), toolNames),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if !json.Valid([]byte(arguments)) || !strings.HasPrefix(strings.TrimSpace(arguments), "{") {
				return usageError{errors.New(`--args takes a JSON object, such as '{"city": "Oslo"}'`)}
			}
			result, err := a.manager.Call(ctx, plugins.CallRequest{
				Plugin: args[0], Tool: args[1], Arguments: json.RawMessage(arguments),
				Confirm: func(call gateway.Approval) (gateway.Answer, error) { return a.approve(ctx, call) },
			})
			if err != nil {
				return err
			}
			a.show(result, func() { a.out.foreign(strings.TrimSuffix(result.Text(), "\n") + "\n") })
			if result.IsError {
				return fmt.Errorf("%s reported an error", args[1])
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&arguments, "args", "{}", "the tool's arguments, as a `JSON` object")
	return cmd
}

func (a *app) approve(ctx context.Context, call gateway.Approval) (gateway.Answer, error) {
	if a.yes {
		return gateway.Once, nil
	}
	once := choice{"y", "yes", "yes, once"}
	tool := choice{"t", "tool", "always allow this tool"}
	server := choice{"s", "server", "always allow this server"}
	a.err.print(a.err.Approval(call)...)
	picked, err := a.choose(ctx, "Allow this call?", once, tool, server)
	return map[choice]gateway.Answer{once: gateway.Once, tool: gateway.AlwaysTool, server: gateway.AlwaysServer, no: gateway.No}[picked], err
}

func serverNames(m *plugins.Manager, args []string, _ string) []string {
	reports, err := m.List(args[0])
	if err != nil {
		return nil
	}
	return each(reports[0].MCPServers, func(s plugins.ServerReport) string { return s.Name })
}

func toolNames(m *plugins.Manager, args []string, typed string) []string {
	plugin, _, _ := strings.Cut(args[0], "/")
	var names []string
	for _, server := range serverNames(m, []string{plugin}, typed) {
		tools, _ := m.ServerTools(plugin, server)
		names = append(names, each(tools, func(t plugins.ServerTool) string { return t.Name })...)
	}
	return names
}
