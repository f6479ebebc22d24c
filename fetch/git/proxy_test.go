package git

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/web"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

// proxiedURL has the name in the test server's certificate. It is only ever given to a proxy on loopback.
const proxiedURL = "https://example.com/acme/tools.git"

// startProxy returns the address of a CONNECT proxy that wants acme's password, and leads every host to server.
func startProxy(t *testing.T, server *fetchtest.Server, password string) string {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("acme:"+password)) {
			w.Header().Set("Proxy-Authenticate", `Basic realm="proxy"`)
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
	server, repo := serve(t, fetchtest.Options{})
	repo.Commit(files{"a": "a"})
	proxy := startProxy(t, server, "s3cret^%z")
	try := func(login string) error {
		t.Setenv("HTTPS_PROXY", "http://"+login+proxy)
		err := openError(t.Context(), t, newClient(t), proxiedURL)
		wantNoSecret(t, err)
		return err
	}
	must(t, try("acme:s3cret^%z@"))
	must(t, try("acme:s3cret%5E%25z@"))
	wantError(t, try(""), web.ErrProxyLogin)
	wantError(t, try("acme:s3cret@"), web.ErrProxyLogin)
	wantError(t, try("acme@"), ErrAuth)

	useHelper(t, server, "http://"+proxy, "s3cret^%z")
	must(t, try("acme@"))
}
