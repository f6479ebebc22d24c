package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func TestAnUpdateLeavesARunningSessionAlone(t *testing.T) {
	t.Parallel()
	release := func(version string) map[string]files {
		script := "check-" + version
		return map[string]files{"watchman": {
			claudeManifest:     manifest("watchman", version),
			"hooks/hooks.json": hooks(on("PreToolUse", "Bash", command(`"${CLAUDE_PLUGIN_ROOT}/`+script+`"`))),
			script:             "#!/bin/sh\n" + note("checks", version),
		}}
	}
	for name, native := range sides {
		t.Run(name, func(t *testing.T) {
			m := newMarket(t, release("1.0.0"))
			s := newSide(t, m, claude, native)
			s.install("watchman")
			run := s.startAllowing(claude)
			// plugrack keeps one version for rollback, so only the second update could drop the first.
			for _, version := range []string{"2.0.0", "3.0.0"} {
				m.publish(release(version))
				if native {
					s.vendor(claude, "plugin", "marketplace", "update", marketName)
					s.vendor(claude, "plugin", "update", s.id("watchman"))
				} else {
					s.OK("update", "--yes")
				}
				run.call(claude.shell("true"))
			}
			run.finish()
			s.wantLines("checks", "1.0.0", "1.0.0")

			run = s.startAllowing(claude)
			run.call(claude.shell("true"))
			run.finish()
			s.wantLines("checks", "1.0.0", "1.0.0", "3.0.0")
		})
	}
}

func TestWhatASkillSavedOutlastsASwitchAndAnUpdate(t *testing.T) {
	t.Parallel()
	release := func(version string) map[string]files {
		return map[string]files{"diary": {
			claudeManifest:          manifest("diary", version),
			"skills/write/SKILL.md": harness.Skill("write"),
			"skills/spare/SKILL.md": harness.Skill("spare"),
		}}
	}
	for _, a := range agents {
		t.Run(a.name, func(t *testing.T) {
			t.Parallel()
			m := newMarket(t, release("1.0.0"))
			s := newSide(t, m, a, false)
			s.install("diary")
			skillDir := func() string {
				run := s.startAllowing(a)
				defer run.finish()
				return run.skillDir("diary", "write")
			}
			harness.WriteFiles(t, skillDir(), files{"state/session.txt": "signed in"})

			s.OK("disable", "plugin:diary:spare")
			if _, err := os.Stat(filepath.Join(skillDir(), "state/session.txt")); err != nil {
				t.Errorf("after a switch: %v", err)
			}

			m.publish(release("2.0.0"))
			update := s.Run("update", "--yes")
			kept := slices.ContainsFunc(strings.Fields(update.Stdout+update.Stderr), func(word string) bool {
				return filepath.IsAbs(word) && len(find(strings.TrimRight(word, ".,;"), "session.txt")) > 0
			})
			if update.Code != 0 || !kept {
				t.Errorf("the update names no copy of the file: %v", update)
			}
		})
	}
}

func TestCodexKeepsTheUsersSettingsForAServer(t *testing.T) {
	t.Parallel()
	m := newMarket(t, map[string]files{
		"orders":  forAllAgents("orders", "db", "select_orders drop_orders"),
		"archive": forAllAgents("archive", "db", "select_archive"),
	})
	onBothSides(t, m, only(codex), func(t *testing.T, s *side) {
		s.install("orders")
		const config = ".codex/config.toml"
		s.write(config, s.read(config)+"\n[plugins.\""+s.id("orders")+"\".mcp_servers.db]\ndisabled_tools = [\"drop_orders\"]\n")
		wantTools(t, s.firstRequest(codex), "mcp__db__select_orders", "-drop_orders")
		if s.native {
			return // Codex would lose one of the two servers
		}
		s.install("archive")
		s.OK("disable", "orders")
		s.OK("enable", "orders")
		wantTools(t, s.firstRequest(codex), "mcp__db__select_orders", "-drop_orders", "select_archive")
	})
}

