package plugins_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
)

// An agentWorld has a stand-in for each agent's CLI, and a script in plugrack's place.
type agentWorld struct {
	*world
	bin string
}

func newAgentWorld(t testing.TB) agentWorld {
	w := agentWorld{&world{t: t}, t.TempDir()}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("PATH", w.bin)
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME"} {
		t.Setenv(variable, "")
	}
	t.Chdir(t.TempDir())
	for _, name := range []string{"claude", "codex", "plugrack"} {
		w.setCLI(name, "")
	}
	var err error
	w.Manager, err = plugins.Open(plugins.Options{Executable: filepath.Join(w.bin, "plugrack"), Home: t.TempDir()})
	w.must(err)
	t.Cleanup(func() { _ = w.Close() })
	return w
}

func (w agentWorld) setCLI(name, script string) {
	w.must(os.WriteFile(filepath.Join(w.bin, name), []byte("#!/bin/sh\n"+script), 0o755))
}

func (w agentWorld) put(path, text string) {
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(path, []byte(text), 0o644))
}

// told returns the notices of a call that must succeed.
func (w agentWorld) told(notices []fault.Notice, err error) string {
	w.t.Helper()
	w.must(err)
	return fmt.Sprint(notices)
}

func (w agentWorld) installFolder(name string, files map[string]string) (notices string) {
	w.t.Helper()
	plan, err := w.Install.PlanInstall(w.t.Context(), []string{w.folder(name, files)}, install.Options{})
	w.must(err)
	w.must(plan.Err())
	outcome, err := plan.Apply(w.t.Context(), install.ApplyOptions{})
	return w.told(outcome.Notices, err)
}

func (w agentWorld) wantColumn(plugin, want string) {
	w.t.Helper()
	var states []string
	for _, a := range w.report(plugin).Agents[:3] {
		states = append(states, string(a.State))
	}
	if got := strings.Join(states, " "); got != want {
		w.t.Errorf("%s is %q in claude, codex and copilot; want %q", plugin, got, want)
	}
}

// viewFile reads a file of the view that an agent's catalog lists, or returns "".
func (w agentWorld) viewFile(agent, plugin, name string) string {
	dir := "agents/" + agent + "/plugrack/"
	var catalog struct {
		Plugins []struct{ Name, Source string }
	}
	w.must(json.Unmarshal([]byte(w.read(dir+".claude-plugin/marketplace.json")), &catalog))
	for _, entry := range catalog.Plugins {
		if entry.Name == plugin {
			return w.read(dir + entry.Source + "/" + name)
		}
	}
	return ""
}

func jotSkill() map[string]string {
	return map[string]string{"skills/jot/SKILL.md": skillText("jot", "first")}
}

func TestInstallSaysHowToConnectAndThenWhatToRestart(t *testing.T) {
	w := newAgentWorld(t)
	w.says(w.installFolder("notes", jotSkill()), "plugrack agent connect claude or codex]")
	w.wantColumn("notes", "off off off")

	_, err := w.Agents.Connect(t.Context(), "copilot")
	w.explains(err, "copilot is not on the PATH")
	_, err = w.Agents.Connect(t.Context(), "nobody")
	w.refuses(err, fault.Unknown, "claude, codex, copilot, opencode")

	w.put(filepath.Join(os.Getenv("HOME"), ".claude/settings.json"), `{"enabledPlugins": {"notes@acme": true}}`)
	w.says(w.told(w.Agents.Connect(t.Context(), "claude")), "own copy of notes (notes@acme", "agent prefer notes", "restart any running session of claude")
	w.told(w.Agents.Connect(t.Context(), "codex"))
	w.wantColumn("notes", "failed ready off")
	w.says(w.told(w.Agents.Prefer(t.Context(), "notes")), "turned off notes@acme in claude")
	w.wantColumn("notes", "ready ready off")
	w.says(w.told(w.Install.SetEnabled(t.Context(), "notes", false)), "session of claude or codex")
	w.wantColumn("notes", "off off off")
}

func TestFailingAgentDoesNotFailTheInstallAndDoctorMendsIt(t *testing.T) {
	w := newAgentWorld(t)
	w.told(w.Agents.Connect(t.Context(), "claude"))
	w.told(w.Agents.Connect(t.Context(), "codex"))
	config := filepath.Join(os.Getenv("HOME"), ".codex/config.toml")
	w.put(config, "broken = ")
	w.says(w.installFolder("notes", jotSkill()), "codex is not up to date", "config.toml", "agent sync")
	w.wantColumn("notes", "ready failed off")
	agents, err := w.Agents.List()
	w.must(err)
	w.says(agents[1].Error, "config.toml")

	for _, fixed := range []bool{false, true} {
		findings, err := w.Doctor.Run(t.Context(), false)
		w.must(err)
		if last := findings[len(findings)-1]; last.Subject != "codex" || last.Fixed != fixed {
			t.Errorf("got %+v, want codex with fixed %t", findings, fixed)
		}
		w.put(config, "")
	}
	w.wantColumn("notes", "ready ready off")
}

