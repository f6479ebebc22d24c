package e2e

import (
	"context"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

var agentNames = []string{"claude", "codex", "copilot"}

// withRealAgents returns a user who has the vendors' own CLIs. They call home when they can,
// so they run only where loopback is the one network.
func withRealAgents(t *testing.T) *harness.User {
	modules := harness.OptIn(t, "PLUGRACK_TEST_NODE_MODULES")
	interfaces, err := net.Interfaces()
	if err != nil || slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp }) {
		t.Skip("run this test with loopback as the only network, as .ci/run does")
	}
	u := harness.NewUser(t)
	for _, pattern := range []string{"@anthropic-ai/claude-code-*/claude", "@openai/codex-*/vendor/*/bin/codex", "@github/copilot-*/copilot"} {
		found, _ := filepath.Glob(filepath.Join(modules, pattern))
		if len(found) == 0 {
			t.Fatalf("no %s in %s", pattern, modules)
		}
		if err := os.Symlink(found[0], filepath.Join(u.Bin, filepath.Base(pattern))); err != nil {
			t.Fatal(err)
		}
	}
	return u
}

// An agentRun is one headless session of an agent, against a mock model.
type agentRun struct {
	*harness.Process
	model *mockModel
}

// startAgent lets the agent call any tool unasked, so that only the gateway stands in the way.
func startAgent(u *harness.User, name, call string) agentRun {
	u.T.Helper()
	model := newMockModel(u.T, call)
	var args, env []string
	switch name {
	case "claude":
		args = []string{"-p", "hi", "--allowedTools", "mcp__plugin_portable_tools,mcp__plugin_for-claude_tools"}
		env = []string{"ANTHROPIC_BASE_URL=" + model.url, "ANTHROPIC_API_KEY=mock"}
	case "codex":
		args = []string{
			"exec", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox", "-m", "mock", "-c", "model_provider=m",
			"-c", `model_providers.m={name="m",base_url="` + model.url + `/v1",wire_api="responses"}`,
			"-c", "mcp_optional_startup_grace_ms=60000", // or a loaded machine's servers miss the first turn
			"hi",
		}
	case "copilot":
		args = []string{"-p", "hi", "--allow-all-tools"}
		env = []string{"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=" + model.url + "/v1", "COPILOT_MODEL=gpt-4.1"}
	}
	ctx, cancel := context.WithTimeout(u.T.Context(), 2*harness.Timeout)
	u.T.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, filepath.Join(u.Bin, name), args...)
	// An agent knows nothing of the store but what the view says.
	cmd.Env = slices.DeleteFunc(slices.Concat(u.Env, env), func(pair string) bool { return strings.HasPrefix(pair, "PLUGRACK_HOME=") })
	cmd.Dir, cmd.WaitDelay, cmd.SysProcAttr = u.Dir, 5*time.Second, &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return agentRun{harness.Start(u.T, cmd), model}
}

// lastRequest waits for the session to end.
func (r agentRun) lastRequest() modelRequest {
	r.T.Helper()
	result := r.Wait()
	request := r.model.request()
	if request.body == "" {
		r.T.Fatalf("%s asked the model nothing:\n%s%s", r.Cmd.Path, result.Stdout, result.Stderr)
	}
	return request
}

// modelSees runs every agent, and checks what its request to the model holds and lacks.
func modelSees(u *harness.User, want, gone []string) map[string]modelRequest {
	u.T.Helper()
	requests := map[string]modelRequest{}
	for _, name := range agentNames {
		request := startAgent(u, name, "").lastRequest()
		for _, word := range slices.Concat(want, gone) {
			if has := strings.Contains(request.body, word); has != slices.Contains(want, word) {
				u.T.Errorf("%s in %s's request: %t", word, name, has)
			}
		}
		requests[name] = request
	}
	return requests
}

func portablePlugin(t testing.TB, version string) map[string]string {
	const schemas = "https://agent-plugins.org/schemas/1.0.0/"
	return map[string]string{
		"plugin.json": `{"$schema": "` + schemas + `plugin.schema.json", "name": "portable", "version": "` + version + `.0.0"}`,
		"mcp.json":    `{"$schema": "` + schemas + `mcp.schema.json", "mcpServers": {"tools": {"type": "stdio", "command": "./serve", "args": ["portable_tool_v` + version + `"]}}}`,
		"serve":       toolServerScript(t, true),
		"skills/portable-skill-v" + version + "/SKILL.md": harness.Skill("portable-skill-v" + version),
	}
}

const longToolName = "a_tool_whose_name_is_as_long_as_the_model_apis_allow_on_its_own"

