package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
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

// A settler is a user whose Claude has plugins of its own. The files are laid out as the real CLI
// does it, which the tests in agents/ show; no agent is run here.
type settler struct {
	*harness.User
	server   *fetchtest.Server
	repo     *fetchtest.Repo
	commit   string
	installs map[string]any
	switches map[string]bool
}

func shopFiles(edition string, entries ...string) fetchtest.Files {
	files := fetchtest.Files{}
	for _, name := range []string{"alpha", "beta", "gamma"} {
		entries = append(entries, fmt.Sprintf(`{"name": %q, "source": "./%[1]s"}`, name))
		files[name+"/skills/"+name+"/SKILL.md"] = harness.Skill(name) + edition
		files[name+"/.claude-plugin/plugin.json"] = fmt.Sprintf(`{"name": %q, "userConfig": {"token": {"type": "string", "sensitive": true}}}`, name)
	}
	files[".claude-plugin/marketplace.json"] = `{"name": "shop", "plugins": [` + strings.Join(entries, ", ") + `]}`
	return files
}

func newSettler(t testing.TB, entries ...string) *settler {
	server := fetchtest.New(t, fetchtest.Options{})
	repo := server.Repo(t, "acme/shop")
	return (&settler{server: server, repo: repo, commit: repo.Commit(shopFiles("first", entries...))}).again(t)
}

// again returns another such user of the same marketplace.
func (s *settler) again(t testing.TB) *settler {
	s = &settler{harness.NewUser(t), s.server, s.repo, s.commit, map[string]any{}, map[string]bool{}}
	s.Setenv(s.server.Env()...)
	harness.WriteFiles(t, s.Bin, map[string]string{"claude": "#!/bin/sh\nexit 1"})
	for name, text := range shopFiles("first") {
		s.write(".claude/plugins/cache/shop/"+name, text)
	}
	s.write(".claude/plugins/known_marketplaces.json", `{"shop": {"source": {"source": "github", "repo": "acme/shop"}}}`)
	s.write(".claude/plugins/data/alpha-shop/db/rows", "precious")
	s.write(".claude/.credentials.json", `{"pluginSecrets": {"alpha@shop": {"token": "hunter2"}}}`)
	s.install("alpha", "beta", "gamma")
	return s
}

func (s *settler) install(names ...string) {
	for _, name := range names {
		dir := filepath.Join(s.Home, ".claude/plugins/cache/shop", name)
		s.installs[name+"@shop"] = []map[string]string{{"scope": "user", "installPath": dir, "gitCommitSha": s.commit}}
		s.switches[name+"@shop"] = true
	}
	s.writeJSON(".claude/plugins/installed_plugins.json", map[string]any{"version": 2, "plugins": s.installs})
	s.writeJSON(".claude/settings.json", map[string]any{"enabledPlugins": s.switches, "permissions": map[string]any{"deny": []string{"mcp__hand__wipe"}}})
}

func (s *settler) write(name, text string) {
	harness.WriteFiles(s.T, s.Home, map[string]string{name: text})
}

func (s *settler) writeJSON(name string, v any) {
	text, _ := json.MarshalIndent(v, "", "  ")
	s.write(name, string(text))
}

