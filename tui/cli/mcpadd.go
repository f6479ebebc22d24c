package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins/install"
)

func (a *app) mcpAdd() *cobra.Command {
	var env, headers []string
	var transport string
	var answers install.ApplyOptions
	cmd := &cobra.Command{
		Use: "add NAME {URL | -- COMMAND...}", Short: "Install a plain MCP server as a plugin, or change it",
		Long: `Install a plain MCP server as a plugin called NAME. Add it again to change it.
Write a secret as ${VAR}, and give it with plugrack set. One that is typed here
is moved to the plugin's values.`,
		Example: `  plugrack mcp add files -- npx -y @modelcontextprotocol/server-filesystem .
  plugrack mcp add docs https://example.com/mcp --header 'X-Key: ${DOCS_KEY}'`,
		Args: takes(2, unlimited),
	}
	a.changesSet(cmd, func(ctx context.Context, set *install.Service, args []string) error {
		if cmd.ArgsLenAtDash() == 0 {
			return usageError{errors.New("give the server a NAME before --")}
		}
		server, err := install.ParseServer(args[0], args[1:], env, headers)
		if err != nil {
			return usageError{err}
		}
		// Without it, the -y of npx would be taken for consent.
		if server.Command != "" && cmd.ArgsLenAtDash() != 1 {
			return usageError{errors.New("put -- before a command, or https:// before a host")}
		}
		server.Type = transport
		server.Dir, _ = os.Getwd() // without it, a relative command is refused
		return a.carryOut(ctx, func(ctx context.Context) (*install.Plan, error) {
			return set.PlanServers(ctx, server)
		}, answers)
	})
	cmd.Flags().StringArrayVarP(&env, "env", "e", nil, "give the command the variable `K=V`; repeatable")
	cmd.Flags().StringArrayVarP(&headers, "header", "H", nil, "send the URL the header `'K: V'`; repeatable")
	enumFlag(cmd, &transport, "transport", "how to reach the URL; sse if it ends in /sse", "http", "sse")
	answerFlags(cmd, &answers)
	return cmd
}
