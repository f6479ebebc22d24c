package cli

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/toolschema"
)

func (a *app) tools() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use: "tools TARGET", Short: "Print a plugin's tool definitions as a JSON array",
		Long: "Print a plugin's tool definitions as a JSON array. A plugin with MCP servers\nmust be installed first, since they are started to be asked.\n\n" + targetHelp,
		Args: takes(1, 1), ValidArgsFunction: a.completes(installed(pluginName)),
		RunE: a.run(func(ctx context.Context, args []string) error {
			var diagnostics []manifest.Diagnostic
			tools, err := downloading(ctx, a, func(ctx context.Context) (tools json.RawMessage, err error) {
				tools, diagnostics, err = a.manager.Servers.Tools(ctx, args[0], cmp.Or(toolschema.Format(format), toolschema.OpenAIChat))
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
	enumFlag(cmd, &format, "schema-format", "the model API's form, by default the first of", toolschema.Formats()...)
	return cmd
}