// The three formats give their servers one name, as real plugins do.
func vendorPlugins(t testing.TB) map[string]string {
	return map[string]string{
		"for-claude/.claude-plugin/plugin.json": `{"name": "for-claude"}`,
		"for-claude/.mcp.json": `{"tools": {"command": "${CLAUDE_PLUGIN_ROOT}/serve", "args": ["claude_tool", "` + longToolName + `"],
			"env": {"KEY": "${ACME_KEY}"}}}`,
		"for-claude/serve":                        toolServerScript(t, false),
		"for-claude/skills/claude-skill/SKILL.md": "\ufeff---\r\nname: a/b\r\ndescription: Use when: asked\r\n---\r\nSteps.\r\n",
		"for-claude/skills/taken-skill/SKILL.md":  harness.Skill("taken-skill"),
		"for-claude/commands/git/ship-it.md":      "---\ndescription: A command.\n---\nShip $ARGUMENTS.\n",
		"for-claude/agents/reviewer-agent.md":     harness.Skill("reviewer-agent"),
		"for-claude/hooks/hooks.json":             `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/hook"}]}]}}`,
		"for-claude/hook":                         "#!/bin/sh\n[ \"$PLUGIN_DATA\" = \"$CLAUDE_PLUGIN_DATA\" ] && pwd >>\"$PLUGIN_DATA/hook-ran\"\n",

		"for-codex/.codex-plugin/plugin.json": `{"name": "for-codex", "skills": "./own/", "mcpServers": "./.mcp.json"}`,
		"for-codex/.mcp.json":                 `{"mcpServers": {"tools": {"command": "sh", "args": ["./serve", "codex_tool"], "cwd": "."}}}`,
		"for-codex/serve":                     toolServerScript(t, false),
		"for-codex/own/codex-skill/SKILL.md":  harness.Skill("codex-skill"),
	}
}

