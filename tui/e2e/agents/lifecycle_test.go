package agents

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// modelSees runs every agent, and checks what its request to the model holds and lacks.
func (h *home) modelSees(want, gone []string) {
	h.T.Helper()
	for _, a := range agents {
		request := h.firstRequest(a)
		for _, word := range slices.Concat(want, gone) {
			if has := request.has(word); has != slices.Contains(want, word) {
				h.T.Errorf("%s in %s's request: %t", word, a.name, has)
			}
		}
	}
}

func portablePlugin(version string) files {
	const schemas = "https://agent-plugins.org/schemas/1.0.0/"
	return files{
		"plugin.json": `{"$schema": "` + schemas + `plugin.schema.json", "name": "portable", "version": "` + version + `.0.0"}`,
		"mcp.json":    `{"$schema": "` + schemas + `mcp.schema.json", "mcpServers": {"tools": {"type": "stdio", "command": "./serve", "args": ["portable_tool_v` + version + `"]}}}`,
		"serve":       serverScript(modern, ""),
		"skills/portable-skill-v" + version + "/SKILL.md": harness.Skill("portable-skill-v" + version),
	}
}

const longToolName = "a_tool_whose_name_is_as_long_as_the_model_apis_allow_on_its_own"

// The three formats give their servers one name, as real plugins do.
func vendorPlugins() files {
	return files{
		"for-claude/.claude-plugin/plugin.json": `{"name": "for-claude"}`,
		"for-claude/.mcp.json": `{"tools": {"command": "${CLAUDE_PLUGIN_ROOT}/serve", "args": ["claude_tool", "` + longToolName + `"],
			"env": {"KEY": "${ACME_KEY}"}}}`,
		"for-claude/serve":                        serverScript(legacy, ""),
		"for-claude/skills/claude-skill/SKILL.md": "\ufeff---\r\nname: a/b\r\ndescription: Use when: asked\r\n---\r\nSteps.\r\n",
		"for-claude/skills/taken-skill/SKILL.md":  harness.Skill("taken-skill"),
		"for-claude/commands/git/ship-it.md":      "---\ndescription: A command.\n---\nShip $ARGUMENTS.\n",
		"for-claude/agents/reviewer-agent.md":     harness.Skill("reviewer-agent"),
		"for-claude/hooks/hooks.json":             `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/hook"}]}]}}`,
		"for-claude/hook":                         "#!/bin/sh\npwd >>\"$CLAUDE_PLUGIN_DATA/hook-ran\"\n",

		"for-codex/.codex-plugin/plugin.json": `{"name": "for-codex", "skills": "./own/", "mcpServers": "./.mcp.json"}`,
		"for-codex/.mcp.json":                 `{"mcpServers": {"tools": {"command": "sh", "args": ["./serve", "codex_tool"], "cwd": "."}}}`,
		"for-codex/serve":                     serverScript(legacy, ""),
		"for-codex/own/codex-skill/SKILL.md":  harness.Skill("codex-skill"),
	}
}

func serveOpenAIPlugin(t testing.TB) string {
	documents := files{
		"/.well-known/ai-plugin.json": `{"schema_version": "v1", "name_for_human": "Notes", "name_for_model": "notes", "description_for_human": "Notes.",
			"description_for_model": "Notes.", "auth": {"type": "none"}, "api": {"type": "openapi", "url": "/openapi.json"}}`,
		"/openapi.json": `{"openapi": "3.0.3", "info": {"title": "Notes", "version": "1"},
			"paths": {"/notes": {"get": {"operationId": "openai_tool", "responses": {"200": {"description": "The notes."}}}}}}`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, documents[r.URL.Path]) }))
	t.Cleanup(server.Close)
	return server.URL + "/.well-known/ai-plugin.json"
}