func (s *settler) read(name string) string {
	s.T.Helper()
	data, err := os.ReadFile(filepath.Join(s.Home, name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.T.Fatal(err)
	}
	return string(data)
}

// isOn reads Claude's switch for a plugin.
func (s *settler) isOn(id string) bool {
	s.T.Helper()
	var settings struct{ EnabledPlugins map[string]bool }
	if err := json.Unmarshal([]byte(strings.TrimPrefix(s.read(".claude/settings.json"), "\ufeff")), &settings); err != nil {
		s.T.Fatal(err)
	}
	return settings.EnabledPlugins[id]
}

// viewHas reports whether Claude would find a file in plugrack's copy of a plugin.
func (s *settler) viewHas(plugin, file string) bool {
	const dir = ".plugrack/agents/claude/plugrack/"
	var catalog struct {
		Plugins []struct{ Name, Source string }
	}
	_ = json.Unmarshal([]byte(s.read(dir+".claude-plugin/marketplace.json")), &catalog) // there may be none
	return s.isOn(plugin+"@plugrack") && strings.Contains(s.read(".claude/settings.json"), dir[:len(dir)-1]) &&
		slices.ContainsFunc(catalog.Plugins, func(p struct{ Name, Source string }) bool {
			return p.Name == plugin && s.read(dir+p.Source+"/"+file) != ""
		})
}

type importOutcome struct {
	Moved []struct{ Name string }
	Left  []struct {
		Name, Reason string
		Failed       bool
	}
}

// importAll returns the names of what has moved, and of what is left.
func (s *settler) importAll() (moved, left []string) {
	s.T.Helper()
	outcome := harness.RunJSON[importOutcome](s.User, "import", "--all", "--yes")
	for _, item := range outcome.Moved {
		moved = append(moved, item.Name)
	}
	for _, l := range outcome.Left {
		s.T.Logf("%s: %s", l.Name, l.Reason)
		left = append(left, l.Name)
	}
	slices.Sort(left)
	return moved, left
}

func (s *settler) equal(what string, want, got any) {
	s.T.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.T.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (s *settler) addByHand() {
	s.write(".claude.json", `{"mcpServers": {"hand": {"command": "sh", "env": {"API_KEY": "hunter3"}}}}`)
	s.write(".claude/skills/tidy/SKILL.md", harness.Skill("tidy"))
}

func TestImportChecksAndAsksBeforeItChangesAnything(t *testing.T) {
	t.Parallel()
	s := newSettler(t)
	s.addByHand()
	before := s.read(".claude/settings.json")
	shown := s.OK("import", "--check", "--all") + s.OK("import", "--check", "--all", "--json")
	harness.Contains(t, shown, "alpha", "brings token", "hand", "tidy")
	if strings.Contains(shown, "hunter") {
		t.Errorf("a secret is shown:\n%s", shown)
	}
	s.Fails(1, "--yes", "import")
	s.Fails(1, "not on the PATH", "import", "codex")
	s.equal("the settings", before, s.read(".claude/settings.json"))
	s.equal("plugins and marketplaces", "[]\n[]\n", s.OK("list", "--json")+s.OK("marketplace", "list", "--json"))
}

func TestImportTakesTheCommitThatTheAgentHas(t *testing.T) {
	t.Parallel()
	s := newSettler(t)
	s.repo.Commit(shopFiles("second"))
	s.write(".claude/plugins/cache/shop/beta/skills/beta/SKILL.md", "edited")
	s.commit = strings.Repeat("a", 40)
	s.install("gamma")

	review := s.Run("import", "--yes")
	harness.Contains(t, review.Stderr, "claude's copy is edited", "claude had it at aaaaaaa, which its source does not give any more")
	for name, edition := range map[string]string{"alpha": "first", "beta": "first", "gamma": "second"} {
		s.equal(name, harness.Skill(name)+edition, s.read(".plugrack/plugins/"+name+"/skills/"+name+"/SKILL.md"))
	}
	s.OK("update", "--yes")
	s.equal("alpha, updated", harness.Skill("alpha")+"second", s.read(".plugrack/plugins/alpha/skills/alpha/SKILL.md"))
}

func TestWhatCannotMoveIsNamedAndLeftOn(t *testing.T) {
	t.Parallel()
	s := newSettler(t, `{"name": "packed", "source": {"source": "npm", "package": "packed"}}`)
	s.install("packed", "dropped")
	s.write(".claude/plugins/cache/shop/packed/.claude-plugin/plugin.json", `{"name": "packed", "dependencies": ["beta"]}`)
	s.write("team/.claude/settings.json", `{"enabledPlugins": {"gamma@shop": false, "theirs@shop": true}}`)
	s.write("mine/.claude/settings.local.json", `{"enabledPlugins": {"alpha@shop": false}}`)
	s.writeJSON(".claude.json", map[string]any{
		"projects": map[string]any{
			filepath.Join(s.Home, "team"): struct{}{},
			filepath.Join(s.Home, "mine"): json.RawMessage(`{"mcpServers": {"here": {"command": "serve"}}}`),
		},
		"mcpServers": map[string]any{"helped": map[string]string{"url": "https://127.0.0.1/mcp", "headersHelper": "true"}},
	})

	moved, left := s.importAll()
	s.equal("moved", []string{"alpha"}, moved)
	s.equal("left", []string{"beta@shop", "dropped@shop", "gamma@shop", "helped", "here", "packed@shop", "theirs@shop"}, left)
	for _, id := range []string{"beta@shop", "dropped@shop", "gamma@shop", "packed@shop"} {
		s.equal(id+" is on", true, s.isOn(id))
	}
	harness.Contains(t, s.read("mine/.claude/settings.local.json"), `"alpha@plugrack": false`)
	s.OK("agent", "disconnect", "claude")
	s.equal("the project's file", `{"enabledPlugins": {"alpha@shop": false}}`, s.read("mine/.claude/settings.local.json"))
}

func TestAGatewayFromMCPConfigIsNotImported(t *testing.T) {
	t.Parallel()
	s := newSettler(t)
	s.OK("mcp", "add", "db", "--yes", "--", "sh")
	s.write(".claude.json", s.OK("mcp", "config"))
	moved, _ := s.importAll()
	s.equal("moved", []string{"alpha", "beta", "gamma"}, moved)
}

func TestAPluginWhoseDataCannotBeCopiedStaysOn(t *testing.T) {
	t.Parallel()
	s := newSettler(t)
	// A path that fits where it is, and not under the store's longer one.
	deep := filepath.Join(s.Home, ".claude/plugins/data/alpha-shop")
	for os.MkdirAll(deep+"/"+strings.Repeat("d", 50), 0o700) == nil {
		deep += "/" + strings.Repeat("d", 50)
	}
	s.Setenv("PLUGRACK_HOME=" + filepath.Join(s.Home, strings.Repeat("s", 200)))
	moved, left := s.importAll()
	s.equal("moved", []string{"beta", "gamma"}, moved)
	s.equal("left", []string{"alpha@shop"}, left)
	s.equal("Claude's own copy is on", true, s.isOn("alpha@shop"))
}

func TestASkillMovesOnlyWithEveryAgentThatReadsIt(t *testing.T) {
	t.Parallel()
	s := newSettler(t)
	s.write(".claude/skills/tidy/SKILL.md", harness.Skill("tidy"))
	harness.WriteFiles(t, s.Bin, map[string]string{"opencode": "#!/bin/sh\nexit 1"})
	_, left := s.importAll()
	s.equal("left", []string{"tidy"}, left)

	s.OK("agent", "connect", "opencode")
	harness.Contains(t, s.OK("import", "--all", "--yes"), "tidy imported (claude and opencode)")
	s.equal("the old folder", "", s.read(".claude/skills/tidy/SKILL.md"))

	s.OK("agent", "disconnect", "opencode")
	s.equal("the old folder, after a disconnect", harness.Skill("tidy"), s.read(".claude/skills/tidy/SKILL.md"))
	s.equal("Claude has it twice", false, s.isOn("tidy@plugrack"))
}

func TestAMarketplaceThatCannotBeReachedKeepsItsPlugins(t *testing.T) {
	t.Parallel()
	s := newSettler(t)
	s.write(".claude/plugins/known_marketplaces.json", `{"shop": {"source": {"source": "github", "repo": "acme/gone"}}}`)
	before := s.read(".claude/settings.json")
	if r := s.Run("import", "--yes"); r.Code == 0 {
		t.Error(r)
	}
	s.equal("the settings", before, s.read(".claude/settings.json"))
}

func TestDisconnectTurnsOnOnlyWhatPlugrackTurnedOff(t *testing.T) {
	t.Parallel()
	s := newSettler(t)
	s.switches["gamma@shop"] = false
	s.install()
	// As an editor on Windows saves it.
	s.write(".claude/settings.json", "\ufeff"+strings.ReplaceAll(s.read(".claude/settings.json"), "\n", "\r\n"))
	s.OK("import", "--yes")
	s.equal("gamma is on", false, s.isOn("gamma@plugrack"))

	s.OK("remove", "gamma", "--yes")
	moved, _ := s.importAll()
	s.equal("moved a second time", []string(nil), moved)

	// The user uninstalls one of Claude's own copies.
	s.write(".claude/settings.json", strings.Replace(s.read(".claude/settings.json"), `"beta@shop": false,`, "", 1))
	s.OK("agent", "disconnect", "claude")
	s.equal("alpha, beta and gamma are on", []bool{true, false, false}, []bool{s.isOn("alpha@shop"), s.isOn("beta@shop"), s.isOn("gamma@shop")})
}

func TestTheFirstScreenOffersToImport(t *testing.T) {
	t.Parallel()
	s := newSettler(t)
	s.addByHand()
	term := s.Terminal()
	term.See("Press I to import 3 plugins from claude.")
	term.Press("I")
	term.See("Import from your agents", "hand", "tidy")
	term.Press("G ") // the skill, and not the server
	term.See("✓ tidy")
	term.Press("\r")
	term.See("Import 3 plugins and 1 skill?")
	term.Press("G")
	term.See("Nothing is uninstalled")
	term.Press("y")
	term.See("Imported 3 plugins and 1 skill")
	if strings.Contains(term.Screen(), "Press I") {
		t.Errorf("the offer stays:\n%s", term.Screen())
	}
	term.Quits()
	s.equal("views", []bool{true, true, false}, []bool{s.isOn("alpha@plugrack"), s.isOn("tidy@plugrack"), s.isOn("hand@plugrack")})
}

// killAfter runs a command, and kills it if it takes longer than that.
func (s *settler) killAfter(delay time.Duration, args ...string) {
	p := s.Start(args...)
	timer := time.AfterFunc(delay, func() { _ = p.Cmd.Process.Kill() })
	defer timer.Stop()
	p.Wait()
}

// checkWhole fails unless Claude has a working copy of everything.
func (s *settler) checkWhole(when string) {
	s.T.Helper()
	has := map[string]bool{
		"the server": strings.Contains(s.read(".claude.json"), "hunter3") || s.viewHas("hand", ".mcp.json"),
		"the skill":  s.read(".claude/skills/tidy/SKILL.md") != "" || s.viewHas("tidy", "SKILL.md") || s.viewHas("tidy", "skills/tidy/SKILL.md"),
		"the data":   s.isOn("alpha@shop") || s.read(".claude/plugins/data/alpha-plugrack/db/rows") == "precious",
		"the rule":   !s.isOn("hand@plugrack") || strings.Contains(s.read(".claude/settings.json"), "mcp__plugin_hand_hand__wipe"),
	}
	for _, name := range []string{"alpha", "beta", "gamma"} {
		has[name] = s.isOn(name+"@shop") || s.viewHas(name, "skills/"+name+"/SKILL.md")
	}
	for what, present := range has {
		if !present {
			s.T.Errorf("%s, Claude lacks %s; its settings are:\n%s", when, what, s.read(".claude/settings.json"))
		}
	}
}

func TestAKilledImportLeavesAWorkingCopy(t *testing.T) {
	t.Parallel()
	first := newSettler(t)
	random := rand.New(rand.NewPCG(16, 1))
	var importTakes, disconnectTakes time.Duration // the first round is not killed
	for round := range 13 {
		s := first.again(t)
		s.addByHand()
		settings := s.read(".claude/settings.json")
		finish := func(takes *time.Duration, args ...string) {
			if round > 0 {
				// Late in the run, where the files are written.
				s.killAfter(time.Duration(float64(*takes)*(0.4+0.7*random.Float64())), args...)
				s.checkWhole("after a killed " + args[0])
			}
			began := time.Now()
			s.OK(args...)
			if round == 0 {
				*takes = time.Since(began)
			}
			s.checkWhole("after " + args[0])
		}
		finish(&importTakes, "import", "--all", "--yes")
		s.equal("the agent's own copies", []bool{false, false, false},
			[]bool{s.isOn("alpha@shop"), strings.Contains(s.read(".claude.json"), "hand"), s.read(".claude/skills/tidy/SKILL.md") != ""})
		private, _ := filepath.Glob(filepath.Join(s.Store, "*", "*", "values.json"))
		s.equal("the plugins that have secrets", 2, len(private))

		s.OK("doctor")

		finish(&disconnectTakes, "agent", "disconnect", "claude")
		s.equal("the settings", settings, s.read(".claude/settings.json"))
	}
}
