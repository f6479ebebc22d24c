package fetch

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

func setProxy(t *testing.T, address string) {
	for _, name := range []string{"https_proxy", "no_proxy", "NO_PROXY", "ALL_PROXY", "all_proxy"} {
		t.Setenv(name, "")
	}
	t.Setenv("HTTPS_PROXY", address)
}

func TestProxyFollowsGitsRules(t *testing.T) {
	setProxy(t, "127.0.0.1")
	t.Setenv("NO_PROXY", "other.example, .near.example")
	config, err := parseConfig("config", `
[http "https://*.acme.example/open"]
	proxy =
[http "https://*.acme.example"]
	proxy = socks5://127.0.0.1:2`)
	must(t, err)
	for address, want := range map[string]string{
		"https://far.example/r":             "http://127.0.0.1:1080",
		"https://near.example/r":            "<nil>",
		"https://git.acme.example/r":        "socks5://127.0.0.1:2",
		"https://git.acme.example/opener/r": "socks5://127.0.0.1:2",
		"https://git.acme.example/open/r":   "<nil>",
	} {
		u, err := url.Parse(address)
		must(t, err)
		if got, err := gitConfig(config).route(u).proxyFor(u, nil); fmt.Sprint(got) != want {
			t.Errorf("%s goes by %v (%v), want %s", address, got, err, want)
		}
	}
}

// startProxy returns the address of a CONNECT proxy that wants acme's password, and leads every host to server.
func startProxy(t *testing.T, server *fetchtest.Server, password string) string {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("acme:"+password)) {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		far, err := new(net.Dialer).DialContext(r.Context(), "tcp", strings.TrimPrefix(server.URL, "https://"))
		if err != nil {
			return
		}
		defer far.Close()
		near, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer near.Close()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	}))
	t.Cleanup(proxy.Close)
	return proxy.Listener.Addr().String()
}

func TestThroughAProxyWithAPassword(t *testing.T) {
	t.Setenv("GIT_ASKPASS", "")
	server, repo := serve(t, fetchtest.Options{})
	repo.Commit(files{"a": "a"})
	proxy := startProxy(t, server, "s3cret^%z")
	try := func(login string) error {
		setProxy(t, "http://"+login+proxy)
		err := openError(t.Context(), t, newClient(t), "https://example.com/acme/tools.git") // the name in the server's certificate
		wantNoSecret(t, err)
		return err
	}
	must(t, try("acme:s3cret^%z@"))
	must(t, try("acme:s3cret%5E%25z@"))
	wantError(t, try(""), nil, "proxy "+proxy+" wants a login")
	wantError(t, try("acme:s3cret@"), nil, "wants a login")
	wantError(t, try("acme:s3cret/z@"), nil, "%2F")
	wantError(t, try("acme@"), ErrAuth, "wants a login")

	actions := useHelper(t, server, "http://"+proxy, "s3cret^%z")
	must(t, try("acme@"))
	if actions() != "get store" {
		t.Errorf("the helper was told %q", actions())
	}
	appendConfig(t, server, "[http]\nproxy = acme:s3cret^%z@"+proxy+"\n")
	must(t, try("overruled:x@"))
}
