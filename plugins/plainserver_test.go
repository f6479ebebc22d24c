package plugins_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
)

const serverKey = "hunter2-hunter2"

// keyedServer serves MCP at /mcp, /odd/place and /sse. Elsewhere than at /odd/place, it wants serverKey.
func keyedServer(t *testing.T) string {
	server := func(*http.Request) *mcp.Server { return mcp.NewServer(&mcp.Implementation{Name: "docs"}, nil) }
	guarded := func(next http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if !strings.Contains(r.Header.Get("Authorization")+r.URL.RawQuery, serverKey) {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(w, r)
		}
	}
	mux := http.NewServeMux()
	mux.Handle("/mcp", guarded(mcp.NewStreamableHTTPHandler(server, nil)))
	mux.Handle("/odd/place", mcp.NewStreamableHTTPHandler(server, nil))
	mux.Handle("/sse", mcp.NewSSEHandler(server, nil))
	host := httptest.NewServer(mux)
	t.Cleanup(host.Close)
	return host.URL
}

func (w *world) addServer(server install.Server) {
	w.t.Helper()
	w.must(w.carryOut(w.Install.PlanServers(w.t.Context(), server)))
}

func (w *world) loadsAs(name string, want activity.State) {
	w.t.Helper()
	reports, err := w.status(w.t.Context(), name)
	w.must(err)
	if reports[0].State != want {
		w.t.Fatalf("%s is %s, not %s: %+v", name, reports[0].State, want, reports[0].MCPServers)
	}
}

// keepsSecret fails if serverKey is in a lockfile, or in any file of the store but the values.
func (w *world) keepsSecret() (lock []byte) {
	w.t.Helper()
	lock, err := w.Install.Lock()
	w.must(err)
	files := w.tree(".")
	files["the lockfile"] = string(lock)
	for name, text := range files {
		if strings.Contains(text, serverKey) && !strings.HasSuffix(name, "values.json") {
			w.t.Fatalf("the secret is in %s", name)
		}
	}
	return lock
}

func docsAt(url, token string) install.Server {
	return install.Server{Name: "docs", URL: url, Headers: map[string]string{"Authorization": "Bearer " + token}}
}

func TestAPlainServerTravelsInALockfileWithoutItsSecret(t *testing.T) {
	w := newWorld(t)
	w.addServer(docsAt(keyedServer(t)+"/mcp?a=1&b=2", serverKey))
	w.loadsAs("docs", activity.Ready)
	if !w.planUpdate().Empty() {
		t.Error("a plain server has an update")
	}
	other := w.elsewhere()
	other.must(other.carryOut(other.Install.PlanRestore(t.Context(), "lock", bytes.NewReader(w.keepsSecret()))))
	other.loadsAs("docs", activity.NeedsSetup)
	other.must(other.set("docs", "DOCS_TOKEN", serverKey))
	other.loadsAs("docs", activity.Ready)
}

func TestAddingAServerAgainKeepsItsValuesForTheSameHostOnly(t *testing.T) {
	w := newWorld(t)
	host := keyedServer(t)
	w.addServer(docsAt(host+"/mcp", "a-wrong-key"))
	w.addServer(docsAt(host+"/mcp", serverKey))
	w.loadsAs("docs", activity.Ready)
	if plan, _ := w.Install.PlanServers(t.Context(), docsAt(host+"/mcp", serverKey)); !plan.Empty() {
		t.Error("the same again is a change")
	}
	w.write("plugin-data/docs/cache", "mine")
	w.addServer(docsAt(host+"/mcp?v=2", "${DOCS_TOKEN}"))
	w.loadsAs("docs", activity.Ready)
	w.says(w.read("plugin-data/docs/cache"), "mine")

	plan, err := w.Install.PlanServers(t.Context(), docsAt(keyedServer(t)+"/mcp", "${DOCS_TOKEN}"))
	w.must(err)
	w.says(fmt.Sprint(plan.Changes[0].Warnings), host)
	_, err = plan.Apply(t.Context(), install.ApplyOptions{AdoptData: true})
	w.must(err)
	w.loadsAs("docs", activity.NeedsSetup)
	if w.read("plugin-data/docs/cache") != "" {
		t.Error("the other host's server has the data")
	}
	w.addServer(docsAt(host+"/mcp", "${DOCS_TOKEN}"))
	w.loadsAs("docs", activity.Ready)
}

func TestAPlainServerDoesNotReplaceAnotherKindOfPlugin(t *testing.T) {
	w := newWorld(t)
	w.install(w.lone("acme/docs", "first").Name)
	err := w.carryOut(w.Install.PlanServers(t.Context(), docsAt("http://127.0.0.1:1", "x")))
	if !errors.Is(err, fault.NameTaken) {
		t.Fatal(err)
	}
}

func TestInstallRecognisesAServerByAskingIt(t *testing.T) {
	host := keyedServer(t)
	for path, want := range map[string]activity.State{
		"/odd/place": activity.Ready, "/sse": activity.Ready, "/mcp?api_key=" + serverKey: activity.Ready, "/mcp": activity.NeedsAuth,
	} {
		w := newWorld(t)
		w.must(w.carryOut(w.Install.PlanInstall(t.Context(), []string{host + path}, install.Options{As: "docs"})))
		w.loadsAs("docs", want)
		w.keepsSecret()
	}
	w := newWorld(t)
	w.refuses(w.tryInstall(host+"/nothing"), fault.Unsupported, "MCP server")
}
