package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/mcptest"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

var goodServer = mcptest.Config(map[string]mcptest.Mode{"db": mcptest.Good})

// publish writes a version of a plugin into the user's working folder, and returns that.
func publish(u *harness.User, name, version, servers string) string {
	return harness.WriteFiles(u.T, filepath.Join(u.Dir, name), map[string]string{
		".claude-plugin/plugin.json": fmt.Sprintf(`{"name":%q,"version":%q}`, name, version),
		".mcp.json":                  servers,
	})
}

// connected opens a session as a connected Claude Code does.
func connected(u *harness.User, args ...string) *wireClient {
	u.T.Helper()
	return shakeHands(u.T, u.Command(append([]string{"mcp", "run", "--agent", "claude"}, args...)...))
}

func (c *wireClient) list() string {
	c.send(`"id":2,"method":"tools/list"`)
	return c.response()
}

func (c *wireClient) result(tool, arguments string) string {
	c.call(tool, arguments)
	return c.response()
}

func (c *wireClient) variable(name string) string {
	var response struct {
		Result struct{ Content []struct{ Text string } }
	}
	line := c.result("inspect", fmt.Sprintf(`{"name":%q}`, name))
	if err := json.Unmarshal([]byte(line), &response); err != nil || len(response.Result.Content) != 1 {
		c.T.Fatal(line, err)
	}
	return response.Result.Content[0].Text
}

func (c *wireClient) finish() {
	_ = c.in.Close()
	c.Wait()
}

func reportOf(u *harness.User, name string) plugins.Report {
	reports := harness.RunJSON[[]plugins.Report](u, "list")
	return reports[slices.IndexFunc(reports, func(r plugins.Report) bool { return r.Name == name })]
}

func serverOf(u *harness.User, plugin string) report.Server { return reportOf(u, plugin).MCPServers[0] }

func setRegion(u *harness.User, plugin, value string) {
	u.T.Helper()
	if r := u.Pipe(value, "set", plugin, "REGION"); r.Code != 0 {
		u.T.Fatal(r)
	}
}

func countStarts(u *harness.User) func() int {
	file := filepath.Join(u.Home, "pids")
	u.Setenv(mcptest.PIDFileVariable + "=" + file)
	return func() int { return len(mcptest.PIDs(file)) }
}

func sharedKey(dir string) string {
	return manifest.Load(fetch.FromFS(os.DirFS(dir)), manifest.Options{}).For(manifest.FormatClaude).Servers[0].SharedKey()
}

func TestConnectedAgentIsNotAskedAgain(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	u.OK("install", publish(u, "acme", "1.0.0", goodServer), "--yes")
	agent := connected(u, "acme", "db")
	harness.Contains(t, agent.result("write", `{"text":"ran"}`), "ran")

	u.OK("policy", "*", "ask-writes")
	harness.Contains(t, u.OK("policy"), "ask-writes")
	harness.Contains(t, agent.result("echo", `{"text":"ran"}`), "ran")
	harness.Contains(t, agent.result("write", `{}`), `"isError":true`, "plugrack policy acme/db/write allow")

	term := u.Terminal()
	term.See("acme")
	agent.call("write", `{"text":"answered"}`)
	term.See("is waiting to run acme/write")
	u.OK("approvals", "allow", waitingCalls(u, 1)[0].ID)
	harness.Contains(t, agent.receive(), "answered")

	term.Press("*")
	term.See("Calls to every plugin")
	term.Press("G\r")
	term.See("every plugin is now default")
	harness.Contains(t, agent.result("write", `{"text":"ran"}`), "ran")
	harness.Contains(t, u.OK("logs"), "write allowed by the agent's own check")
}

