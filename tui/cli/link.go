package cli

import (
	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/link"
)

func (a *app) watchLinks() *cobra.Command {
	return &cobra.Command{
		Use: link.Command, Short: "Apply the edits to linked plugins; install --link starts this", Hidden: true, Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			a.started = true
			a.manager, err = a.Open(plugins.Options{})
			if err != nil {
				return err
			}
			return a.manager.Links.Watch(cmd.Context())
		},
	}
}