func TestEveryFormatFromInstallToDisconnect(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.Store = filepath.Join(h.Home, "my store")
	h.Setenv("PLUGRACK_HOME="+h.Store, "ACME_KEY=the-users-key")
	own := files{
		".claude/settings.json":               "{\n    \"includeCoAuthoredBy\": false,\n    \"env\": {\"A\": \"b\"}\n}\n",
		".codex/config.toml":                  "# mine\nhide_agent_reasoning = true # because\n\n[tui]\nanimations = false\n# last\n",
		".copilot/settings.json":              "// mine\n{\n  \"theme\": \"dark\", // because\n}\n",
		".claude/skills/taken-skill/SKILL.md": harness.Skill("taken-skill"),
		".agents/skills/taken-skill/SKILL.md": harness.Skill("taken-skill"),
	}
	harness.WriteFiles(t, h.Home, own)
	portable := harness.WriteFiles(t, t.TempDir(), portablePlugin("1"))
	vendors := harness.WriteFiles(t, t.TempDir(), vendorPlugins())

	h.OK("install", "--yes", portable)
	h.connectAll()
	h.OK("install", "--yes", filepath.Join(vendors, "for-claude"), filepath.Join(vendors, "for-codex"), serveOpenAIPlugin(t))

	// Each step starts from what the one before left.
	step := func(name string, do func(*testing.T, *home)) {
		t.Run(name, func(t *testing.T) { do(t, h.in(t)) })
	}
	v1 := []string{"portable-skill-v1", "portable_tool_v1"}
	v2 := []string{"portable-skill-v2", "portable_tool_v2"}
	claudes := []string{"claude-skill", "claude_tool", "ship-it"}
	others := []string{"codex-skill", "codex_tool", "openai_tool"}

	step("every format reaches every agent", func(t *testing.T, h *home) {
		h.modelSees(slices.Concat(v1, claudes, others, []string{longToolName[:20]}), []string{"for-claude:taken-skill"})
		if ran := h.read("my store/plugin-data/for-claude/hook-ran"); ran != strings.Repeat(h.Dir+"\n", len(agents)) {
			t.Errorf("the hook ran in %q, want the project, once for each agent", ran)
		}
	})
	step("an open TUI takes the questions of headless agents", func(t *testing.T, h *home) {
		h.OK("policy", "portable", "ask")
		h.OK("policy", "for-claude", "ask")
		term := h.Terminal()
		term.See("Installed")
		for _, a := range agents {
			s := h.startAllowing(a, "mcp__plugin_portable_tools", "mcp__plugin_for-claude_tools")
			harness.Contains(t, h.callAndAnswer(s, "portable_tool_v1", "allow"), "ran portable_tool_v1")
			harness.Contains(t, h.callAndAnswer(s, "claude_tool", "allow"), "ran claude_tool with the-users-key")
			if result := h.callAndAnswer(s, "claude_tool", "deny"); strings.Contains(result, "ran claude_tool") {
				t.Errorf("a denied call of %s ran", a.name)
			}
			s.finish()
			type event struct{ Agent, Text string }
			log := harness.RunJSON[[]event](h.User, "logs", "portable")
			if !slices.ContainsFunc(log, func(e event) bool { return e.Agent == a.name && strings.Contains(e.Text, "portable_tool_v1 allowed") }) {
				t.Errorf("the call of %s is not in the log: %v", a.name, log)
			}
		}
	})
	step("the log view shows the calls", func(_ *testing.T, h *home) {
		term := h.Terminal()
		term.See("Installed")
		term.Press("4")
		term.See("claude_tool did not run")
		term.Quits()
	})
	step("update", func(t *testing.T, h *home) {
		if err := os.RemoveAll(filepath.Join(portable, "skills")); err != nil {
			t.Fatal(err)
		}
		harness.WriteFiles(t, portable, portablePlugin("2"))
		h.OK("update", "--yes", "portable")
		h.modelSees(v2, v1)
	})
	step("rollback, disable and remove", func(_ *testing.T, h *home) {
		h.OK("rollback", "--yes", "portable")
		h.OK("disable", "for-claude")
		h.OK("remove", "--yes", "for-codex")
		h.modelSees(v1, slices.Concat(v2, claudes, others[:2]))
	})
	step("enable", func(_ *testing.T, h *home) {
		h.OK("enable", "for-claude")
		h.modelSees(claudes, nil)
	})
	step("disconnect leaves no trace", func(t *testing.T, h *home) {
		for _, a := range agents {
			h.OK("agent", "disconnect", a.name)
		}
		for name, want := range own {
			got := h.read(name)
			// Codex has noted by itself that it trusts the project.
			if text := strings.Replace(got, fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", h.Dir), "", 1); text != want {
				t.Errorf("%s is now:\n%s", name, got)
			}
		}
		if state := h.read(".claude.json"); strings.Contains(state, "@plugrack") {
			t.Errorf("Claude still names a view:\n%s", state)
		}
		for _, a := range agents {
			_ = filepath.WalkDir(filepath.Join(h.Home, "."+a.name), func(path string, d fs.DirEntry, err error) error {
				if err == nil && strings.HasSuffix(d.Name(), "plugrack") {
					t.Errorf("%s is left", path)
				}
				return nil
			})
		}
		h.modelSees([]string{"taken-skill"}, slices.Concat(v1, claudes, others))
	})
}

// callAndAnswer calls a tool that needs approval, answers from another process, and returns the result.
func (h *home) callAndAnswer(s *session, tool, answer string) string {
	h.T.Helper()
	s.send(call{tool: tool})
	type waitingCall struct{ ID, Agent, Tool, Folder string }
	var waiting []waitingCall
	harness.WaitFor(h.T, s.agent.name+"'s call of "+tool, func() bool {
		waiting = harness.RunJSON[[]waitingCall](h.User, "approvals")
		return len(waiting) > 0
	})
	if w := waiting[0]; len(waiting) != 1 || w.Agent != s.agent.name || w.Tool != tool || w.Folder != h.Dir {
		h.T.Errorf("waiting: %+v", waiting)
	}
	h.OK("approvals", answer, waiting[0].ID)
	return s.await()
}