func TestServerRunsInItsAgentsView(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	withEnv := func(value string) string {
		return strings.Replace(goodServer, `"args"`, `"env":{"FROM":"`+value+`"},"args"`, 1)
	}
	dir := publish(u, "acme", "1.0.0", withEnv("claude"))
	harness.WriteFiles(t, dir, map[string]string{
		".codex-plugin/plugin.json": `{"name":"acme","mcpServers":"./codex.json"}`,
		"codex.json":                withEnv("codex"),
	})
	u.OK("install", dir, "--yes")
	view := t.TempDir()
	u.Setenv("PLUGRACK_ROOT="+view, "PLUGRACK_VERSION="+reportOf(u, "acme").Digest)
	// The session outlives an update.
	publish(u, "acme", "2.0.0", withEnv("the update"))
	u.OK("update", "acme", "--yes")

	for agent, want := range map[string]map[string]string{
		"claude": {"FROM": "claude", "CLAUDE_PLUGIN_ROOT": view, "PLUGIN_ROOT": "", "CURSOR_PLUGIN_ROOT": "", "PLUGRACK_ROOT": ""},
		"codex":  {"FROM": "codex", "PLUGIN_ROOT": view, "COPILOT_PLUGIN_ROOT": ""},
	} {
		c := shakeHands(t, u.Command("mcp", "run", "--agent", agent, "acme", "db"))
		for name, value := range want {
			if got := c.variable(name); got != value {
				t.Errorf("in %s, %s is %q, want %q", agent, name, got, value)
			}
		}
	}
}

func TestBrokenUpdateIsNotReadyWhileAnAgentRunsTheOldVersion(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	u.OK("install", publish(u, "acme", "1.0.0", goodServer), "--yes")
	agent := shakeHands(t, u.Command("mcp", "run", "acme", "db"))
	publish(u, "acme", "2.0.0", mcptest.Config(map[string]mcptest.Mode{"db": mcptest.Crash}))
	u.OK("update", "acme", "--yes")

	if r := u.Run("status"); r.Code != 1 {
		t.Error(r)
	}
	harness.Contains(t, agent.list()+agent.result("echo", `{"text":"old"}`), "old")
	if server := serverOf(u, "acme"); server.State != "failed" {
		t.Errorf("after the old version has answered, the new one is %s", server.State)
	}
}

func TestServerOfSeveralPluginsIsOne(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	starts := countStarts(u)
	dir := publish(u, "acme", "1.0.0", goodServer)
	u.OK("install", "--yes", dir, publish(u, "zeta", "1.0.0", strings.Replace(goodServer, `"db"`, `"store"`, 1)))
	u.OK("status")
	if starts() != 1 || serverOf(u, "acme").Tools == 0 || serverOf(u, "zeta").Tools == 0 {
		t.Fatalf("%d starts gave %s", starts(), u.OK("list"))
	}

	setRegion(u, "zeta", "north")
	u.OK("policy", "acme", "allow")
	u.OK("policy", "zeta/store/write", "deny")
	agent := connected(u, "--shared", sharedKey(dir))
	if list := agent.list(); strings.Contains(list, `"write"`) || agent.variable("REGION") != "north" {
		t.Errorf("it lists %s", list)
	}
	harness.Contains(t, agent.result("write", `{}`), "plugrack policy zeta/store/write ask")
	u.Fails(1, "denies it", "call", "acme", "write")
	for _, plugin := range []string{"acme", "zeta"} {
		harness.Contains(t, u.OK("logs", plugin), "inspect allowed")
		if len(serverOf(u, plugin).RunningIn) != 1 {
			t.Errorf("it does not run under %s", plugin)
		}
	}

	u.OK("disable", "acme")
	harness.Contains(t, agent.result("echo", `{"text":"still"}`), "still")
	u.OK("disable", "zeta")
	harness.Contains(t, agent.result("echo", `{}`), "is disabled")

	// With another value it is another server.
	u.OK("enable", "acme")
	u.OK("enable", "zeta")
	setRegion(u, "acme", "south")
	u.OK("call", "acme", "write")
	harness.Contains(t, u.OK("call", "zeta", "inspect", "--args", `{"name":"REGION"}`), "north")
}

