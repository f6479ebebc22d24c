package oauth

import (
	"net/url"
	"testing"
)

// Logins are tested with a server behind them, in package mcpclient.

func TestRemoteServerCannotSendItsLoginToThisMachine(t *testing.T) {
	d := newDiscovery(&url.URL{Scheme: "https", Host: "mcp.acme.invalid"})
	for address, allowed := range map[string]bool{
		"https://login.acme.invalid": true, "http://login.acme.invalid": false,
		"http://127.0.0.1:1": false, "https://localhost": false, "file:///login": false, "": false,
	} {
		if err := d.allowAddress(address); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestCodeIsTakenOnlyFromTheIssuer(t *testing.T) {
	const issuer = "https://login.acme.invalid"
	for _, row := range []struct {
		sends bool
		iss   string
		taken bool
	}{
		{true, issuer, true}, {true, "", false}, {true, issuer + "/", false},
		{false, issuer, true}, {false, "", true}, {false, "https://other.invalid", false},
	} {
		_, err := provider{Issuer: issuer, SendsIssuer: row.sends}.codeIn(url.Values{"code": {"c"}, "iss": {row.iss}})
		if (err == nil) != row.taken {
			t.Errorf("%+v: %v", row, err)
		}
	}
}
