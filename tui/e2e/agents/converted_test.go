package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// guard blocks a call whose input, in Claude's terms, holds a text.
const guard = `#!/bin/sh
if grep -q "$1"; then echo "guarded by $(basename "$0")" >&2; exit 2; fi
`

const longTool = "a_tool_with_a_name_that_is_far_too_long_for_any_model_to_take_it_as_it_is"

func skillSaying(name, description string) string {
	return "---\nname: " + name + "\ndescription: " + description + "\n---\nDo it.\n"
}

// convertedPlugins are a Claude, a Codex and an Agent Plugins package, with the traps that these agents have.
func convertedPlugins(version string) map[string]files {
	const schemas = "https://agent-plugins.org/schemas/1.0.0/"
	return map[string]files{
		"kit": {
			claudeManifest:                  manifest("kit", version),
			"skills/plan/SKILL.md":          skillSaying("plan", "Plans in kit "+version+"."),
			"skills/plan/examples/SKILL.md": skillSaying("example", "Only an example."),
			"skills/sketch/SKILL.md":        markdown("sketch", "Read ${CLAUDE_SKILL_DIR}/notes.md and ${CLAUDE_PLUGIN_ROOT}/shared.md now."),
			"skills/sketch/notes.md":        "the-skills-notes",
			"shared.md":                     "the-plugins-notes",
			"commands/ship.md":              markdown("ship", "Ship [$ARGUMENTS] and "+prompt+".", "argument-hint: [a] [b]"),
			"agents/critic.md":              markdown("critic", "Find fault with ${THINGS}.", "tools: Read, Grep", "color: red", "model: opus"),
			"GEMINI.md":                     "Notes for those who work on kit.",
			".mcp.json":                     servers(server("kit_tools", serve, "greet drop "+longTool, `"env": {"KEY": "${SHOP_TOKEN}"}`)),
			"serve":                         toolServer,
			"guard":                         guard,
			"hooks/hooks.json": hooks(
				`"PreToolUse": [`+
					`{"matcher": "Bash", "hooks": [`+command(`"${CLAUDE_PLUGIN_ROOT}/guard" '"command":"echo forbidden".*"tool_name":"Bash"'`)+`]},`+
					`{"matcher": "Edit|Write", "hooks": [`+command(`"$CLAUDE_PLUGIN_ROOT/guard" "\"file_path\":\"$CLAUDE_PROJECT_DIR/secret"`)+`]}]`,
				on("PostToolUse", "mcp__plugin_kit_kit_tools__greet", command(`echo '{"decision": "block", "reason": "seen-after-greet"}'`)),
				on("SessionStart", "startup|clear", command("echo said-at-start")),
				on("UserPromptSubmit", "", command("echo said-at-prompt")),
				on("Stop", "", `{"type": "prompt", "prompt": "Done?"}`, command(`test -e "$HOME/hold" || exit 0; rm "$HOME/hold"; echo not-yet >&2; exit 2`))),
		},
		"dex": {
			codexManifest:           manifest("dex", "1.0.0", `"skills": "./more/"`, `"mcpServers": "./codex.json"`),
			"more/plan/SKILL.md":    skillSaying("plan", "Plans in dex."),
			"codex.json":            servers(codexServer("dex", "greet")),
			"serve":                 toolServer,
			"gemini-extension.json": `{"name": "other", "version": "1.0.0", "mcpServers": {"dex": {"command": "${extensionPath}${/}serve", "args": ["greet"], "env": {"KEY": "gemini"}}}}`,
			"GEMINI.md":             "Context of dex.",
		},
		"port": {
			"plugin.json":          manifest("port", "1.0.0", `"$schema": "`+schemas+`plugin.schema.json"`),
			"skills/sail/SKILL.md": skillSaying("sail", "Sails in port."),
			"mcp.json":             `{"$schema": "` + schemas + `mcp.schema.json", "mcpServers": {"port": {"type": "stdio", "command": "./serve", "args": ["greet"]}}}`,
			"serve":                toolServer,
		},
	}
}

func lacks(t testing.TB, text string, unwanted ...string) {
	t.Helper()
	for _, u := range unwanted {
		if strings.Contains(text, u) {
			t.Errorf("found %q", u)
		}
	}
}

func lists(t testing.TB, r request, wanted ...string) {
	t.Helper()
	for _, text := range wanted {
		if !r.has(text) {
			t.Errorf("the model is not told %q", text)
		}
	}
}

