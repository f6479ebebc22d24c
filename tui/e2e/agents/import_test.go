package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// dataHook notes in a file of the home what it finds in its data folder, and leaves $STAMP there if that is nothing.
func dataHook(file string) string {
	return `echo "found $(cat "$CLAUDE_PLUGIN_DATA/seen")" >"$HOME/` + file + `"; ` +
		`mkdir -p "$CLAUDE_PLUGIN_DATA"; [ -e "$CLAUDE_PLUGIN_DATA/seen" ] || echo "$STAMP" >"$CLAUDE_PLUGIN_DATA/seen"`
}

// ownPlugins are eight plugins, whose skills are named after their edition.
func ownPlugins(edition string) map[string]files {
	skilled := func(name string) files {
		return files{"skills/" + name + "-" + edition + "/SKILL.md": harness.Skill(name + "-" + edition)}
	}
	setting := func(key, more string) string {
		return fmt.Sprintf(`%q: {"type": "string", "title": "T", "description": "D"%s}`, key, more)
	}
	return map[string]files{
		"db":     with(forAllAgents("db", "sql", "query wipe"), skilled("db")),
		"web":    with(forAllAgents("web", "pages", "browse"), skilled("web")),
		"notes":  skilled("notes"),
		"style":  skilled("style"),
		"review": with(skilled("review"), files{"agents/critic.md": markdown("critic", "Find faults.")}),
		"idle":   skilled("idle"),
		"memory": {"hooks/hooks.json": atStart(dataHook("hook"))},
		"cloud": with(skilled("cloud"), files{
			claudeManifest:     manifest("cloud", "1.0.0", `"userConfig": {`+setting("region", "")+", "+setting("token", `, "sensitive": true`)+"}"),
			"hooks/hooks.json": atStart(`echo "$CLAUDE_PLUGIN_OPTION_REGION $CLAUDE_PLUGIN_OPTION_TOKEN" >"$HOME/options"`),
		}),
	}
}

// An offering is what the model gets in one session.
type offering struct {
	Skills, Tools []string
	Hook, Options string
}

// offering runs a session in which the model calls one tool.
func (h *home) offering(a *agent) offering {
	h.T.Helper()
	h.write("hook", "")
	h.write("options", "")
	s := h.startAllowing(a, a.toolName("db", "sql", "query"))
	got := offering{Skills: a.skills.in(s.request)}
	for _, t := range s.tools {
		got.Tools = append(got.Tools, t.String())
	}
	slices.Sort(got.Tools)
	harness.Contains(h.T, s.use("query"), "ran query")
	s.finish()
	got.Hook = strings.TrimSpace(h.read("hook"))
	got.Options = strings.TrimSpace(h.read("options"))
	return got
}

// callers returns the agent of each call of a tool that has passed the gateway, sorted.
func (h *home) callers(tool string) (names []string) {
	for _, event := range harness.RunJSON[[]struct{ Agent string }](h.User, "logs", "--filter", tool) {
		names = append(names, event.Agent)
	}
	slices.Sort(names)
	return names
}

// Each case is a home with eight plugins in two agents. The first agent has the one that keeps data.
func TestImportMovesInAndDisconnectMovesOut(t *testing.T) {
	for _, pair := range [][2]*agent{{claude, codex}, {codex, copilot}, {copilot, claude}} {
		t.Run(pair[0].name+"+"+pair[1].name, func(t *testing.T) {
			t.Parallel()
			m := newMarket(t, ownPlugins("first"))
			h := newHome(t)
			h.Setenv("STAMP=old")
			installNatively(h, m, pair[0], "db", "memory", "notes", "style", "idle")
			installNatively(h, m, pair[1], "db", "web", "notes", "review")
			cloudOwner := pair[0]
			if pair[1] == claude {
				cloudOwner = claude
			}
			installNatively(h, m, cloudOwner, "cloud")

			offerings := func() (all [2]offering) {
				for i, a := range pair {
					all[i] = h.offering(a)
				}
				return all
			}
			before := offerings()
			if before[0].Hook != "found" || len(before[0].Skills) < 3 || len(before[1].Skills) < 4 {
				t.Fatalf("natively: %+v", before)
			}
			before[0].Hook = "found old" // that session has written the data
			h.Setenv("STAMP=new")
			first := m.repo.Git("rev-parse", "main")
			m.publish(ownPlugins("second"))
			configs := h.agentConfigs()

			result := h.Run("import", "--yes")
			if result.Code != 0 || strings.Contains(result.Stdout+result.Stderr, "hunter2") || strings.Count(result.Stdout, " imported ") != 8 {
				t.Fatal(result)
			}
			m.repo.Git("update-ref", "refs/heads/main", first) // or Codex would update its own copies
			if diff := cmp.Diff(before, offerings()); diff != "" {
				t.Errorf("after the import (-native +plugrack):\n%s", diff)
			}
			if again := h.Run("import"); again.Code != 0 || !strings.Contains(again.Stderr, "nothing to import") {
				t.Errorf("the second import: %v", again)
			}

			for _, a := range pair {
				h.OK("agent", "disconnect", a.name, "--yes")
			}
			if diff := cmp.Diff(configs, h.agentConfigs()); diff != "" {
				t.Errorf("after the disconnect (-before +after):\n%s", diff)
			}
			if diff := cmp.Diff(before, offerings()); diff != "" {
				t.Errorf("after the disconnect (-before +after):\n%s", diff)
			}
			// One call each: that of the session between the import and the disconnect.
			if diff := cmp.Diff(slices.Sorted(slices.Values([]string{pair[0].name, pair[1].name})), h.callers("query")); diff != "" {
				t.Errorf("calls through the gateway (-want +got):\n%s", diff)
			}
		})
	}
}

