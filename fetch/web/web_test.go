package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func TestCheckEndpoint(t *testing.T) {
	for text, want := range map[string]bool{
		"https://acme.example/x": true, "http://localhost:1/x": true, "http://127.9.9.9/": true, "http://[::1]:1/": true,
		"http://acme.example/": false, "http://localhost.acme.example/": false, "http://127.0.0.1.acme.example/": false,
		"http://0.0.0.0/": false, "ftp://localhost/": false, "https:///x": false, "https://me@acme.example/": false,
	} {
		u, err := url.Parse(text)
		must(t, err)
		if err := CheckEndpoint(u); (err == nil) != want {
			t.Errorf("CheckEndpoint(%s) = %v", text, err)
		}
	}
}

func TestARemoteHostCannotRedirectToThisMachine(t *testing.T) {
	from := []*http.Request{httptest.NewRequest(http.MethodGet, "https://acme.test/doc", nil)}
	for to, followed := range map[string]bool{
		"https://cdn.test/doc": true, "https://localhost/doc": false, "https://app.localhost./doc": false, "https://[::ffff:0.0.0.0]/doc": false,
	} {
		if err := checkRedirect(httptest.NewRequest(http.MethodGet, to, nil), from); (err == nil) != followed {
			t.Errorf("%s: got %v", to, err)
		}
	}
}

func TestGet(t *testing.T) {
	var flaky atomic.Int64
	server := fetchtest.New(t, fetchtest.Options{Intercept: func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/doc", http.StatusFound)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/plain":
			http.Redirect(w, r, "http://"+r.Host+"/doc", http.StatusFound)
		case "/endless":
			for r.Context().Err() == nil {
				_, _ = w.Write(make([]byte, 1000))
			}
		case "/doc":
			if flaky.Add(1) == 1 {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			fmt.Fprint(w, "hello")
		default:
			http.NotFound(w, r)
		}
	}})
	server.Setenv(t)
	c := NewTransport()
	body, final, err := c.Get(t.Context(), server.URL+"/moved", 5)
	if err != nil || string(body) != "hello" || final.Path != "/doc" {
		t.Errorf("got %q from %s, %v", body, final, err)
	}
	for path, says := range map[string]string{
		"/doc": "limit of 4 bytes", "/endless": "limit", "/loop": "redirects more", "/plain": "away from HTTPS", "/absent": "404",
	} {
		_, _, err := c.Get(t.Context(), server.URL+path, 4)
		if text := fmt.Sprint(err); !strings.Contains(text, path) || !strings.Contains(text, says) {
			t.Errorf("%s: got %v, want it to say %q", path, err, says)
		}
	}
}

func TestProxyVariables(t *testing.T) {
	for _, tc := range []struct{ https, all, host, want string }{
		{https: "proxy.test:3128", host: "far.test", want: "http://proxy.test:3128"},
		{all: "socks5://proxy.test:2", host: "far.test", want: "socks5://proxy.test:2"},
		{https: "http://me:a^b@proxy.test", all: "socks5://other.test", host: "far.test", want: "http://me:a%5Eb@proxy.test"},
		{all: "proxy.test:1", host: "near.test", want: "<nil>"},
		{all: "proxy.test:1", host: "127.0.0.1", want: "<nil>"},
	} {
		t.Setenv("https_proxy", "")
		t.Setenv("all_proxy", "")
		t.Setenv("no_proxy", "other.test, .near.test")
		t.Setenv("HTTPS_PROXY", tc.https)
		t.Setenv("ALL_PROXY", tc.all)
		if got, err := Proxy(&url.URL{Scheme: "https", Host: tc.host}); err != nil || fmt.Sprint(got) != tc.want {
			t.Errorf("%+v: got %v (%v)", tc, got, err)
		}
	}
}
