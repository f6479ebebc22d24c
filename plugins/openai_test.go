package plugins_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/internal/openapi"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/serve"
	"github.com/plugrack/plugrack/plugins/toolschema"
)

const manifestPath = "/" + openapi.WellKnownPath

func aiPlugin(auth, documentURL string) string {
	return fmt.Sprintf(`{"name_for_model": "notes", "auth": {"type": %q, "authorization_type": "bearer"}, "api": {"type": "openapi", "url": %q}}`, auth, documentURL)
}

func apiDocument(paths string) string {
	return "openapi: 3.1.0\ninfo: {title: Notes, version: '1'}\npaths: {" + paths + "}\n"
}

const listNotes = "/notes: {get: {operationId: list}}"

// A site serves files that a test can change, and keeps what it was asked for.
type site struct {
	*httptest.Server
	mu       sync.Mutex
	files    map[string]string
	requests []string
}

func newSite(t *testing.T, files map[string]string) *site {
	s := &site{files: files}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests = append(s.requests, r.RequestURI)
		if text, ok := s.files[r.RequestURI]; ok {
			fmt.Fprint(w, text)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func notesSite(t *testing.T, auth string) *site {
	return newSite(t, map[string]string{manifestPath: aiPlugin(auth, "/api.yaml"), "/api.yaml": apiDocument(listNotes), "/notes": "no notes"})
}

func (s *site) put(path, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[path] = text
}

func (s *site) asked() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (w *world) apiTools(target string) string {
	w.t.Helper()
	tools, _, err := w.Servers.Tools(w.t.Context(), target, toolschema.MCP)
	w.must(err)
	return string(tools)
}

func (w *world) callAPI(plugin, tool, arguments string) string {
	w.t.Helper()
	result, err := w.Servers.Call(w.t.Context(), serve.CallRequest{
		Plugin: plugin, Tool: tool, Arguments: json.RawMessage(arguments),
		Confirm: func(policy.Approval) (policy.Answer, error) { return policy.Once, nil },
	})
	w.must(err)
	return result.Text()
}

func apiReview(change *install.Change) (lines string) {
	for _, d := range change.Differences {
		lines += fmt.Sprintf("%s %s: %s\n", d.Sign, d.What, d.Detail)
	}
	return lines + strings.Join(change.Warnings, "\n")
}

func TestEveryKindOfOpenAISourceLoads(t *testing.T) {
	w := newWorld(t)
	s := notesSite(t, "none")
	s.put("/team"+manifestPath, aiPlugin("none", "../../api.yaml"))
	s.put("/v3/api-docs", apiDocument(listNotes))
	s.put("/spec?format=yaml", "\ufeff"+strings.ReplaceAll(apiDocument(listNotes), "\n", "\r\n"))
	served := apiDocument(listNotes) + "servers: [{url: '" + s.URL + "'}]"
	folder := w.folder("whole", map[string]string{openapi.WellKnownPath: aiPlugin("none", s.URL+"/elsewhere/api.yaml"), "api.yaml": apiDocument(listNotes)})
	flat := w.folder("flat", map[string]string{"ai-plugin.json": aiPlugin("none", "docs/api.yaml"), "docs/api.yaml": served})
	lone := w.folder("lone", map[string]string{"ai-plugin.json": aiPlugin("none", s.URL+"/api.yaml")})
	for _, target := range []string{
		s.URL, s.URL + "/", s.URL + manifestPath, s.URL + "/team", s.URL + "/api.yaml", s.URL + "/v3/api-docs", s.URL + "/spec?format=yaml",
		folder, filepath.Join(folder, openapi.WellKnownPath), flat, filepath.Join(flat, "docs/api.yaml"), lone,
	} {
		r, err := plugins.Load(t.Context(), target)
		if err != nil || !r.Installable || r.Name != "notes" || r.Format != manifest.FormatOpenAI || r.OpenAI.Tools != 1 || r.MCPServers[0].Target != s.URL {
			t.Errorf("%s: %+v, %v", target, r, err)
		}
	}
}

func TestAHostIsNotAskedForARepositoryFirst(t *testing.T) {
	s := notesSite(t, "none")
	newWorld(t).install(s.URL)
	if got := s.asked(); !slices.Equal(got, []string{manifestPath, "/api.yaml"}) {
		t.Errorf("the host was asked for %v", got)
	}
}

func TestAPastedURLWithAQueryIsStillARepository(t *testing.T) {
	w := newWorld(t)
	w.install(strings.TrimSuffix(w.lone("solo", "").URL, ".git") + "?tab=files")
	if r := w.report("solo"); r.Commit == "" {
		t.Errorf("got %+v", r)
	}
}

func TestWhatIsNoPluginSaysWhatWasTried(t *testing.T) {
	w := newWorld(t)
	s := newSite(t, map[string]string{"/": "<html>", "/page": "<html>", "/data.json": "{}", "/lost/ai-plugin.json": aiPlugin("none", "gone.yaml")})
	w.refuses(w.tryInstall(s.URL), fault.Unsupported, s.URL+manifestPath+" answered 404", "a web page")
	w.refuses(w.tryInstall(s.URL+"/page"), fault.Unsupported, "/page"+manifestPath, "/page is a web page")
	w.refuses(w.tryInstall(s.URL+"/data.json"), openapi.ErrNeither)
	w.refuses(w.tryInstall(s.URL+"/lost/ai-plugin.json"), openapi.ErrIncomplete, "api.url", "/lost/gone.yaml answered 404")
	w.explains(w.tryInstall("http://acme.test"), "HTTPS")
}

func TestAFaultyOpenAIPluginHasAReportThatSaysWhy(t *testing.T) {
	w := newWorld(t)
	s := notesSite(t, "none")
	for _, c := range []struct{ path, text, reason string }{
		{"/api.yaml", "openapi: 4.0.0", `api.yaml: OpenAPI "4.0.0" is not supported`},
		{"/api.yaml", apiDocument(""), "no operation"},
		{manifestPath, "{\n\"auth\": {},}", "ai-plugin.json:2: JSON allows no trailing comma"},
	} {
		s.put(c.path, c.text)
		r, err := w.Reports.Info(t.Context(), s.URL, report.Options{})
		w.must(err)
		w.says(r.Reason, c.reason)
		w.refuses(w.tryInstall(s.URL), fault.Invalid, c.reason)
	}
}

func TestALocalManifestReadsNothingOutsideItsFolder(t *testing.T) {
	w := newWorld(t)
	top := w.folder("top", map[string]string{"secret.yaml": apiDocument(listNotes), "a/ai-plugin.json": aiPlugin("none", "../secret.yaml"), "b/ai-plugin.json": aiPlugin("none", "link.yaml")})
	w.must(os.Symlink("../secret.yaml", filepath.Join(top, "b/link.yaml")))
	w.explains(w.tryInstall(filepath.Join(top, "a")), "which is not in")
	w.explains(w.tryInstall(filepath.Join(top, "b")), "link.yaml: ", "escapes", "a readable copy")
}

func TestAnAgentPluginWinsOverAnOpenAIManifestBesideIt(t *testing.T) {
	w := newWorld(t)
	w.install(w.folder("both", map[string]string{"ai-plugin.json": aiPlugin("none", "api.yaml"), "skills/a/SKILL.md": skillText("a", "")}))
	if r := w.report("both"); len(r.Skills) != 1 || r.OpenAI != nil {
		t.Errorf("got %+v", r)
	}
	w.says(fmt.Sprint(w.report("both").Diagnostics), "ai-plugin.json", "not loaded")
}

func TestOpenAIPluginUpdatesRollsBackAndRestores(t *testing.T) {
	w := newWorld(t)
	s := notesSite(t, "none")
	s.put("/api.yaml", apiDocument(listNotes+", /old: {get: {operationId: old}}, /same: {get: {operationId: same}}"))
	w.install(s.URL)
	w.says(w.callAPI("notes", "list", ""), "no notes")
	firstLock, err := w.Install.Lock()
	w.must(err)
	if plan := w.planUpdate(); !plan.Empty() || plan.Err() != nil {
		t.Fatalf("an update with no change: %+v", plan)
	}

	s.put("/api.yaml", apiDocument("/notes: {get: {operationId: list, parameters: [{name: tag, in: query}]}, post: {operationId: add}}, /same: {get: {operationId: same}}"))
	review := apiReview(w.planUpdate().Changes[0])
	w.says(review, "~ tool: list (GET /notes)", "+ tool: add (POST /notes)", "- tool: old (GET /old)")
	if strings.Contains(review, "same") {
		t.Errorf("an unchanged tool is in:\n%s", review)
	}
	w.update()
	w.says(w.apiTools("notes"), `"tag"`)

	lock, err := w.Install.Lock()
	w.must(err)
	other := w.elsewhere()
	other.refuses(other.carryOut(other.Install.PlanRestore(t.Context(), "lock", bytes.NewReader(firstLock))), fault.Changed)
	other.must(other.carryOut(other.Install.PlanRestore(t.Context(), "lock", bytes.NewReader(lock))))
	other.says(other.apiTools("notes"), `"add"`)

	s.Close()
	w.must(w.carryOut(w.Install.PlanRollback(w.t.Context(), "notes")))
	for range 2 { // as a new process finds it: with nothing in memory, then with the tools cached
		w.says(w.at(w.Home()).apiTools("notes"), `"old"`)
	}
}

func TestLoadStateSaysWhetherTheHostAnswers(t *testing.T) {
	w := newWorld(t)
	s := notesSite(t, "none")
	w.install(s.URL)
	state := func() report.Server {
		reports, err := w.status(t.Context())
		w.must(err)
		return reports[0].MCPServers[0]
	}
	if got := state(); got.State != activity.Ready || got.Tools != 1 || slices.Contains(s.asked(), "/notes") {
		t.Errorf("got %+v, after requests %v", got, s.asked())
	}
	s.Close()
	if got := state(); got.State != activity.Failed || !strings.Contains(got.Error, "cannot reach") {
		t.Errorf("with the host gone: %+v", got)
	}
}

func TestADocumentWithNoHostAsksForOne(t *testing.T) {
	w := newWorld(t)
	s := notesSite(t, "none")
	w.install(filepath.Join(w.folder("docs", map[string]string{"api.yaml": apiDocument(listNotes)}), "api.yaml"))
	reports, err := w.status(t.Context())
	w.must(err)
	if got := reports[0].MCPServers[0]; got.State != activity.NeedsSetup || !slices.Equal(got.Missing, []string{"url"}) {
		t.Errorf("got %+v", got)
	}
	w.must(w.set("notes", "url", s.URL))
	w.says(w.callAPI("notes", "list", ""), "no notes")
}
