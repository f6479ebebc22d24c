package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/plugrack/plugrack/plugins/mcptest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// nodeWithModules returns a Node of version 22 or later and the folder of npm's packages, or skips the test.
func nodeWithModules(t *testing.T) (node, modules string) {
	t.Helper()
	return harness.OptIn(t, "PLUGRACK_TEST_NODE"), harness.OptIn(t, "PLUGRACK_TEST_NODE_MODULES")
}

// logIn runs plugrack login with args, and opens its link, if it shows one, with browse.
func logIn(u *harness.User, browse func(link string) error, args ...string) harness.Result {
	u.T.Helper()
	link := regexp.MustCompile(`(?m)^(http://\S+)\n|^plugrack:`)
	login := u.Start(append([]string{"login"}, args...)...)
	harness.WaitFor(u.T, "a link or an error", func() bool { return link.MatchString(login.Stderr.String()) })
	if page := link.FindStringSubmatch(login.Stderr.String())[1]; page != "" {
		if err := browse(page); err != nil {
			u.T.Fatal(err)
		}
	}
	return login.Wait()
}

func userOfProtectedServer(t *testing.T) (*harness.User, *mcptest.Authority) {
	authority := mcptest.NewAuthority(t)
	u := harness.NewUser(t)
	installAcme(u, fmt.Sprintf(`{"api":{"type":"http","url":%q}}`, mcptest.Serve(t, mcptest.Sessions, authority.Protect).URL))
	return u, authority
}

func TestOtherIssuerIsRefusedWithBothWaysOut(t *testing.T) {
	t.Parallel()
	u, authority := userOfProtectedServer(t)
	authority.Issuer = "https://edge.acme.invalid"
	refused := logIn(u, mcptest.Browse, "acme")
	for _, shown := range []string{refused.Stderr, u.OK("logs")} {
		harness.Contains(t, shown, "plugrack login acme/api --accept-issuer "+authority.Issuer, "plugrack agent direct acme/api on")
	}
	// The second login shows that the choice lasts.
	for _, args := range [][]string{{"acme/api", "--accept-issuer", authority.Issuer}, {"acme"}} {
		if r := logIn(u, mcptest.Browse, args...); r.Code != 0 {
			t.Fatal(r)
		}
	}
	u.OK("status")
}

func TestProviderThatAdmitsOnlyListedClientsNamesTheWayOut(t *testing.T) {
	t.Parallel()
	u, authority := userOfProtectedServer(t)
	authority.Closed = true
	harness.Contains(t, logIn(u, mcptest.Browse, "acme").Stderr,
		"only listed clients are admitted", "plugrack agent direct acme/api on", "plugrack set acme API_CLIENT_ID")
	u.OK("agent", "direct", "acme/api", "on")
}

func TestAgentAndLogGetTheServersReason(t *testing.T) {
	t.Parallel()
	server := mcptest.Serve(t, mcptest.Sessions, mcptest.Intercept(func(w http.ResponseWriter, _ *http.Request, method string) bool {
		if method == "tools/call" {
			http.Error(w, `{"error":{"message":"the monthly quota is used up"}}`, http.StatusTooManyRequests)
		}
		return method == "tools/call"
	}))
	u := harness.NewUser(t)
	installAcme(u, fmt.Sprintf(`{"api":{"type":"http","url":%q}}`, server.URL))
	agent := shakeHands(t, u.Command("mcp", "run", "acme", "api"))
	agent.call("echo", `{}`)
	for _, shown := range []string{agent.receive(), u.OK("logs")} {
		harness.Contains(t, shown, "429 Too Many Requests: the monthly quota is used up")
	}
}

// response skips the notifications that come before the next response.
func (c *wireClient) response() string {
	for {
		if line := c.receive(); !strings.Contains(line, `"method":`) {
			return line
		}
	}
}

// listenWithNode starts a script that prints "at PORT.", and returns that port.
func listenWithNode(t *testing.T, node string, env []string, args ...string) (server *harness.Process, port string) {
	cmd := exec.CommandContext(t.Context(), node, args...)
	cmd.Env = append([]string{}, env...)
	server = harness.Start(t, cmd)
	at := regexp.MustCompile(`at (\d+)\.`)
	harness.WaitFor(t, "the server to listen", func() bool { return at.MatchString(server.Stdout.String()) })
	return server, at.FindStringSubmatch(server.Stdout.String())[1]
}

// listenEverything starts server-everything on a port of loopback; "0" is any.
func listenEverything(t *testing.T, node, script, transport, port string) (*harness.Process, string) {
	dir := harness.WriteFiles(t, t.TempDir(), map[string]string{"loopback.cjs": onLoopback})
	return listenWithNode(t, node, []string{"LOOPBACK_PORT=" + port}, "--require", filepath.Join(dir, "loopback.cjs"), script, transport)
}

