package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/serve"
)

func (a *app) call() *cobra.Command {
	var arguments string
	cmd := &cobra.Command{
		Use: "call PLUGIN[/SERVER] TOOL", Short: "Call one tool, under the same rules as an agent",
		Example: `  plugrack call notes add_note --args '{"text": "Buy milk"}' --yes`,
		Args:    takes(2, 2), ValidArgsFunction: a.completes(installed(pluginName), toolNames),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if err := checkArguments(arguments); err != nil {
				return usageError{err}
			}
			result, err := a.manager.Servers.Call(ctx, serve.CallRequest{
				Plugin: args[0], Tool: args[1], Arguments: json.RawMessage(arguments),
				Confirm: func(call policy.Approval) (policy.Answer, error) { return a.approve(ctx, call) },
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

func checkArguments(arguments string) error {
	const want = `--args takes a JSON object, such as '{"city": "Oslo"}'`
	var value json.RawMessage
	if err := json.Unmarshal([]byte(arguments), &value); err != nil {
		return fmt.Errorf("%s: %w", want, err)
	}
	if value[0] != '{' {
		return errors.New(want)
	}
	return nil
}

func (a *app) approve(ctx context.Context, call policy.Approval) (policy.Answer, error) {
	if a.yes {
		return policy.Once, nil
	}
	once := choice{"y", "yes", "yes, once"}
	tool := choice{"t", "tool", "always allow this tool"}
	server := choice{"s", "server", "always allow this server"}
	a.err.print(a.err.Approval(call)...)
	picked, err := a.choose(ctx, "Allow this call?", once, tool, server)
	return map[choice]policy.Answer{once: policy.Once, tool: policy.AlwaysTool, server: policy.AlwaysServer, no: policy.No}[picked], err
}

func serverNames(m *plugins.Manager, args []string, _ string) []string {
	reports, err := m.Reports.List(args[0])
	if err != nil {
		return nil
	}
	return each(reports[0].MCPServers, func(s report.Server) string { return s.Name })
}

func toolNames(m *plugins.Manager, args []string, typed string) []string {
	plugin, _, _ := strings.Cut(args[0], "/")
	var names []string
	for _, server := range serverNames(m, []string{plugin}, typed) {
		tools, _ := m.Policy.ServerTools(plugin, server)
		names = append(names, each(tools, func(t policy.ServerTool) string { return t.Name })...)
	}
	return names
}
