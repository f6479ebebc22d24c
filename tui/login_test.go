package tui

import (
	"fmt"
	"testing"

	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/mcptest"
)

// refusedLogin starts a login that authority refuses.
func refusedLogin(t *testing.T, authority *mcptest.Authority) (*world, *driver) {
	w := stocked(t)
	remote := mcptest.Serve(t, mcptest.Sessions, authority.Protect)
	w.install(install.ApplyOptions{}, w.folder("remote", fmt.Sprintf(`{"mcpServers": {"api": {"type": "http", "url": %q}}}`, remote.URL)))
	d := drive(t, w.Manager)
	d.press("enter", "j")
	d.see("needs auth")
	d.rest()
	d.press("s")
	d.see("The login cannot go on")
	return w, d
}

func TestOneKeyAcceptsAnotherIssuer(t *testing.T) {
	authority := mcptest.NewAuthority(t)
	authority.Issuer = "https://edge.acme.invalid"
	w, d := refusedLogin(t, authority)
	d.see(authority.Issuer)
	d.press("y")
	d.see("Log in to remote/api")
	d.press("ctrl+y")
	d.see("Copied the link")
	w.must(mcptest.Browse(d.copied()))
	d.seeRow("api", "ready, 5 tools")
}

func TestOneKeyGoesDirectWhereAProviderAdmitsOnlyListedClients(t *testing.T) {
	authority := mcptest.NewAuthority(t)
	authority.Closed = true
	_, d := refusedLogin(t, authority)
	d.see("API_CLIENT_ID")
	d.press("D")
	d.see("log in inside each agent")
}