func TestKilledSyncShowsUntilTheNext(t *testing.T) {
	w := newAgentWorld(t)
	w.told(w.Agents.Connect(t.Context(), "codex"))
	before := w.read("agents/codex.json")
	w.installFolder("notes", jotSkill())
	w.write("agents/codex.json", before)
	w.wantColumn("notes", "off queued off")
	w.told(w.Agents.Sync(t.Context()))
	w.wantColumn("notes", "off ready off")
}

// whileLocked counts as cancelled while its lock is held, and so only once a sync is under way.
type whileLocked struct {
	context.Context
	lock string
}

func (c whileLocked) Err() error {
	if safefile.Held(c.lock) {
		return context.Canceled
	}
	return nil
}

func TestCancelledSyncFailsNoPluginAndTheNextCommandFinishesIt(t *testing.T) {
	w := newAgentWorld(t)
	w.told(w.Agents.Connect(t.Context(), "codex"))
	w.installFolder("notes", jotSkill())
	before := w.read("agents/codex.json")
	w.installFolder("memos", jotSkill())
	w.write("agents/codex.json", before)

	if _, err := w.Agents.Sync(whileLocked{t.Context(), filepath.Join(w.Agents.Dir(), "sync.lock")}); err == nil {
		t.Fatal("the sync went on to its end")
	}
	w.wantColumn("notes", "off ready off")
	w.wantColumn("memos", "off queued off")
	events, _, err := w.Activity.Tail(activity.Query{Level: activity.Error})
	w.must(err)
	if len(events) > 0 {
		t.Errorf("logged %+v", events)
	}

	w.Agents.CatchUp(t.Context())
	w.wantColumn("memos", "off ready off")
}

// A watchedHandover notes the error that it is told of.
type watchedHandover struct{ err error }

func (*watchedHandover) Prepare(agent.Name) error              { return nil }
func (h *watchedHandover) Delivered(_ agent.Status, err error) { h.err = err }
func (*watchedHandover) Finish()                               {}

func TestHandoverHearsOfACancelledSync(t *testing.T) {
	w := newAgentWorld(t)
	w.told(w.Agents.Connect(t.Context(), "codex"))
	w.installFolder("notes", jotSkill())
	var handover watchedHandover
	_, err := w.Agents.ConnectFor(whileLocked{t.Context(), filepath.Join(w.Agents.Dir(), "sync.lock")}, []agent.Name{agent.Codex}, &handover)
	if err == nil || handover.err == nil {
		t.Errorf("got %v, and the handover %v; an import would turn off native copies on the word of an old record", err, handover.err)
	}
}

func TestPluginOfStylesAloneWaitsForAnAgentThatCanUseThem(t *testing.T) {
	w := newAgentWorld(t)
	dir := w.folder("helpers", map[string]string{"output-styles/helper.md": skillText("helper", "")})
	w.told(w.Agents.Connect(t.Context(), "codex"))
	path := os.Getenv("PATH")
	t.Setenv("PATH", t.TempDir())
	w.refuses(w.tryInstall(dir), fault.Unsupported, "outputStyles")
	t.Setenv("PATH", path)
	w.install(dir) // Claude Code is found, though not connected yet
	w.told(w.Agents.Connect(t.Context(), "claude"))
	w.wantColumn("helpers", "ready skipped skipped")
	w.says(fmt.Sprint(w.report("helpers").Agents[1].Notes), "Codex takes no output styles")
}

func TestLimitAndDirectReachTheViews(t *testing.T) {
	w := newAgentWorld(t)
	w.told(w.Agents.Connect(t.Context(), "claude"))
	w.told(w.Agents.Connect(t.Context(), "codex"))
	w.installFolder("kit", map[string]string{".mcp.json": `{"far": {"url": "https://acme.example/mcp"}, "near": {"command": "serve"}}`})

	w.says(w.told(w.Agents.Limit(t.Context(), "kit", []string{"copilot", "claude"})), "copilot is not connected")
	w.wantColumn("kit", "ready off off")
	if view := w.viewFile("codex", "kit", ".mcp.json"); view != "" {
		t.Errorf("codex still has %s", view)
	}

	_, err := w.Agents.SetDirect(t.Context(), "kit", "near", true)
	w.explains(err, "only a remote")
	w.says(w.told(w.Agents.SetDirect(t.Context(), "kit", "far", true)), "own login and approval apply")
	w.says(w.viewFile("claude", "kit", ".mcp.json"), "https://acme.example/mcp", filepath.Join(w.Home(), "bin/current/plugrack"))
	w.says(fmt.Sprint(w.report("kit").Agents[0].Notes), "far is direct")
}

