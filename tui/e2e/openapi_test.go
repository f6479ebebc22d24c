package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// serveEcho answers with its name and the request that arrived.
func serveEcho(t testing.TB, name string) string {
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s got %s %s [%s]", name, r.Method, r.RequestURI, r.Header.Get("Authorization"))
	}))
	t.Cleanup(host.Close)
	return host.URL
}

func writeDocument(t testing.TB, document string) string {
	return filepath.Join(harness.WriteFiles(t, t.TempDir(), map[string]string{"api.yaml": document}), "api.yaml")
}

func TestAnyAPITakesAHostAndATokenOfTheUsersOwn(t *testing.T) {
	u := harness.NewUser(t)
	public := serveEcho(t, "public")
	own := serveEcho(t, "own")
	u.OK("install", "--yes", writeDocument(t, harness.LargeAPI(public+"/v1", 2)))
	call := func() string { return u.OK("call", "things", "getThing0", "--args", `{"id":"7"}`) }
	harness.Contains(t, call(), "public got GET /v1/things0/7 []")

	u.Pipe("for-public", "set", "things", "token")
	harness.Contains(t, call(), "[Bearer for-public]")
	moved := u.Pipe(own, "set", "things", "url")
	harness.Contains(t, moved.Stdout+moved.Stderr, "plugrack set things token")
	harness.Contains(t, call(), "own got GET /v1/things0/7 []")

	u.Pipe("for-own", "set", "things", "token")
	u.Pipe(own+"/api/v3", "set", "things", "url")
	harness.Contains(t, call(), "own got GET /api/v3/things0/7 [Bearer for-own]")
	harness.Contains(t, u.OK("status", "things", "--json"), `"target": "`+own+`/api/v3"`)
	for _, bad := range []string{"acme.test", "http://acme.test", "https://me:hunter2@acme.test"} {
		if r := u.Pipe(bad, "set", "things", "url"); r.Code == 0 || strings.Contains(r.String(), "hunter2") {
			t.Errorf("%s: %v", bad, r)
		}
	}
	u.OK("set", "things", "url", "--unset")
	harness.Contains(t, call(), "public got GET /v1/things0/7 []")
}

func TestAnAPIWithNoHTTPSWaitsForAURL(t *testing.T) {
	u := harness.NewUser(t)
	u.OK("install", "--yes", writeDocument(t, harness.LargeAPI("http://acme.test/v1", 2)))
	harness.Contains(t, u.Run("status", "--json").Stdout, `"needs-setup"`, "insecure-server")
	u.Pipe("early-token", "set", "things", "token")
	u.Pipe(serveEcho(t, "own"), "set", "things", "url")
	harness.Contains(t, u.OK("call", "things", "getThing0", "--args", `{"id":"7"}`), "own got GET /v1/things0/7 [Bearer early-token]")
}

func TestADocumentThatWillNotFitIsRefusedByName(t *testing.T) {
	document := writeDocument(t, "openapi: 3.0.3\npaths: {/: {get: {}}}\nx-values: ["+strings.Repeat("1,", 10<<20)+"1]")
	harness.Contains(t, harness.NewUser(t).Fails(1, "500 MB", "install", "--yes", document).Stderr, "api.yaml")
}

