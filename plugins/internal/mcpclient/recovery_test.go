package mcpclient_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httputil"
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

// onCall answers the first tool call with status and body.
func onCall(status int, header http.Header, body string) func(http.Handler) http.Handler {
	var done atomic.Bool
	return mcptest.Intercept(func(w http.ResponseWriter, _ *http.Request, method string) bool {
		if method != mcpclient.MethodCallTool || done.Swap(true) {
			return false
		}
		maps.Copy(w.Header(), header)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
		return true
	})
}

func TestSessionThatIsLostWithA400IsOpenedAgain(t *testing.T) {
	for _, kind := range []mcptest.Kind{mcptest.Sessions, mcptest.LegacySSE} {
		lost := onCall(400, nil, `{"jsonrpc":"2.0","id":7,"error":{"code":-32000,"message":"Bad Request: No valid session ID provided"}}`)
		c := dial(t, remote(kind, mcptest.Serve(t, kind, lost).URL)).open()
		wantText(t, c.ask(call("echo", `{"n":1}`, "")), `"structuredContent":{"n":1}`)
	}
}

func TestBadArgumentIsNoLostSession(t *testing.T) {
	refused := onCall(400, nil, `{"jsonrpc":"2.0","id":7,"error":{"code":-32602,"message":"session_id is required"}}`)
	c := dial(t, remote(mcptest.Sessions, mcptest.Serve(t, mcptest.Sessions, refused).URL)).open()
	wantText(t, c.ask(call("echo", "{}", "")), "session_id is required")
}

func TestOpenCallIsNotRepeatedWhenAnotherFindsTheSessionLost(t *testing.T) {
	var calls atomic.Int32
	server := mcptest.Serve(t, mcptest.LegacySSE, mcptest.Intercept(func(w http.ResponseWriter, r *http.Request, method string) bool {
		lost := method == mcpclient.MethodCallTool && calls.Add(1) == 2
		if lost {
			http.NotFound(w, r)
		}
		return lost
	}))
	c := dial(t, remote(mcptest.LegacySSE, server.URL)).open()
	waiting := jsonrpc.Begin(limited(t), c.Request, c.parse(call("wait", "{}", `"progressToken":"p"`)).With("id", nil))
	wantText(t, c.next(), "notifications/progress")
	wantText(t, c.ask(call("echo", `{"n":1}`, "")), `"structuredContent":{"n":1}`)
	if err := (<-waiting).Err; err == nil || calls.Load() != 3 {
		t.Errorf("after %d calls the open one ended with %v", calls.Load(), err)
	}
}

func TestEndedSSEStreamFailsItsCallsAndIsReopened(t *testing.T) {
	streams := make(chan context.CancelFunc, 10)
	server, err := url.Parse(mcptest.Serve(t, mcptest.LegacySSE).URL)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(server)
	address := serveFunc(t, func(w http.ResponseWriter, r *http.Request) {
		ctx, cut := context.WithCancel(r.Context())
		defer cut()
		if r.Method == http.MethodGet {
			streams <- cut
		}
		proxy.ServeHTTP(w, r.WithContext(ctx))
	})
	c := dial(t, remote(mcptest.LegacySSE, address)).open()
	waiting := jsonrpc.Begin(limited(t), c.Request, c.parse(call("wait", "{}", `"progressToken":"p"`)))
	wantText(t, c.next(), "notifications/progress")
	cut := <-streams
	cut()
	wantText(t, (<-waiting).Err, "ended the event stream")
	wantText(t, c.ask(call("echo", `{"n":1}`, "")), `"structuredContent":{"n":1}`)
}

func TestRefusalCarriesTheServersReason(t *testing.T) {
	const nullID = `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"no seat for hunter2"}}`
	for _, row := range []struct {
		status int
		header http.Header
		body   string
		want   string
	}{
		{403, nil, `{"message":"no seat for hunter2"}`, "403 Forbidden: no seat for [redacted]"},
		{403, nil, strings.Replace(nullID, "null", "7", 1), "403 Forbidden: no seat"},
		{429, http.Header{"Retry-After": {"30"}}, "slow down", "slow down (Retry-After: 30)"},
		{401, http.Header{"Www-Authenticate": {`Bearer error_description="no seat"`}}, "", "wants a login (no seat)"},
		{400, nil, nullID, "no seat for [redacted]"},
		{200, nil, nullID, "no seat for [redacted]"},
	} {
		spec := remote(mcptest.Sessions, mcptest.Serve(t, mcptest.Sessions, onCall(row.status, row.header, row.body)).URL)
		spec.Secrets = []string{"hunter2"}
		_, err := dial(t, spec).open().try(call("echo", "{}", ""))
		wantText(t, err, row.want)
	}
}

func TestRefusedKeyIsNotTakenForAMissingLogin(t *testing.T) {
	spec, _ := protected(t, mcptest.Sessions)
	spec.Headers = map[string]string{"authorization": "Bearer expired"}
	spec.Keys = []string{"ACME_TOKEN"}
	_, err := mcpclient.Check(limited(t), spec)
	if _, ok := errors.AsType[*mcpclient.KeyError](err); !ok || errors.Is(err, oauth.ErrNeedsLogin) {
		t.Errorf("got %v", err)
	}
	// This server names its OAuth metadata, and the key leaves room for a token.
	spec.Headers = map[string]string{"X-Api-Key": "valid"}
	wantNeedsAuth(t, spec)
}

func TestNameOutsideASCIIIsEncodedInItsHeader(t *testing.T) {
	server := mcptest.Serve(t, mcptest.Stateless)
	server.Server.AddPrompt(&mcp.Prompt{Name: "résumé"}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Description: "found"}, nil
	})
	c := dial(t, remote(mcptest.Stateless, server.URL))
	wantText(t, c.ask(`{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"résumé","_meta":{`+newMeta+`}}}`), "found")
	wantText(t, server.Requests()[0].Header.Get("Mcp-Name"), "=?base64?csOpc3Vtw6k=?=")
}

func TestToolWithABadHeaderIsLeftOutAndLogged(t *testing.T) {
	address := serveFunc(t, func(w http.ResponseWriter, _ *http.Request) {
		tool := func(name, properties string) json.RawMessage {
			return fmt.Appendf(nil, `{"name":%q,"inputSchema":{"properties":{%s}}}`, name, properties)
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":1,"result":{"tools":[%s,%s,%s,%s]}}`,
			tool("bad-name", `"a":{"type":"string","x-mcp-header":"A B"}`),
			tool("good", `"x-mcp-header":true,"a":{"properties":{"b":{"type":["string","null"],"x-mcp-header":"B"}}}`),
			tool("bad-type", `"a":{"type":"number","x-mcp-header":"A"}`),
			tool("bad-twice", `"a":{"type":"string","x-mcp-header":"A"},"b":{"type":"string","x-mcp-header":"a"}`))
	})
	spec := remote(mcptest.Stateless, address)
	log := logOf(&spec)
	listing := dial(t, spec).ask(`{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"_meta":{` + newMeta + `}}}`)
	if strings.Contains(listing, "bad-") || !strings.Contains(listing, "good") {
		t.Errorf("listed %s", listing)
	}
	wantText(t, log, "bad-name", "bad-type", "bad-twice")
}