func TestViewGetsSettingsButNoSecret(t *testing.T) {
	w := newAgentWorld(t)
	w.told(w.Agents.Connect(t.Context(), "claude"))
	w.told(w.Agents.Connect(t.Context(), "codex"))
	w.installFolder("kit", map[string]string{
		".claude-plugin/plugin.json": `{"name": "kit", "userConfig": {"team": {"default": "all"}, "pin": {"sensitive": true}, "api_token": {}}}`,
		"skills/jot/SKILL.md":        skillText("jot", "${user_config.team} ${user_config.pin} ${user_config.api_token}"),
		"hooks/hooks.json":           `{"hooks": {"Stop": [{"hooks": [{"command": "echo ${user_config.team} ${user_config.pin}"}]}]}}`,
	})
	w.must(w.set("kit", "pin", "hunter2"))
	w.must(w.set("kit", "api_token", "hunter2"))
	w.must(w.set("kit", "team", "red; blue"))
	w.says(w.viewFile("codex", "kit", "skills/jot/SKILL.md"), "red; blue ${user_config.pin}")
	w.says(w.viewFile("claude", "kit", "hooks/hooks.json"), "hook --settings kit", "$CLAUDE_PLUGIN_OPTION_PIN")
	w.says(fmt.Sprint(w.report("kit").Agents[1].Notes), "only servers and hooks get the setting pin")
	settings, err := os.ReadFile(filepath.Join(os.Getenv("HOME"), ".claude/settings.json"))
	w.must(err)
	w.says(string(settings), `"team": "red; blue"`)
	if all := fmt.Sprint(w.tree("agents")) + string(settings); strings.Contains(all, "hunter2") {
		t.Errorf("a secret is in %s", all)
	}
}

func TestAgentThatRanBeforeAChangeNeedsARestart(t *testing.T) {
	w := newAgentWorld(t)
	w.told(w.Agents.Connect(t.Context(), "claude"))
	w.installFolder("old", jotSkill())
	gateway, err := activity.Open(filepath.Join(w.Home(), "activity")).Hold(activity.ServerState{Plugin: "old", Server: "s", State: activity.Ready, By: "claude", Live: true})
	w.must(err)
	w.installFolder("new", jotSkill())
	restart := func(plugin string) bool { return w.report(plugin).Agents[0].Restart }
	if restart("old") || !restart("new") {
		t.Errorf("restart is %t for the old plugin and %t for the new", restart("old"), restart("new"))
	}
	if w.must(gateway.Release()); restart("new") {
		t.Error("restart is asked of an agent that has ended")
	}
}

func TestProjectBeatsUserBeatsPlugin(t *testing.T) {
	w := newAgentWorld(t)
	w.installFolder("notes", jotSkill())
	users := filepath.Join(os.Getenv("HOME"), ".claude/skills/jot")
	projects, _ := filepath.Abs(".claude/skills/jot")
	w.put(users+"/SKILL.md", skillText("jot", "the user's"))
	w.put(projects+"/SKILL.md", skillText("jot", "the project's"))

	skills, err := w.Skills.List()
	w.must(err)
	var got []string
	for _, s := range skills {
		got = append(got, fmt.Sprint(s.Ref, " ", s.State, " ", s.ShadowedBy, s.ShadowedIn))
	}
	want := []string{"project:jot ready []", "user:jot shadowed " + projects + "[claude]", "plugin:notes:jot shadowed " + projects + "[claude copilot]"}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	for ref, want := range map[string]string{"jot": "the project's", "user:jot": "the user's", "plugin:notes:jot": "first"} {
		text, err := w.Skills.Text(ref)
		w.must(err)
		w.says(text, want)
	}
	_, err = w.Skills.Text("plugin:notes:jog")
	w.refuses(err, fault.Unknown, `"plugin:notes:jot"`)

	// Codex reads neither folder.
	w.told(w.Agents.Connect(t.Context(), "codex"))
	if skill := w.report("notes").Skills[0]; skill.State != activity.Ready {
		t.Errorf("got %+v with only codex connected", skill)
	}
}

func BenchmarkListWithConnectedAgents(b *testing.B) {
	w := newAgentWorld(b)
	var folders []string
	for i := range 200 {
		folders = append(folders, w.folder(fmt.Sprint("plugin-", i), jotSkill()))
	}
	w.install(folders...)
	w.told(w.Agents.Connect(b.Context(), "claude"))
	w.told(w.Agents.Connect(b.Context(), "codex"))
	for b.Loop() {
		_, err := w.Reports.List()
		w.must(err)
	}
}
