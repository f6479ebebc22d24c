package mcpclient_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/oauth"
	"github.com/plugrack/plugrack/plugins/mcptest"
)

var kinds = []mcptest.Kind{mcptest.Sessions, mcptest.PlainJSON, mcptest.Stateless, mcptest.LegacySSE}

func serveFunc(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func TestEveryTransportKeepsPayloads(t *testing.T) {
	specs := map[string]mcpclient.Spec{
		"stdio": child(mcptest.Good),
		"local": {Local: func(context.Context) (*mcp.Server, error) { return mcptest.NewServer(), nil }},
	}
	for _, kind := range kinds {
		specs[string(kind)] = remote(kind, mcptest.Serve(t, kind).URL)
	}
	for name, spec := range specs {
		t.Run(name, func(t *testing.T) {
			wantReady(t, spec)
			arguments := `{"n":9007199254740993,"unknown":[1.50,"` + strings.Repeat("é", 200_000) + `"]}`
			wantText(t, dial(t, spec).open().ask(call("echo", arguments, "")), `"structuredContent":`+arguments)
		})
	}
}

func TestStatelessRequestsCarryTheirHeaders(t *testing.T) {
	server := mcptest.Serve(t, mcptest.Stateless)
	c := dial(t, remote(mcptest.Stateless, server.URL))
	wantText(t, c.ask(`{"jsonrpc":"2.0","id":1,"method":"server/discover","params":{"_meta":{`+newMeta+`}}}`), "2026-07-28")
	wantText(t, c.ask(`{"jsonrpc":"2.0","id":2,"method":"tools/list","params":{"_meta":{`+newMeta+`}}}`), "regional")
	// The SDK's server refuses a call whose headers and body disagree.
	for _, arguments := range []string{`{"region":"eu"}`, `{"region":" Zürich\r\nX: y"}`, `{}`} {
		wantText(t, c.ask(call("regional", arguments, newMeta)), `"structuredContent":`+arguments)
	}
	if got := server.Requests()[2].Header; got.Get("Mcp-Param-Region") != "eu" || got.Get("Mcp-Name") != "regional" {
		t.Errorf("sent %v", got)
	}
}

func TestSessionHearsUnaskedNewsAndIsEnded(t *testing.T) {
	server := mcptest.Serve(t, mcptest.Sessions)
	spec := remote(mcptest.Sessions, server.URL)
	spec.Headers = map[string]string{"x-tenant": "acme", "accept": "text/plain"}
	c := dial(t, spec).open()
	server.Server.RemoveTools("wait")
	wantText(t, c.next(), "notifications/tools/list_changed")
	c.Close(mcpclient.ErrClosed)
	requests := server.Requests()
	last := requests[len(requests)-1]
	if last.Method != http.MethodDelete || last.Header.Get("X-Tenant") != "acme" || last.Header.Get("Mcp-Protocol-Version") != "2025-06-18" {
		t.Errorf("ended with %s %v", last.Method, last.Header)
	}
}

func TestForgottenSessionIsOpenedAgain(t *testing.T) {
	server := mcptest.Serve(t, mcptest.Sessions)
	c := dial(t, remote(mcptest.Sessions, server.URL)).open()
	for session := range server.Server.Sessions() {
		_ = session.Close()
	}
	wantText(t, c.ask(call("echo", `{"n":1}`, "")), `"id":7`, `"structuredContent":{"n":1}`)
}

func TestCancellingClosesTheRequest(t *testing.T) {
	for kind, meta := range map[mcptest.Kind]string{mcptest.Sessions: "", mcptest.Stateless: "," + newMeta} {
		t.Run(string(kind), func(t *testing.T) {
			server := mcptest.Serve(t, kind)
			c := dial(t, remote(kind, server.URL))
			if meta == "" {
				c.open()
			}
			ctx, cancel := context.WithCancel(t.Context())
			jsonrpc.Begin(ctx, c.Request, c.parse(call("wait", "{}", `"progressToken":"p"`+meta)))
			wantText(t, c.next(), "notifications/progress")
			requests := server.Requests()
			cancel()
			waitFor(t, "the request to close", func() bool { return requests[len(requests)-1].Context().Err() != nil })
		})
	}
}

func TestBrokenStreamIsResumed(t *testing.T) {
	address := serveFunc(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
		if r.Header.Get("Last-Event-ID") == "1" {
			fmt.Fprint(w, ": hello\r\ndata: {\"jsonrpc\":\"2.0\",\r\ndata: \"id\":7,\"result\":{}}\r\n\r\n")
		} else {
			fmt.Fprint(w, "id: 1\nretry: 1\ndata:\n\nid: 2\ndata: {\"half")
		}
	})
	if got := dial(t, remote(mcptest.Sessions, address)).ask(call("echo", "{}", "")); got != `{"jsonrpc":"2.0","id":7,"result":{}}` {
		t.Errorf("got %s", got)
	}
}

