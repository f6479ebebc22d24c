package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// An example is a command in one of the manual's console blocks, with the output that is shown below it.
type example struct {
	command string
	output  []string
}

var (
	consoleBlock   = regexp.MustCompile("(?s)```console\n(.*?)```")
	answeredPrompt = regexp.MustCompile(`^\[[a-z/]+/N\] (\w)$`)
)

func examples(page string) []example {
	var found []example
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		for _, text := range strings.Split("\n"+strings.TrimSpace(block[1]), "\n$ ")[1:] {
			lines := strings.Split(text, "\n")
			found = append(found, example{command: lines[0], output: lines[1:]})
		}
	}
	return found
}

// pattern matches a screen that has the example's lines in order. Spacing may differ, and … stands for any text.
func (e example) pattern() *regexp.Regexp {
	var lines []string
	for _, line := range e.output {
		if line != "…" {
			lines = append(lines, strings.Join(strings.Fields(regexp.QuoteMeta(line)), " +"))
		}
	}
	return regexp.MustCompile(strings.ReplaceAll(strings.Join(lines, `(?s:.*)`), "…", ".*"))
}

// run types the example at a terminal, and answers its questions as the page does. It must fail only if it shows an error.
func (e example) run(u *harness.User) {
	u.T.Helper()
	term := harness.StartTerminal(u.T, u.Program("sh", "-c", e.command), 200, 100)
	code := 0
	asked := 0
	for _, line := range e.output {
		if strings.HasPrefix(line, "plugrack: ") {
			code = 1
		}
		if prompt := answeredPrompt.FindStringSubmatch(line); prompt != nil {
			asked++
			if !harness.Eventually(func() bool { return strings.Count(term.Screen(), "/N]") == asked }) {
				u.T.Fatalf("%s does not ask:\n%s", e.command, term.Screen())
			}
			term.Press(prompt[1] + "\r")
		}
	}
	term.Exits(code)
	if !e.pattern().MatchString(term.Screen()) {
		u.T.Errorf("the page has\n$ %s\n%s\nbut it prints\n%s", e.command, strings.Join(e.output, "\n"), strings.TrimSpace(term.Screen()))
	}
}

const reviewKitManifest = `{"name": "review-kit", "version": %q}`

// newReader returns a user in a git repository, with plugrack and two agents on the PATH. No agent is ever run.
func newReader(t *testing.T, server *fetchtest.Server, files map[string]string) *harness.User {
	u := harness.NewUser(t)
	u.Setenv(server.Env()...)
	harness.WriteFiles(t, u.Bin, map[string]string{"claude": "#!/bin/sh\nexit 1", "codex": "#!/bin/sh\nexit 1"})
	linkBinary(u)
	u = u.Repository("shop", files)
	u.Git("config", "user.name", "Test")
	u.Git("config", "user.email", "test@example.test")
	return u
}

// installReviewKitInClaude publishes review-kit, and lays it out as Claude Code's own install does.
func installReviewKitInClaude(u *harness.User, repo *fetchtest.Repo) {
	files := fetchtest.Files{
		".claude-plugin/marketplace.json":       `{"name": "tools", "plugins": [{"name": "review-kit", "source": "./review-kit"}]}`,
		"review-kit/.claude-plugin/plugin.json": fmt.Sprintf(reviewKitManifest, "1.0.0"),
		"review-kit/skills/review/SKILL.md":     harness.Skill("review"),
	}
	commit := repo.Commit(files)
	cache := harness.WriteFiles(u.T, filepath.Join(u.Home, ".claude/plugins/cache/tools"), files)
	harness.WriteFiles(u.T, filepath.Join(u.Home, ".claude"), map[string]string{
		"settings.json":                   `{"enabledPlugins": {"review-kit@tools": true}}`,
		"plugins/known_marketplaces.json": `{"tools": {"source": {"source": "github", "repo": "acme/tools"}}}`,
		"plugins/installed_plugins.json": fmt.Sprintf(`{"version": 2, "plugins": {"review-kit@tools": [
			{"scope": "user", "installPath": %q, "gitCommitSha": %q}]}}`, filepath.Join(cache, "review-kit"), commit),
	})
}