// installNatively turns off the plugin idle and the tool wipe, and gives cloud its options.
func installNatively(h *home, m *market, a *agent, plugins ...string) {
	h.T.Helper()
	if plugins[0] == "db" {
		h.addMarketTo(a, m)
	}
	for _, plugin := range plugins {
		args := []string{"plugin", a.install, plugin + "@" + marketName}
		if plugin == "cloud" && a == claude {
			args = append(args, "--config", "region=eu", "--config", "token=hunter2")
		}
		h.vendor(a, args...)
	}
	hasIdle := slices.Contains(plugins, "idle")
	switch {
	case a == codex && plugins[0] == "db":
		config := strings.Replace(h.read(".codex/config.toml"), "\"idle@shop\"]\nenabled = true", "\"idle@shop\"]\nenabled = false", 1)
		h.write(".codex/config.toml", config+"\n[plugins.\"db@shop\".mcp_servers.sql]\ndisabled_tools = [\"wipe\"]\n")
	case hasIdle:
		h.vendor(a, "plugin", "disable", "idle@"+marketName)
	}
}

func (h *home) agentConfigs() files {
	configs := files{}
	for _, name := range []string{".claude/settings.json", ".codex/config.toml", ".copilot/settings.json"} {
		configs[name] = h.read(name)
	}
	return configs
}

func TestImportTakesServersAndSkillsWithTheirRules(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.write("serve", toolServer)
	program := filepath.Join(h.Home, "serve")
	const key = "sk-live0123456789abcdefghij"
	h.vendor(claude, "mcp", "add", "-s", "user", "hand", "-e", "KEY="+key, "--", program, "look", "wipe")
	h.vendor(codex, "mcp", "add", "hand", "--env", "KEY="+key, "--", program, "look", "wipe")
	h.vendor(copilot, "mcp", "add", "hand", "--env", "KEY="+key, "--", program, "look", "wipe")
	h.write(".claude/settings.json", `{"permissions": {"allow": ["mcp__hand__look"], "deny": ["mcp__hand__wipe"]}}`)
	h.write(".codex/config.toml", strings.Replace(h.read(".codex/config.toml"), "command =", "disabled_tools = [\"wipe\"]\ncommand =", 1))
	// As npm's skills lays it out: one folder for all, and a link for Claude.
	h.write(".agents/skills/tidy/SKILL.md", harness.Skill("tidy"))
	h.write(".claude/skills/.keep", "")
	if err := os.Symlink("../../.agents/skills/tidy", filepath.Join(h.Home, ".claude/skills/tidy")); err != nil {
		t.Fatal(err)
	}
	check := func(when string) {
		for _, a := range agents {
			s := h.startAllowing(a) // in Claude, the user's own rule must allow the tool
			wipes := 0
			if a == copilot {
				wipes = 1
			}
			skills := strings.Count(s.text, "About tidy.") + strings.Count(s.text, "tidy: (file") // Codex sends no description
			if len(s.toolsEnding("look")) != 1 || len(s.toolsEnding("wipe")) != wipes || skills != 1 {
				t.Errorf("%s, %s has the skill %d times, and %v", when, a.name, skills, s.tools)
			}
			harness.Contains(t, s.use("look"), "ran look with "+key)
			s.finish()
		}
	}

	harness.Contains(t, h.Run("import", "--yes").Stderr, "--all also takes 1 server and 1 skill")
	result := h.Run("import", "--all", "--yes")
	if result.Code != 0 || strings.Contains(result.Stdout+result.Stderr, key) {
		t.Fatal(result)
	}
	for _, file := range []string{".claude.json", ".codex/config.toml", ".copilot/mcp-config.json"} {
		if strings.Contains(h.read(file), key) {
			t.Errorf("%s still has the secret", file)
		}
	}
	check("after the import")
	for _, a := range agents {
		h.OK("agent", "disconnect", a.name, "--yes")
	}
	check("after the disconnect")
	if diff := cmp.Diff([]string{"claude", "codex", "copilot"}, h.callers("look")); diff != "" {
		t.Errorf("calls through the gateway (-want +got):\n%s", diff)
	}
}