func TestCallsGoOnAcrossARestartOfServerEverything(t *testing.T) {
	node, modules := nodeWithModules(t)
	script := filepath.Join(modules, "@modelcontextprotocol/server-everything/dist/index.js")
	for name, row := range map[string]struct{ transport, entry string }{
		"streamable HTTP":  {"streamableHttp", `{"type":"http","url":"http://127.0.0.1:%s/mcp"}`},
		"SSE":              {"sse", `{"type":"sse","url":"http://127.0.0.1:%s/sse"}`},
		"SSE with no type": {"sse", `{"url":"http://127.0.0.1:%s/sse"}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, port := listenEverything(t, node, script, row.transport, "0")
			u := harness.NewUser(t)
			installAcme(u, `{"everything":`+fmt.Sprintf(row.entry, port)+`}`, "--allow-tools")
			agent := shakeHands(t, u.Command("mcp", "run", "acme", "everything"))
			echo := func(text string) string {
				agent.call("echo", `{"message":"`+text+`"}`)
				return agent.response()
			}
			harness.Contains(t, echo("before"), "Echo: before")
			server.Signal(syscall.SIGKILL)
			server.Wait()
			harness.Contains(t, echo("while it is down"), `"error"`, port)
			listenEverything(t, node, script, row.transport, port)
			harness.Contains(t, echo("after"), "Echo: after")
			harness.Contains(t, u.OK("call", "acme", "get-roots-list"), "file://"+u.Dir)
		})
	}
}

// This is oidc-provider with its own login and consent pages. GET /valid?TOKEN answers 200 while an access token is.
const oidcProvider = `
import { createServer } from "node:http";
const { default: Provider } = await import(process.argv[2]);
const server = createServer().listen(0, "127.0.0.1", () => {
  const provider = new Provider("http://127.0.0.1:" + server.address().port, {
    scopes: ["openid", "offline_access", "mcp"],
    clockTolerance: 0,
    features: {
      registration: { enabled: true },
      revocation: { enabled: true },
      resourceIndicators: { getResourceServerInfo: () => ({ scope: "mcp", accessTokenTTL: 3 }) },
    },
  });
  provider.on("grant.revoked", () => console.log("revoked"));
  const serve = provider.callback();
  server.on("request", async (req, res) => {
    if (!req.url.startsWith("/valid?")) return serve(req, res);
    res.writeHead((await provider.AccessToken.find(req.url.slice(7))) ? 200 : 404).end();
  });
  console.log("at " + server.address().port + ".");
});`

func TestLoginAtOIDCProviderOutlivesItsToken(t *testing.T) {
	node, modules := nodeWithModules(t)
	t.Parallel()
	dir := harness.WriteFiles(t, t.TempDir(), map[string]string{"provider.mjs": oidcProvider})
	provider, port := listenWithNode(t, node, nil, filepath.Join(dir, "provider.mjs"), filepath.Join(modules, "oidc-provider/lib/index.js"))
	issuer := "http://127.0.0.1:" + port
	valid := func(token string) bool {
		response, err := http.Get(issuer + "/valid?" + token)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}
	var lastToken atomic.Value
	server := mcptest.Serve(t, mcptest.Sessions, mcptest.Intercept(func(w http.ResponseWriter, r *http.Request, _ string) bool {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		switch {
		case strings.HasPrefix(r.URL.Path, "/.well-known/"):
			fmt.Fprintf(w, `{"resource":"http://%s/mcp","authorization_servers":[%q],"scopes_supported":["mcp"]}`, r.Host, issuer)
		case !valid(token):
			w.WriteHeader(http.StatusUnauthorized)
		default:
			lastToken.Store(token)
			return false
		}
		return true
	}))
	u := harness.NewUser(t)
	installAcme(u, fmt.Sprintf(`{"api":{"type":"http","url":%q}}`, server.URL))
	if r := logIn(u, signInAndConsent, "acme"); r.Code != 0 {
		t.Fatal(r)
	}

	agent := shakeHands(t, u.Command("mcp", "run", "acme", "api"))
	// Twice, since the provider replaces the refresh token each time.
	for range 2 {
		agent.call("echo", `{"n":1}`)
		harness.Contains(t, agent.response(), `"structuredContent":{"n":1}`)
		used := lastToken.Load().(string)
		harness.WaitFor(t, "the token to expire", func() bool { return !valid(used) })
	}
	agent.call("echo", `{"n":2}`)
	harness.Contains(t, agent.response(), `"structuredContent":{"n":2}`)
	u.OK("logout", "acme")
	harness.WaitFor(t, "the revocation", func() bool { return strings.Contains(provider.Stdout.String(), "revoked") })
}

// signInAndConsent fills in oidc-provider's two forms, as a browser would.
func signInAndConsent(link string) error {
	jar, _ := cookiejar.New(nil) // it fails on no option
	browser := http.Client{Jar: jar}
	page, err := browser.Get(link)
	for _, prompt := range []string{"login", "consent"} {
		if err != nil {
			return err
		}
		_, _ = io.Copy(io.Discard, page.Body)
		_ = page.Body.Close()
		page, err = browser.PostForm(page.Request.URL.String(), url.Values{"prompt": {prompt}, "login": {"user"}, "password": {"any"}})
	}
	if err != nil {
		return err
	}
	return page.Body.Close()
}
