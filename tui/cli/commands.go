package cli

import "github.com/spf13/cobra"

// addCommands is the one list of commands, in the order of the help.
func (a *app) addCommands(root *cobra.Command) {
	addSection(root, "Find plugins",
		a.marketplace(),
		a.search(),
		a.info(),
	)
	addSection(root, "Install and remove",
		a.install(),
		a.importCommand(),
		a.list(),
		a.status(),
		a.setEnabled(true),
		a.setEnabled(false),
		a.remove(),
	)
	addSection(root, "Update",
		a.update(),
		a.diff(),
		a.pin(),
		a.unpin(),
		a.rollback(),
		a.lock(),
		a.restore(),
	)
	addSection(root, "Share with a team",
		a.project(),
	)
	addSection(root, "Use",
		a.agent(),
		a.skills(),
		a.set(),
		a.login(),
		a.logout(),
		a.tools(),
		a.call(),
		a.policy(),
		a.approvals(),
		a.mcp(),
		a.logs(),
		a.usage(),
	)
	addSection(root, "Write a plugin",
		a.newPlugin(),
		a.validate(),
	)
	root.AddCommand(
		a.doctor(),
		a.versionCommand(),
		a.man(),
		a.exampleServer(),
		a.hook(),
		a.watchLinks(),
	)
}

func addSection(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}