func TestConvertedAgents(t *testing.T) {
	t.Parallel()
	for _, a := range convertedAgents {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			h := newConvertedHome(t)
			plugins := convertedPlugins("1.0.0")
			plugins["far"] = files{".mcp.json": servers(`"far": {"type": "http", "url": "` + serveRemote(t, "greet") + `"}`)}
			m := newMarket(t, plugins)
			h.addMarket(m)
			h.Setenv("SHOP_TOKEN=t0ken")
			h.OK("agent", "connect", a.name)
			harness.Contains(t, h.OK("info", "kit"), "Stop hook of type prompt is left out")
			h.OK("install", "--yes", "kit", "dex", "port", "far")
			h.OK("agent", "direct", "far/far", "on")
			harness.Contains(t, h.OK("info", "kit"), "Stop hook of type prompt is left out")
			h.OK("policy", "kit/kit_tools", "allow")
			h.OK("policy", "kit/kit_tools/drop", "deny")
			h.OK("policy", "dex", "allow")
			probeParts(h, a)

			m.publish(convertedPlugins("2.0.0"))
			probeProject(h, a, m)

			h.OK("agent", "disconnect", a.name)
			for _, file := range find(h.Home, "*") {
				target, _ := os.Readlink(file)
				if name, _ := filepath.Rel(h.Home, file); strings.Contains(target, ".plugrack/agents") || filepath.Base(name) == "plugrack.js" {
					t.Errorf("%s is left", name)
				}
			}
			lacks(t, h.read(".gemini/extensions/extension-enablement.json")+h.read(".qwen/extensions/extension-enablement.json")+
				h.read(".qwen/extension-store/state.json"), "kit", "dex")
			run := h.startConverted(a, a.headless...)
			lacks(t, run.text, "Plans in", "Sails in", "said-at")
			run.finish()
		})
	}
}

// probeParts tries every kind of part in one session.
func probeParts(h *home, a *convertedAgent) {
	t := h.T
	run := h.startConverted(a, slices.Concat(a.headless, a.allow(nil))...)
	defer run.finish()
	lists(t, run.request, "Plans in kit 1.0.0.", "Plans in dex.", "Sails in port.", "said-at-start", "said-at-prompt")
	lacks(t, run.text, "Only an example.", "Notes for those who work on kit.")
	for _, tool := range run.tools {
		if len(tool.name) > 64 {
			t.Errorf("%s is too long for a model", tool)
		}
	}

	kit := "kit-tools"
	if a == pi {
		kit = "kit_tools"
	}
	harness.Contains(t, run.useServer(kit, "greet"), "ran greet with t0ken")
	lists(t, run.request, "seen-after-greet")
	lacks(t, run.useServer(kit, "drop"), "ran drop")
	harness.Contains(t, run.useServer("far", "greet"), "ran greet")
	if a == gemini || a == qwen {
		lists(t, run.request, "Context of dex.")
		harness.Contains(t, run.useServer("dex", "greet"), "ran greet with gemini")
	} else {
		harness.Contains(t, run.useServer("dex", "greet"), "ran greet")
	}
	if a == pi { // it has nobody to ask, so the gateway's own rule holds until the user gives one
		harness.Contains(t, run.useServer("port", "greet"), "policy port/port/greet allow")
		h.OK("policy", "port", "allow")
	}
	harness.Contains(t, run.useServer("port", "greet"), "ran greet")
	h.OK("policy", "port", "deny")
	lacks(t, run.useServer("port", "greet"), "ran greet")
	harness.Contains(t, h.OK("log", "kit"), "greet allowed")
	lacks(t, h.OK("log", "far"), "greet")

	harness.Contains(t, run.call(a.shell("echo forbidden")), "guarded by guard")
	harness.Contains(t, run.call(a.shell("echo al''lowed")), "allowed")
	harness.Contains(t, run.call(a.write(filepath.Join(h.Dir, "secret.txt"))), "guarded by guard")

	if a.delegate != nil {
		critic := run.subagentRequest("kit-critic", "Find fault with")
		if len(critic.toolsEnding(a.read("").tool)) == 0 || len(critic.toolsEnding(a.shell("").tool))+len(critic.toolsEnding("greet")) > 0 {
			t.Errorf("a subagent that may only read has %v", critic.tools)
		}
	}

	// OpenCode cannot be held back, and loads a skill only with ripgrep.
	if a == openCode {
		return
	}
	run.call(a.skill(run.request, "sketch"))
	paths := regexp.MustCompile(`Read (\S+/notes.md) and (\S+/shared.md)`).FindStringSubmatch(run.text)
	if paths == nil {
		t.Fatalf("the skill did not load: %s", run.result(run.callID()))
	}
	harness.Contains(t, run.call(a.read(paths[1])), "the-skills-notes")
	if a != gemini { // which lets no extension's skill read beyond its own folder
		harness.Contains(t, run.call(a.read(paths[2])), "the-plugins-notes")
	}

	h.write("hold", "")
	run.model.replies <- reply{}
	run.await()
	lists(t, run.request, "not-yet")
}