// TestGuideRuns follows docs/guide.md from top to bottom, and checks what its prose claims along the way.
func TestGuideRuns(t *testing.T) {
	t.Parallel()
	server := fetchtest.New(t, fetchtest.Options{})
	repo := server.Repo(t, "acme/tools")
	reader := newReader(t, server, nil)
	installReviewKitInClaude(reader, repo)
	home := reader.At(reader.Home)
	program := harness.Binary(t)
	t.Cleanup(func() {
		remove := exec.Command(program, "remove", "digest") // the test's context has ended
		remove.Env = reader.Env
		_ = remove.Run() // the test has removed it, unless it failed
		reader.AwaitNoWatcher()
	})

	// What happens between two examples, by the command that it follows.
	u := reader
	after := map[string]func(){
		"plugrack import": func() {
			harness.Contains(t, home.Read(".claude/settings.json"), `"review-kit@tools": false`, `"review-kit@plugrack": true`)
		},
		"plugrack agent connect codex": func() {
			if config, _ := os.ReadFile(filepath.Join(u.Home, ".codex/config.toml")); strings.Contains(string(config), "review-kit") {
				t.Errorf("Codex got a plugin that only Claude had:\n%s", config)
			}
		},
		"plugrack agent limit review-kit": func() {
			harness.Contains(t, home.Read(".codex/config.toml"), "review-kit@plugrack")
			repo.Change(fetchtest.Files{
				"review-kit/.claude-plugin/plugin.json": fmt.Sprintf(reviewKitManifest, "1.1.0"),
				"review-kit/hooks/hooks.json":           `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make lint"}]}]}}`,
			})
		},
		"plugrack policy notes/notepad/add_note deny": func() {
			u.Fails(1, "denies", "call", "notes", "add_note", "--args", `{"text": "Buy milk"}`, "--yes")
		},
		"plugrack pin review-kit": func() {
			u.OK("update", "--yes")
			harness.Contains(t, u.OK("list", "review-kit"), "1.0.0", "pinned")
		},
		`git add plugrack.lock && git commit -m "Name our plugins"`: func() {
			u.Fails(1, "1 problem", "doctor")
			trust := fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", u.Dir)
			harness.WriteFiles(t, u.Home, map[string]string{".codex/config.toml": home.Read(".codex/config.toml") + trust})

			u = newReader(t, server, map[string]string{lockName: reader.Git("show", "HEAD:"+lockName)})
			u.OK("agent", "connect", "claude")
			wantInEffect(u, "")
		},
		"plugrack project check": func() {
			wantInEffect(u, "notes 1.0.0 project")
			harness.Contains(t, u.Read(".claude/settings.local.json"), "notes@")
			u = reader
		},
		`echo "Keep it under ten lines." >> digest/skills/digest/SKILL.md`: func() {
			harness.WaitFor(t, "the edit", func() bool {
				text, _ := os.ReadFile(filepath.Join(u.Store, "plugins/digest/skills/digest/SKILL.md"))
				return strings.Contains(string(text), "ten lines")
			})
		},
	}
	for _, e := range examples(manualPage(t, "docs/guide.md")) {
		e.run(u)
		if check := after[e.command]; check != nil {
			check()
			delete(after, e.command)
		}
	}
	for command := range after {
		t.Errorf("the guide no longer has %s", command)
	}

	u.OK("remove", "digest")
	harness.Contains(t, u.Read("digest/skills/digest/SKILL.md"), "ten lines")
	u.OK("agent", "disconnect", "claude")
	harness.Contains(t, home.Read(".claude/settings.json"), `"review-kit@tools": true`)
}