func connectToAPI(t testing.TB, u *harness.User) (*mcp.ClientSession, *mcp.CommandTransport) {
	transport := &mcp.CommandTransport{Command: u.Command("mcp", "run", "things", "api")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session, transport
}

func callAPI(t testing.TB, session *mcp.ClientSession, tool string, arguments map[string]any) string {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		t.Fatal(err)
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func onThing(operation string) map[string]any {
	return map[string]any{"operation": operation, "arguments": map[string]any{"id": "7"}}
}

func TestADocumentIsConvertedOnceWhateverTheBuild(t *testing.T) {
	u := harness.NewUser(t)
	u.OK("install", "--yes", writeDocument(t, harness.LargeAPI(serveEcho(t, "host"), 2)))
	kept, _ := filepath.Glob(filepath.Join(u.Store, "versions", "*", "api.jsonl"))
	if len(kept) != 1 {
		t.Fatalf("the install kept %v", kept)
	}
	// A mark in the conversion shows that the document is not read again.
	converted, _ := os.ReadFile(kept[0])
	folder := filepath.Dir(kept[0])
	harness.WriteFiles(t, folder, map[string]string{
		"api.jsonl":     strings.ReplaceAll(string(converted), "/things0", "/marked"),
		"contents.json": `{"key": "of another build"}`,
	})
	u.OK("status")
	session, _ := connectToAPI(t, u)
	harness.Contains(t, callAPI(t, session, "getThing0", map[string]any{"id": "7"}), "GET /marked/7")

	harness.WriteFiles(t, folder, map[string]string{"api.jsonl": string(converted[:len(converted)-9])})
	harness.Contains(t, u.OK("call", "things", "getThing0", "--args", `{"id":"7"}`), "GET /things0/7")
}

func TestALargeAPIHasFewToolsAndRulesOnItsOperations(t *testing.T) {
	u := harness.NewUser(t)
	u.OK("install", "--yes", writeDocument(t, harness.LargeAPI(serveEcho(t, "host"), 1200)))
	u.OK("call", "things", "search_operations")
	if listed := harness.RunJSON[[]struct{ MCPServers []struct{ Tools int } }](u, "list"); listed[0].MCPServers[0].Tools != 1200 {
		t.Errorf("after a look-up, the state is %+v", listed)
	}
	u.OK("policy", "things", "allow")
	u.OK("policy", "things/api/deleteThing9", "deny")
	session, _ := connectToAPI(t, u)
	list, err := session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var offered []string
	for _, tool := range list.Tools {
		offered = append(offered, fmt.Sprint(tool.Name, ":", tool.Annotations.ReadOnlyHint))
	}
	harness.Contains(t, fmt.Sprint(offered), "[search_operations:true describe_operation:true call_read_operation:true call_write_operation:false]")

	harness.Contains(t, callAPI(t, session, "search_operations", map[string]any{"query": "delete thing599"}), "match.\ndeleteThing599 (write")
	harness.Contains(t, callAPI(t, session, "describe_operation", map[string]any{"operation": "deleteThing599"}), `"required":["id"]`)
	harness.Contains(t, callAPI(t, session, "call_read_operation", onThing("getThing599")), "host got GET /things599/7")
	harness.Contains(t, callAPI(t, session, "call_write_operation", onThing("deleteThing8")), "host got DELETE /things8/7")
	harness.Contains(t, callAPI(t, session, "call_write_operation", onThing("deleteThing9")), "things/api/deleteThing9 did not run")
	harness.Contains(t, callAPI(t, session, "call_read_operation", onThing("deleteThing7")), "did not run", "call_write_operation")
	_ = session.Close()
	harness.Contains(t, u.OK("logs"), "getThing599", "deleteThing8", "deleteThing9")

	harness.Contains(t, u.OK("call", "things", "deleteThing1", "--args", `{"id":"7"}`), "host got DELETE /things1/7")
	if tools := harness.RunJSON[[]struct{ Name string }](u, "tools", "things", "--schema-format", "mcp"); len(tools) != 1200 {
		t.Errorf("tools prints %d", len(tools))
	}
}

// BenchmarkAPIGateway starts a gateway, lists its tools and makes one call. It also reports the gateway's peak memory.
func BenchmarkAPIGateway(b *testing.B) {
	for _, operations := range []int{2, 1200, 20_000} {
		b.Run(fmt.Sprint(operations), func(b *testing.B) {
			u := harness.NewUser(b)
			u.OK("install", "--yes", writeDocument(b, harness.LargeAPI(serveEcho(b, "host"), operations)))
			var peak float64
			for b.Loop() {
				session, transport := connectToAPI(b, u)
				if _, err := session.ListTools(b.Context(), nil); err != nil {
					b.Fatal(err)
				}
				harness.Contains(b, callAPI(b, session, "getThing0", map[string]any{"id": "7"}), "host got")
				peak = max(peak, peakMB(b, transport.Command.Process.Pid))
				_ = session.Close()
			}
			b.ReportMetric(peak, "peak-MB")
		})
	}
}