// probeProject gives a repository kit at the market's version and turns port off there, and then updates the user's own kit.
func probeProject(h *home, a *convertedAgent, m *market) {
	t := h.T
	h.OK("marketplace", "refresh")
	repo := &home{h.Repository("shop", files{"src/main.go": ""})}
	repo.OK("install", "--project", "--yes", "kit")
	repo.OK("disable", "--project", "port")
	if status := repo.Git("status", "--porcelain"); strings.TrimSpace(status) != "?? "+lockName {
		t.Errorf("git status: %s", status)
	}
	below := &home{repo.At(filepath.Join(repo.Dir, "src"))}
	run := below.startConverted(a, a.headless...)
	lists(t, run.request, "Plans in kit 2.0.0.", "Plans in dex.")
	lacks(t, run.text, "Plans in kit 1.0.0.", "Sails in port.")
	run.finish()

	latest := convertedPlugins("3.0.0")
	delete(latest["kit"], "hooks/hooks.json") // headless, Gemini would put their text before the command's slash
	m.publish(latest)
	h.OK("update", "--yes", "kit")
	h.OK("policy", "port", "default")
	run = h.startConverted(a, a.command("kit:ship", "now")...)
	lists(t, run.request, "Ship [now]", "Plans in kit 3.0.0.", "Sails in port.")
	lacks(t, run.text, "Plans in kit 2.0.0.")
	if a == openCode { // which would not ask by itself; headless, its question is a refusal
		run.send(call{tool: "port_greet"})
		harness.Contains(t, run.process.Wait().String(), "permission requested: port_greet")
		return
	}
	lacks(t, run.useServer("port", "greet"), "ran greet") // nobody has allowed it
	run.finish()
}

func TestPreferTakesAnExtensionsPlace(t *testing.T) {
	t.Parallel()
	for _, a := range []*convertedAgent{gemini, qwen} {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			h := newConvertedHome(t)
			harness.WriteFiles(t, filepath.Join(h.Home, "."+a.name, "extensions", "port"), files{
				a.name + "-extension.json": manifest("port", "1.0.0"),
				"skills/row/SKILL.md":      skillSaying("row", "Rows natively."),
			})
			h.addMarket(newMarket(t, convertedPlugins("1.0.0")))
			h.OK("agent", "connect", a.name)
			harness.Contains(t, h.Run("install", "--yes", "port").Stderr, "agent prefer port")
			h.OK("agent", "prefer", "port")
			run := h.startConverted(a, a.headless...)
			defer run.finish()
			lists(t, run.request, "Sails in port.")
			lacks(t, run.text, "Rows natively.")
		})
	}
}

func TestPiAsksOnceAboutAWrite(t *testing.T) {
	h := newConvertedHome(t)
	t.Parallel()
	h.addMarket(newMarket(t, convertedPlugins("1.0.0")))
	h.OK("agent", "connect", pi.name)
	h.OK("install", "--yes", "port")
	run, cmd := h.prepareConverted(pi, []string{prompt})
	term := harness.StartTerminal(t, cmd, 100, 40)
	run.process = term.Process
	run.await()
	const tool = "mcp__port__greet"
	run.call(pi.find(tool))

	run.send(call{tool: tool})
	term.See("Run "+tool, "Refuse")
	term.Press("\x1b[B\x1b[B\r")
	harness.Contains(t, run.await(), "not allowed")
	term.See("not allowed")

	run.send(call{tool: tool})
	term.See("→ Allow once")
	term.Press("\x1b[B\r")
	harness.Contains(t, run.await(), "ran greet")
	harness.Contains(t, run.use(tool), "ran greet")
}

func TestConvertedAgentsStartWithTheWholeCorpus(t *testing.T) {
	h := newConvertedHome(t)
	t.Parallel()
	server := fetchtest.New(t, fetchtest.Options{})
	taken := map[string]bool{}
	for i, source := range corpusMarkets {
		name := fmt.Sprint("corpus-", i)
		repo, plugins := disarm(t, server, source, name)
		h.addMarket(&market{server: server, repo: repo})
		var ids []string
		for _, plugin := range slices.DeleteFunc(plugins, func(p string) bool { return taken[p] }) {
			taken[plugin] = true
			ids = append(ids, plugin+"@"+name)
		}
		h.Run(append([]string{"install", "--yes"}, ids...)...) // some hold nothing but what was taken out
	}
	type installed struct{ Skills []struct{ Name string } }
	reports := harness.RunJSON[[]installed](h.User, "list")
	if len(reports) < len(taken)/2 {
		t.Fatalf("%d of %d plugins are installed", len(reports), len(taken))
	}
	t.Logf("%d of %d plugins", len(reports), len(taken))
	for _, a := range convertedAgents {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			h := h.in(t)
			h.OK("agent", "connect", a.name)
			run := h.startConverted(a, a.headless...)
			lists(t, run.request, "test-driven-development", "skill-creator")
			if a.delegate != nil {
				lists(t, run.request, "feature-dev-code-architect")
			}
			run.finish()
			if r := run.process.Wait(); r.Code != 0 || strings.Contains(r.Stderr, "Error loading") {
				t.Error(r)
			}
		})
	}
}
