package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/mcptest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

const forecastDocument = `openapi: 3.0.3
info: {title: Acme Weather, version: 1.0.0}
servers: [{url: /v1}]
paths:
  /cities/{city}/alerts:
    parameters: [{name: city, in: path, required: true, schema: {type: string}}]
    get: {operationId: listAlerts, summary: Lists alerts}
    post:
      operationId: addAlert
      parameters: [{name: via, in: query, explode: false, schema: {type: array, items: {type: string}}}]
      requestBody:
        content: {application/json: {schema: {type: object, required: [below], properties: {below: {type: integer}}}}}
`

// A forecastHost serves an OpenAI plugin, and keeps the calls that arrive.
type forecastHost struct {
	*httptest.Server
	mu    sync.Mutex
	calls []string
}

func serveForecasts(t *testing.T, auth string, guard func(http.Handler) http.Handler) *forecastHost {
	h := &forecastHost{}
	mux := http.NewServeMux()
	mux.HandleFunc("/.well-known/ai-plugin.json", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"schema_version": "v1", "name_for_human": "Acme Weather", "name_for_model": "Acme_Weather",
			"description_for_human": "Forecasts.", "description_for_model": "Use it for weather.",
			"auth": %s, "api": {"type": "openapi", "url": "/openapi.yaml"}}`, auth)
	})
	mux.HandleFunc("/openapi.yaml", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, forecastDocument) })
	mux.Handle("/v1/", guard(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		h.mu.Lock()
		defer h.mu.Unlock()
		h.calls = append(h.calls, fmt.Sprintf("%s %s %s %s [%s]", r.Method, r.RequestURI, r.Header.Get("Content-Type"), body, r.Header.Get("Authorization")))
		fmt.Fprint(w, `{"id":7}`)
	})))
	h.Server = httptest.NewServer(mux)
	t.Cleanup(h.Close)
	return h
}

func (h *forecastHost) arrived() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return strings.Join(h.calls, "\n")
}

func unguarded(next http.Handler) http.Handler { return next }

// addAlertThroughGateway is an agent that makes one call, which must be all that reaches the host.
func addAlertThroughGateway(t *testing.T, u *harness.User, h *forecastHost, authorization string) {
	t.Helper()
	harness.Contains(t, u.OK("status", "acme-weather", "--json"), `"state": "ready"`, `"tools": 2`)
	transport := &mcp.CommandTransport{Command: u.Command("mcp", "run", "acme-weather", "api")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	harness.Contains(t, session.InitializeResult().Instructions, "Use it for weather.")
	list, err := session.ListTools(t.Context(), nil)
	if err != nil || len(list.Tools) != 2 || !list.Tools[0].Annotations.ReadOnlyHint || list.Tools[1].Annotations.ReadOnlyHint {
		t.Fatalf("tools: %+v, %v", list, err)
	}
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{
		Name: "addAlert", Arguments: map[string]any{"city": "São Paulo/SP", "via": []string{"sms", "mail"}, "below": -3},
	})
	if err != nil || result.IsError {
		t.Fatalf("call: %+v, %v", result, err)
	}
	harness.Contains(t, result.Content[0].(*mcp.TextContent).Text, `{"id":7}`)
	want := regexp.QuoteMeta(`POST /v1/cities/S%C3%A3o%20Paulo%2FSP/alerts?via=sms,mail application/json {"below":-3} `)
	if got := h.arrived(); !regexp.MustCompile(`^` + want + `\[` + authorization + `\]$`).MatchString(got) {
		t.Errorf("the host got:\n%s\nwant one call with Authorization %q", got, authorization)
	}
}

func TestOpenAIPluginWithAToken(t *testing.T) {
	for name, c := range map[string]struct{ auth, token, header string }{
		"none":           {`{"type": "none"}`, "", ""},
		"service bearer": {`{"type": "service_http", "authorization_type": "bearer"}`, "s3rvice-key", "Bearer s3rvice-key"},
		"service basic":  {`{"type": "service_http", "authorization_type": "basic"}`, "YWNtZTpwdw==", "Basic YWNtZTpwdw=="},
		"user bearer":    {`{"type": "user_http", "authorization_type": "bearer"}`, "us3r-key", "Bearer us3r-key"},
		"user basic":     {`{"type": "user_http", "authorization_type": "basic"}`, "acme:pw", "Basic YWNtZTpwdw=="},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := harness.NewUser(t)
			h := serveForecasts(t, c.auth, unguarded)
			review := u.Fails(1, "--yes", "install", h.URL)
			harness.Contains(t, review.Stdout+review.Stderr, "sends calls to", h.URL+"/v1", "loopback", "addAlert")
			u.OK("install", "--yes", "--allow-tools", h.URL)
			if c.token != "" {
				harness.Contains(t, review.Stdout+review.Stderr, "sends your token to")
				harness.Contains(t, u.Run("status", "--json").Stdout, `"needs-setup"`)
				u.Fails(1, "plugrack set acme-weather token", "login", "acme-weather")
				u.Pipe(c.token+"\n", "set", "acme-weather", "token")
			}
			addAlertThroughGateway(t, u, h, c.header)
			if shown := u.OK("logs") + u.OK("lock") + u.OK("list", "--json"); c.token != "" && strings.Contains(shown, c.token) {
				t.Errorf("the token shows in:\n%s", shown)
			}
		})
	}
}

func TestOpenAIPluginWithOAuth(t *testing.T) {
	for _, contentType := range []string{"application/json", "application/x-www-form-urlencoded"} {
		t.Run(contentType, func(t *testing.T) {
			t.Parallel()
			authority := mcptest.NewAuthority(t)
			auth := fmt.Sprintf(`{"type": "oauth", "scope": "alerts", "client_url": "%s/authorize", "authorization_url": "%[1]s/token",
				"authorization_content_type": %q}`, authority.URL, contentType)
			u := harness.NewUser(t)
			h := serveForecasts(t, auth, authority.Protect)
			review := u.Run("install", "--yes", "--allow-tools", h.URL)
			harness.Contains(t, review.Stdout+review.Stderr, "sends your client secret to", authority.URL+"/token")
			u.Fails(1, "plugrack set acme-weather client_id", "login", "acme-weather")
			u.Pipe(mcptest.ClientID, "set", "acme-weather", "client_id")
			u.Pipe(mcptest.ClientSecret, "set", "acme-weather", "client_secret")
			harness.Contains(t, u.Run("status", "--json").Stdout, `"needs-auth"`)

			login := u.Start("login", "acme-weather")
			page := regexp.MustCompile(regexp.QuoteMeta(authority.URL) + `\S+\n`)
			harness.WaitFor(t, "the login page", func() bool { return page.MatchString(login.Stdout.String() + login.Stderr.String()) })
			address := strings.TrimSpace(page.FindString(login.Stdout.String() + login.Stderr.String()))
			harness.Contains(t, address, "scope=alerts")
			if err := mcptest.Browse(address); err != nil {
				t.Fatal(err)
			}
			if r := login.Wait(); r.Code != 0 {
				t.Fatal(r)
			}
			authority.Expire()
			addAlertThroughGateway(t, u, h, `Bearer \S+`)
			if n := authority.Refreshes(); n != 1 {
				t.Errorf("%d refreshes, want 1", n)
			}
			authority.Revoke()
			harness.Contains(t, u.Run("call", "acme-weather", "listAlerts", "--args", `{"city": "Oslo"}`).Stdout, "plugrack login acme-weather")
		})
	}
}

func TestOpenAIPluginIsReportedAndExportedWithoutInstalling(t *testing.T) {
	u := harness.NewUser(t)
	h := serveForecasts(t, `{"type": "none"}`, unguarded)
	r := harness.RunJSON[struct {
		reportJSON
		OpenAI struct {
			NameForHuman, NameForModel, DescriptionForModel, Auth, API string
			Tools                                                      int
		}
	}](u, "load", h.URL)
	got := fmt.Sprintf("%s %s %t %s %s %s %v", r.Name, r.Format, r.Installable, r.Description, r.MCPServers[0].Name, r.MCPServers[0].Transport, r.OpenAI)
	if want := "acme-weather openai true Forecasts. api openapi {Acme Weather Acme_Weather Use it for weather. none " + h.URL + "/openapi.yaml 2}"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	harness.Contains(t, u.OK("tools", h.URL), `"type": "function"`, `"name": "addAlert"`, `"parameters"`)
	harness.Contains(t, u.OK("tools", h.URL+"/openapi.yaml", "--schema-format", "anthropic"), `"input_schema"`)
	if calls := h.arrived(); calls != "" {
		t.Errorf("looking called %s", calls)
	}
}