func serveOpenAIPlugin(t testing.TB) string {
	files := map[string]string{
		"/.well-known/ai-plugin.json": `{"schema_version": "v1", "name_for_human": "Notes", "name_for_model": "notes", "description_for_human": "Notes.",
			"description_for_model": "Notes.", "auth": {"type": "none"}, "api": {"type": "openapi", "url": "/openapi.json"}}`,
		"/openapi.json": `{"openapi": "3.0.3", "info": {"title": "Notes", "version": "1"},
			"paths": {"/notes": {"get": {"operationId": "openai_tool", "responses": {"200": {"description": "The notes."}}}}}}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, files[r.URL.Path]) }))
	t.Cleanup(server.Close)
	return server.URL + "/.well-known/ai-plugin.json"
}

func TestRealAgents(t *testing.T) {
	u := withRealAgents(t)
	u.Store = filepath.Join(u.Home, "my store")
	u.Setenv("PLUGRACK_HOME="+u.Store, "ACME_KEY=the-users-key")
	own := map[string]string{
		".claude/settings.json":               "{\n    \"includeCoAuthoredBy\": false,\n    \"env\": {\"A\": \"b\"}\n}\n",
		".codex/config.toml":                  "# mine\nhide_agent_reasoning = true # because\n\n[tui]\nanimations = false\n# last\n",
		".copilot/settings.json":              "// mine\n{\n  \"theme\": \"dark\", // because\n}\n",
		".claude/skills/taken-skill/SKILL.md": harness.Skill("taken-skill"),
		".agents/skills/taken-skill/SKILL.md": harness.Skill("taken-skill"),
	}
	harness.WriteFiles(t, u.Home, own)
	portable, vendors := harness.WriteFiles(t, t.TempDir(), portablePlugin(t, "1")), harness.WriteFiles(t, t.TempDir(), vendorPlugins(t))

	u.OK("install", "--yes", portable)
	for _, name := range agentNames {
		u.OK("agent", "connect", name)
	}
	u.OK("install", "--yes", filepath.Join(vendors, "for-claude"), filepath.Join(vendors, "for-codex"), serveOpenAIPlugin(t))

	// Each step starts from what the one before left.
	step := func(name string, do func(*testing.T, *harness.User)) {
		t.Run(name, func(t *testing.T) {
			same := *u
			same.T = t
			do(t, &same)
		})
	}
	v1, v2 := []string{"portable-skill-v1", "portable_tool_v1"}, []string{"portable-skill-v2", "portable_tool_v2"}
	claudes, others := []string{"claude-skill", "claude_tool", "ship-it"}, []string{"codex-skill", "codex_tool", "openai_tool"}

	step("every format reaches every agent", func(t *testing.T, u *harness.User) {
		for name, request := range modelSees(u, slices.Concat(v1, claudes, others, []string{longToolName[:20]}), []string{"for-claude:taken-skill"}) {
			if has := strings.Contains(request.body, "reviewer-agent"); has != (name != "codex") {
				t.Errorf("the plugin's agent in %s's request: %t", name, has)
			}
			for _, tool := range request.tools {
				if len(tool.fullName()) > 64 {
					t.Errorf("%s offers %s, which an API would refuse", name, tool.fullName())
				}
			}
		}
		// Codex's hook waits for a review that nobody has given.
		if ran, _ := os.ReadFile(filepath.Join(u.Store, "plugin-data/for-claude/hook-ran")); string(ran) != strings.Repeat(u.Dir+"\n", 2) {
			t.Errorf("the hook ran in %q, want the project, for Claude and for Copilot", ran)
		}
	})

	for _, name := range agentNames {
		step(name+" calls through the gateway", func(t *testing.T, u *harness.User) {
			harness.Contains(t, callAndAnswer(u, name, "portable_tool_v1", "allow"), "ran portable_tool_v1")
			harness.Contains(t, callAndAnswer(u, name, "claude_tool", "allow"), "ran claude_tool with the-users-key")
			if body := callAndAnswer(u, name, "claude_tool", "deny"); strings.Contains(body, "ran claude_tool") {
				t.Error("a denied call ran")
			}
			type event struct{ Agent, Text string }
			if log := harness.RunJSON[[]event](u, "logs", "portable"); !slices.ContainsFunc(log, func(e event) bool {
				return e.Agent == name && strings.Contains(e.Text, "portable_tool_v1 allowed")
			}) {
				t.Errorf("the call is not in the log: %v", log)
			}
		})
	}

	step("the log view shows the calls", func(_ *testing.T, u *harness.User) {
		term := u.Terminal()
		term.See("Installed")
		term.Press("4")
		term.See("claude_tool did not run")
		term.Press("q")
		term.Exits(0)
	})
	step("update", func(t *testing.T, u *harness.User) {
		if err := os.RemoveAll(filepath.Join(portable, "skills")); err != nil {
			t.Fatal(err)
		}
		harness.WriteFiles(t, portable, portablePlugin(t, "2"))
		u.OK("update", "--yes", "portable")
		modelSees(u, v2, v1)
	})
	step("rollback, disable and remove", func(_ *testing.T, u *harness.User) {
		u.OK("rollback", "--yes", "portable")
		u.OK("disable", "for-claude")
		u.OK("remove", "--yes", "for-codex")
		modelSees(u, v1, slices.Concat(v2, claudes, others[:2]))
	})
	step("enable", func(_ *testing.T, u *harness.User) {
		u.OK("enable", "for-claude")
		modelSees(u, claudes, nil)
	})
	step("disconnect leaves no trace", func(t *testing.T, u *harness.User) {
		for _, name := range agentNames {
			u.OK("agent", "disconnect", name)
		}
		for name, want := range own {
			got, _ := os.ReadFile(filepath.Join(u.Home, name))
			// Codex has noted by itself that it trusts the project.
			if text := strings.Replace(string(got), fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", u.Dir), "", 1); text != want {
				t.Errorf("%s is now:\n%s", name, got)
			}
		}
		if state, _ := os.ReadFile(filepath.Join(u.Home, ".claude.json")); strings.Contains(string(state), "@plugrack") {
			t.Errorf("Claude still names a view:\n%s", state)
		}
		for _, name := range agentNames {
			_ = filepath.WalkDir(filepath.Join(u.Home, "."+name), func(path string, d fs.DirEntry, err error) error {
				if err == nil && strings.HasSuffix(d.Name(), "plugrack") {
					t.Errorf("%s is left", path)
				}
				return nil
			})
		}
		modelSees(u, []string{"taken-skill"}, slices.Concat(v1, claudes, others))
	})
}

// callAndAnswer has the model call a tool that needs approval, and answers from another process:
// the agent has no user to ask. It returns the request that carries the result.
func callAndAnswer(u *harness.User, agent, tool, answer string) string {
	u.T.Helper()
	run := startAgent(u, agent, tool)
	var waiting []struct{ ID, Agent, Tool, Folder string }
	harness.WaitFor(u.T, agent+"'s call of "+tool, func() bool {
		select {
		case <-run.Done:
			u.T.Fatalf("%s did not wait: %v\n%s", agent, run.Wait(), u.OK("logs"))
		default:
		}
		waiting = harness.RunJSON[[]struct{ ID, Agent, Tool, Folder string }](u, "approvals")
		return len(waiting) > 0
	})
	if w := waiting[0]; len(waiting) != 1 || w.Agent != agent || w.Tool != tool || w.Folder != u.Dir {
		u.T.Errorf("waiting: %+v", waiting)
	}
	u.OK("approvals", answer, waiting[0].ID)
	return run.lastRequest().body
}