func TestImportKeepsOffWhatIsOffInCodex(t *testing.T) {
	t.Parallel()
	m := newMarket(t, map[string]files{"kit": {
		"skills/on/SKILL.md": harness.Skill("on"), "skills/named/SKILL.md": harness.Skill("named"), "skills/placed/SKILL.md": harness.Skill("placed"),
		"hooks/hooks.json": hooks(on("SessionStart", "", command(note("hook", "first")), command(note("hook", "second")))),
	}})
	s := newSide(t, m, codex, true)
	s.install("kit")
	s.write(".codex/config.toml", s.read(".codex/config.toml")+fmt.Sprintf(`
[hooks.state."kit@shop:hooks/hooks.json:session_start:0:0"]
enabled = false

[[skills.config]]
name = "kit:named"
enabled = false

[[skills.config]]
path = "%s/.codex/plugins/cache/shop/kit/1.0.0/skills/placed/SKILL.md"
enabled = false
`, s.Home))
	check := func(when string) {
		s.write("hook", "")
		if skills := codex.skills.in(s.firstRequest(codex)); !slices.Equal(skills, []string{"kit:on"}) || s.read("hook") != "second\n" {
			t.Errorf("%s, Codex has the skills %v, and its hooks wrote %q", when, skills, s.read("hook"))
		}
	}
	check("natively")
	harness.Contains(t, s.OK("import", "--yes"), "kit imported")
	check("after the import")
}

func TestImportTakesWhatCopilotHasFromNoMarketplace(t *testing.T) {
	t.Parallel()
	forge := fetchtest.New(t, fetchtest.Options{})
	plugin := func(dir, name string) files {
		return files{
			dir + claudeManifest:                 manifest(name, "1.0.0"),
			dir + "skills/" + name + "/SKILL.md": harness.Skill(name),
			dir + "hooks/hooks.json":             atStart(dataHook(name)),
		}
	}
	repo := forge.Repo(t, "acme/solo")
	repo.Commit(plugin("", "by-url"))
	forge.Repo(t, "acme/many").Commit(plugin("one/", "by-name"))
	h := newHome(t)
	h.Setenv(append(forge.Env(), "STAMP=old")...)
	for _, source := range []string{repo.URL, "acme/many:one", harness.WriteFiles(t, t.TempDir(), plugin("", "by-path"))} {
		h.vendor(copilot, "plugin", "install", source)
	}
	h.firstRequest(copilot)
	h.Setenv("STAMP=new")
	check := func(when, own string) {
		r := h.firstRequest(copilot)
		for _, name := range []string{"by-url", "by-name", "by-path"} {
			if strings.Count(r.text, "About "+name) != 1 || h.read(name) != "found old\n" {
				t.Errorf("%s, Copilot has the skills %v, and the hook of %s says %q", when, copilot.skills.in(r), name, h.read(name))
			}
			h.write(name, "")
		}
		if config := h.read(".copilot/config.json"); strings.Count(config, `"enabled": `+own) != 3 {
			t.Errorf("%s: %s", when, config)
		}
	}
	h.OK("import", "--yes")
	check("after the import", "false")
	h.OK("agent", "disconnect", copilot.name)
	check("after the disconnect", "true")
}

// BenchmarkImport moves 20 plugins, and one, out of Claude and Codex over a slow link.
func BenchmarkImport(b *testing.B) {
	fast, names := typicalMarket(b, 20)
	slow := fetchtest.New(b, fetchtest.Options{Root: fast.server.Root, RoundTrip: 40 * time.Millisecond, BitsPerSecond: 50e6})
	m := &market{server: slow, repo: &fetchtest.Repo{URL: strings.Replace(fast.repo.URL, fast.server.URL, slow.URL, 1)}}
	importer := func(names []string) func(*stopwatch) {
		h := newHome(b)
		for _, a := range []*agent{claude, codex} {
			h.addMarketTo(a, m)
			(&side{h, a, true}).install(names...)
		}
		return func(times *stopwatch) {
			times.time(func() {
				if out := h.OK("import", "--yes"); strings.Count(out, "(claude and codex)") != len(names) {
					b.Fatal(out)
				}
			})
			h.OK("agent", "disconnect", claude.name, "--yes")
			h.OK("agent", "disconnect", codex.name, "--yes")
			if err := os.RemoveAll(h.Store); err != nil {
				b.Fatal(err)
			}
		}
	}
	importAll := importer(names)
	importOne := importer(names[:1])
	var all, one stopwatch
	for b.Loop() {
		importAll(&all)
		importOne(&one)
	}
	compare(b, "twenty", all, "one", one)
}
