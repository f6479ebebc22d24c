package cli

import (
	"bufio"
	"context"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/tui/style"
)

func (a *app) login() *cobra.Command {
	var issuer string
	cmd := &cobra.Command{
		Use: "login PLUGIN[/SERVER]", Short: "Log in to a remote server with OAuth; works over SSH",
		Args: takes(1, 1), ValidArgsFunction: a.completes(installed(pluginName, serverRefs)),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if issuer != "" {
				if err := a.manager.Setup.AcceptIssuer(args[0], issuer); err != nil {
					return err
				}
			}
			return a.conclude(nil, a.manager.Setup.Login(ctx, args[0], a.showLoginPage), "logged in to %s", args[0])
		}),
	}
	cmd.Flags().StringVar(&issuer, "accept-issuer", "", "trust this server's OAuth issuer `URL` from now on")
	return cmd
}

func (a *app) showLoginPage(ctx context.Context, url string) (pasted string, err error) {
	a.err.print("Open this page in a browser, on any machine:", "", style.Clean(url), "",
		"If the browser ends at a page that does not load, paste that page's address here.")
	pasted, err = bufio.NewReader(stdin{ctx}).ReadString('\n')
	if pasted != "" { // with or without a line end
		return pasted, nil
	}
	return "", err
}

func (a *app) logout() *cobra.Command {
	return &cobra.Command{
		Use: "logout PLUGIN[/SERVER]", Short: "Delete a login, and revoke it",
		Args: takes(1, 1), ValidArgsFunction: a.completes(installed(pluginName, serverRefs)),
		RunE: a.run(func(ctx context.Context, args []string) error {
			notices, err := a.manager.Setup.Logout(ctx, args[0])
			return a.conclude(notices, err, "logged out of %s", args[0])
		}),
	}
}