func TestSharedServerIsLoggedInToOnce(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	servers := fmt.Sprintf(`{"api": {"url": %q}}`, mcptest.Serve(t, mcptest.Sessions, mcptest.NewAuthority(t).Protect).URL)
	u.OK("install", "--yes", publish(u, "acme", "1.0.0", servers), publish(u, "zeta", "1.0.0", servers))
	u.Fails(4, "wants a login", "status", "acme")

	link := regexp.MustCompile(`(http://\S+/authorize\S+)\n`)
	login := u.Start("login", "zeta")
	harness.WaitFor(t, "the link", func() bool { return link.MatchString(login.Stderr.String()) })
	err := mcptest.Browse(link.FindStringSubmatch(login.Stderr.String())[1])
	if r := login.Wait(); err != nil || r.Code != 0 {
		t.Fatal(err, r)
	}
	if state := serverOf(u, "acme").State; state.NeedsUser() {
		t.Errorf("the other plugin is %s", state)
	}
	u.OK("call", "acme", "echo")
	u.OK("logout", "acme")
	u.Fails(4, "wants a login", "status", "zeta")
}

func TestLateStartFollowsUpdatesAndValues(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	starts := countStarts(u)
	u.OK("install", publish(u, "acme", "1.0.0", goodServer), "--yes")
	session := func(when string, wantStarts int) {
		t.Helper()
		before := starts()
		agent := connected(u, "acme", "db")
		harness.Contains(t, agent.list(), `"write"`)
		agent.finish()
		if got := starts() - before; got != wantStarts {
			t.Fatalf("%s, the server started %d times", when, got)
		}
	}
	session("at first", 1)
	session("with a record", 0)
	setRegion(u, "acme", "north")
	session("with a new value", 1)
	session("with the same value", 0)
	publish(u, "acme", "2.0.0", goodServer)
	u.OK("update", "acme", "--yes")
	session("after an update", 1)

	agent := connected(u, "acme", "db")
	if server := serverOf(u, "acme"); len(server.IdleIn) != 1 || len(server.RunningIn) != 0 || server.State != "ready" {
		t.Errorf("before its first use it is %+v", server)
	}
	u.OK("mcp", "eager", "acme/db", "on")
	harness.WaitFor(t, "the marked server", func() bool { return len(serverOf(u, "acme").RunningIn) == 1 })
	agent.finish()
	session("when marked", 1)
	u.OK("mcp", "eager", "acme/db", "off")

	connected(u, "acme", "db")
	term := u.Terminal()
	term.See("db is idle in codex")
}

func TestAServerGetsTheFolderVariablesOfItsFormatInEveryAgent(t *testing.T) {
	t.Parallel()
	for manifest, name := range map[string]string{
		".codex-plugin/plugin.json":  "PLUGIN_DATA",
		".github/plugin/plugin.json": "COPILOT_PLUGIN_DATA",
		".cursor-plugin/plugin.json": "CURSOR_PLUGIN_ROOT",
	} {
		u := harness.NewUser(t)
		u.OK("install", "--yes", harness.WriteFiles(t, t.TempDir(), map[string]string{manifest: `{"name": "acme"}`, ".mcp.json": goodServer}))
		for _, agent := range []string{"claude", "codex", "copilot"} {
			c := shakeHands(t, u.Command("mcp", "run", "--agent", agent, "acme", "db"))
			if c.variable(name) == "" || c.variable("CLAUDE_PLUGIN_ROOT") == "" {
				t.Errorf("in %s, the server of %s lacks %s or the agent's own", agent, manifest, name)
			}
		}
	}
}

func TestACheckGivesNoFolderVariableThatAConnectedAgentWouldNot(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	u.OK("install", "--yes", publish(u, "acme", "1.0.0", `{"db": {"command": "sh", "args": ["-c", "test -n \"$PLUGIN_DATA\" && exit 7; exit 8"]}}`))
	for _, step := range []struct{ connect, want string }{{"codex", "exited 7"}, {"claude", "exited 8"}} {
		withAgent(u, step.connect)
		harness.Contains(t, u.Run("status").Stdout, step.want)
	}
}