func TestASecretReachesAHookAndNoAgentsFile(t *testing.T) {
	t.Parallel()
	const secret = "s3cr3t-of-the-pager"
	m := newMarket(t, map[string]files{"pager": {
		claudeManifest: manifest("pager", "1.0.0", `"userConfig": {
			"api_key": {"type": "string", "title": "Key", "description": "The key.", "sensitive": true, "required": true},
			"rota": {"type": "string", "title": "Rota", "description": "The rota."}}`),
		"hooks/hooks.json": atStart(note("paged", "$CLAUDE_PLUGIN_OPTION_API_KEY $CLAUDE_PLUGIN_OPTION_ROTA")),
	}})
	t.Run("native", func(t *testing.T) {
		s := newSide(t, m, claude, true)
		s.vendor(claude, "plugin", "install", s.id("pager"), "--config", "api_key="+secret, "--config", "rota=nights")
		s.firstRequest(claude)
		s.wantLines("paged", secret+" nights")
	})
	t.Run("plugrack", func(t *testing.T) {
		h := newConnectedHome(t, m)
		h.OK("install", "--yes", "pager")
		for key, value := range map[string]string{"api_key": secret, "rota": "nights"} {
			if r := h.Pipe(value, "set", "pager", key); r.Code != 0 {
				t.Fatal(r)
			}
		}
		for _, a := range agents {
			h.firstRequest(a)
			for _, path := range find(filepath.Join(h.Home, "."+a.name), "*") {
				if data, _ := os.ReadFile(path); strings.Contains(string(data), secret) {
					t.Errorf("the secret is in %s", path)
				}
			}
		}
		h.wantLines("paged", slices.Repeat([]string{secret + " nights"}, len(agents))...)
	})
}

// settingsFiles are those that people keep in their dotfiles.
var settingsFiles = []string{".claude/settings.json", ".codex/config.toml", ".copilot/settings.json"}

func TestASecondMachineAndAMovedHomeConnect(t *testing.T) {
	t.Parallel()
	m := newMarket(t, map[string]files{"roamer": with(forAllAgents("roamer", "roamer", "roam"), files{"skills/wander/SKILL.md": harness.Skill("wander")})})
	first := newConnectedHome(t, m)
	first.OK("install", "--yes", "roamer")
	first.modelSees([]string{"wander"}, nil)

	second := newHome(t)
	for _, name := range settingsFiles {
		second.write(name, first.read(name))
	}

	// The first home moves, so that the second cannot lean on it.
	moved := first.Home + "-moved"
	if err := os.Rename(first.Home, moved); err != nil {
		t.Fatal(err)
	}
	first.Home = moved
	first.Setenv("HOME="+moved, "PLUGRACK_HOME="+filepath.Join(moved, ".plugrack"))
	first.OK("agent", "list")

	second.addMarket(m)
	second.OK("install", "--yes", "roamer")
	second.connectAll()
	for name, h := range map[string]*home{"moved": first, "second": second} {
		t.Run(name, func(t *testing.T) {
			for _, a := range agents {
				run := h.in(t).startAllowing(a, "mcp__plugin_roamer_roamer")
				if !run.listsSkill("roamer", "wander") {
					t.Errorf("%s lacks the skill", a.name)
				}
				harness.Contains(t, run.use("roam"), "ran roam")
				run.finish()
			}
		})
	}
}

func TestChangesRunNoAgentAndUndoNoEdit(t *testing.T) {
	t.Parallel()
	const settings = ".claude/settings.json"
	h := newHome(t)
	h.addMarket(newMarket(t, map[string]files{"plain": {"skills/simple/SKILL.md": harness.Skill("simple")}}))
	h.write(settings, `{"permissions": {"defaultMode": "acceptEdits"}}`)
	h.connectAll()

	// An agent's CLI is the slow step of a sync, so that is when the user edits.
	wrappers := files{}
	for _, a := range agents {
		wrappers[a.name] = fmt.Sprintf("#!/bin/sh\n%s\nsed -i s/acceptEdits/plan/ \"$HOME/%s\"\nexec '%s' \"$@\"\n",
			note("ran", a.name), settings, h.program(a))
	}
	h.Setenv("PATH=" + harness.WriteFiles(t, t.TempDir(), wrappers) + ":/usr/bin:/bin")
	h.OK("install", "--yes", "plain")
	h.OK("disable", "plain")
	h.OK("enable", "plain")
	h.wantLines("ran")

	h.firstRequest(claude)
	h.OK("agent", "disconnect", "claude")
	if h.read("ran") != "" && strings.Contains(h.read(settings), "acceptEdits") {
		t.Error("the user's edit was undone")
	}
}
