package cli

import (
	"bufio"
	"context"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/tui/style"
)

func (a *app) login() *cobra.Command {
	return &cobra.Command{
		Use: "login PLUGIN[/SERVER]", Short: "Log in to a remote server with OAuth; works over SSH",
		Args: takes(1, 1), ValidArgsFunction: a.completes(installed(pluginName, serverRefs)),
		RunE: a.run(func(ctx context.Context, args []string) error {
			return a.conclude(nil, a.manager.Setup.Login(ctx, args[0], a.showLoginPage), "logged in to %s", args[0])
		}),
	}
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
		Use: "logout PLUGIN[/SERVER]", Short: "Forget a login",
		Args: takes(1, 1), ValidArgsFunction: a.completes(installed(pluginName, serverRefs)),
		RunE: a.run(func(_ context.Context, args []string) error {
			return a.conclude(nil, a.manager.Setup.Logout(args[0]), "logged out of %s", args[0])
		}),
	}
}