func TestUndeliveredRequestFailsAndTheClientLives(t *testing.T) {
	var status atomic.Int32
	server := mcptest.Serve(t, mcptest.Sessions, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if code := status.Load(); code != 0 {
				w.WriteHeader(int(code))
				return
			}
			next.ServeHTTP(w, r)
		})
	})
	c := dial(t, remote(mcptest.Sessions, server.URL)).open()
	for _, code := range []int32{503, 401, 0} {
		status.Store(code)
		_, err := c.try(call("echo", "{}", ""))
		if (err == nil) != (code == 0) || errors.Is(err, oauth.ErrNeedsLogin) != (code == 401) {
			t.Errorf("status %d: %v", code, err)
		}
	}
}

func TestOtherOriginsGetNothing(t *testing.T) {
	other := mcptest.Serve(t, mcptest.Sessions)
	redirect := serveFunc(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
	})
	endpoint := serveFunc(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", other.URL)
	})
	for _, spec := range []mcpclient.Spec{remote(mcptest.Sessions, redirect), remote(mcptest.LegacySSE, redirect), remote(mcptest.LegacySSE, endpoint)} {
		spec.Headers = map[string]string{"X-Key": "secret"}
		_, err := mcpclient.Check(limited(t), spec)
		wantText(t, err, "another origin")
	}
	if n := len(other.Requests()); n > 0 {
		t.Errorf("the other origin got %d requests", n)
	}
}

func TestRedirectWithinTheOriginIsFollowed(t *testing.T) {
	server := mcptest.Serve(t, mcptest.Sessions, func(next http.Handler) http.Handler {
		mux := http.NewServeMux()
		mux.Handle("/mcp", http.RedirectHandler("/v2", http.StatusTemporaryRedirect))
		mux.Handle("/v2", next)
		return mux
	})
	wantReady(t, remote(mcptest.Sessions, server.URL))
}

func TestPlainHTTPIsRefusedBeforeAnyConnection(t *testing.T) {
	for _, kind := range []mcptest.Kind{mcptest.Sessions, mcptest.LegacySSE} {
		spec := remote(kind, "http://mcp.acme.invalid/mcp")
		ctx := httptrace.WithClientTrace(limited(t), &httptrace.ClientTrace{GetConn: func(host string) { t.Errorf("tried to reach %s", host) }})
		_, err := mcpclient.Check(ctx, spec)
		wantText(t, err, "HTTPS")
		wantText(t, mcpclient.Login(ctx, spec, nil), "HTTPS")
	}
}

func TestRemoteFailuresNameTheHostButNotTheKey(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	for want, address := range map[string]string{
		"cannot reach " + closed.Listener.Addr().String() + ": connect: connection refused": closed.URL,
		"404 Not Found": serveFunc(t, http.NotFound),
		"403 Forbidden: no seat for [redacted]": serveFunc(t, func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "no seat for "+r.FormValue("key"), http.StatusForbidden)
		}),
		"is not MCP": serveFunc(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }),
	} {
		spec := remote(mcptest.Sessions, address+"/hunter1?key=hunter2")
		spec.Secrets = []string{"hunter2"}
		_, err := mcpclient.Check(limited(t), spec)
		wantText(t, err, want, "127.0.0.1")
		if strings.Contains(fmt.Sprint(err), "hunter") {
			t.Errorf("the key got out: %v", err)
		}
	}
}

func TestRequestsAndLoginsGoThroughALLPROXY(t *testing.T) {
	asked := make(chan string, 10)
	proxy := serveFunc(t, func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Host
		w.WriteHeader(http.StatusBadGateway)
	})
	for _, name := range []string{"https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY", "all_proxy"} {
		t.Setenv(name, "")
	}
	t.Setenv("ALL_PROXY", proxy)
	spec := remote(mcptest.Sessions, "https://mcp.acme.invalid/mcp")
	_, checkErr := mcpclient.Check(limited(t), spec)
	loginErr := spec.OAuth.Login(limited(t), &url.URL{Scheme: "https", Host: "login.acme.invalid"}, oauth.Challenge{}, nil)
	if len(asked) != 2 || <-asked != "mcp.acme.invalid:443" || <-asked != "login.acme.invalid:443" {
		t.Errorf("the proxy was passed by: %v; %v", checkErr, loginErr)
	}
}
