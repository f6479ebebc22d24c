package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/disk"
)

var usersFiles = map[string]string{
	".claude/settings.json":  "{\n    \"enabledPlugins\": {},\n    \"env\": {\"A\": \"b\"}\n}\n",
	".codex/config.toml":     "# mine\nmodel = 'x' # because\n\n[tui]\nanimations = false\n# last\n",
	".copilot/settings.json": "// mine\n{\n  \"theme\": \"dark\", // because\n}\n",
}

// stamps returns when each file and link under dir was last written.
func (r *rig) stamps(dir string) map[string]time.Time {
	stamps := map[string]time.Time{}
	r.must(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			info, _ := entry.Info()
			stamps[strings.TrimPrefix(path, dir+"/")] = info.ModTime()
		}
		return err
	}))
	return stamps
}

func (r *rig) edit(name, old, text string) {
	r.Helper()
	before := r.read(r.home, name)
	r.contains(before, old)
	r.write(r.home, map[string]string{name: strings.Replace(before, old, text, 1)})
}

func TestDisconnectGivesTheFilesBackByteForByte(t *testing.T) {
	for name, files := range map[string]map[string]string{"the user's": usersFiles, "none": {}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.write(r.home, files)
			p := r.install("kit", map[string]string{
				".claude-plugin/plugin.json": `{"name": "kit", "userConfig": {"team": {}}}`, "agents/a.md": skillText("a"),
			})
			p.Settings = map[string]string{"team": "red"}
			r.connect(marketplaceAgents...)
			for _, agent := range marketplaceAgents {
				r.contains(r.file(agent, "kit", "agents/a.md"), "Does a.")
				r.disconnect(agent)
			}
			r.must(os.RemoveAll(r.store))
			left := map[string]string{}
			for name := range r.stamps(r.home) {
				left[name] = r.read(r.home, name)
			}
			r.equal("files", files, left)
		})
	}
}

func TestAnInstallWritesOnlyThatPluginsViews(t *testing.T) {
	r := newRig(t)
	r.install("old", withServer("db"))
	r.connect(marketplaceAgents...)
	before := r.stamps(r.home)
	r.syncAll()
	r.equal("with nothing to do", before, r.stamps(r.home))

	r.install("new", withSkill("b"))
	r.equal("changed", []string{"new"}, r.syncAll()[Codex].Changed)
	for name, stamp := range r.stamps(r.home) {
		if strings.Contains(name, "/old") && stamp != before[name] {
			t.Errorf("%s was written again", name)
		}
	}
}

func TestARebuildGivesTheSameBytesInTheSamePlace(t *testing.T) {
	r := newRig(t)
	r.install("kit", withServer("db"))
	r.connect(Codex)
	root := r.view(Codex, "kit")
	servers := r.read(root, ".mcp.json")
	r.must(os.RemoveAll(root))
	r.syncAll()
	r.equal("servers", servers, r.read(r.home, ".codex/plugins/cache/plugrack/kit/local/.mcp.json"))
}

func TestSettingsMadeInTheAgentOutlastSwitchesAndUpdates(t *testing.T) {
	r := newRig(t)
	files := withSkill("a")
	files[".claude-plugin/plugin.json"] = `{"name": "kit", "userConfig": {"team": {}, "size": {"type": "number"}}}`
	install := func() *Plugin {
		p := r.install("kit", files)
		p.Settings = map[string]string{"team": "all", "size": "3"}
		return p
	}
	p := install()
	r.connect(Claude, Codex)
	const filter = "[plugins.\"kit@plugrack\".mcp_servers.db]\ndisabled_tools = ['drop']\n"
	r.edit(".codex/config.toml", "enabled = true\n", "enabled = true\n"+filter)
	r.edit(".claude/settings.json", `"team": "all"`, `"team": "mine"`)
	for _, off := range []bool{true, false} {
		p.Off = off
		r.syncAll()
		r.equal("off", off, r.view(Codex, "kit") == "")
	}
	r.edit(".claude/settings.json", `"kit@plugrack": true`, `"kit@plugrack": false`)
	install()
	r.syncAll()
	r.equal("turned off in claude", true, r.status(Claude).TurnedOff("kit"))
	r.contains(r.read(r.home, ".claude/settings.json"), `"team": "mine"`, `"size": 3`)

	r.plugins = nil
	r.syncAll()
	r.contains(r.read(r.home, ".codex/config.toml"), filter)
	install()
	r.syncAll()
	r.contains(r.file(Codex, "kit", "skills/a/SKILL.md"), "Does a.")
}

func TestWhatAPluginWroteOutlastsASwitchAndIsKeptAtAnUpdate(t *testing.T) {
	r := newRig(t)
	files := map[string]string{"skills/a/SKILL.md": skillText("a"), "skills/b/SKILL.md": skillText("b"), "state.json": "{}"}
	p := r.install("kit", files)
	r.connect(Claude)
	first := r.view(Claude, "kit")
	r.write(first, map[string]string{"skills/a/login": "token", "state.json": "edited", "session": "open"})

	p.OffSkills = []string{"b"}
	r.syncAll()
	r.equal("carried", "token edited", r.file(Claude, "kit", "skills/a/login")+" "+r.file(Claude, "kit", "state.json"))
	r.must(os.Remove(filepath.Join(r.view(Claude, "kit"), "session")))

	p.OffSkills = nil
	p.Agents = []Name{Codex}
	r.syncAll()
	p.Agents = nil
	r.syncAll()
	r.equal("view", first, r.view(Claude, "kit"))
	r.equal("a deleted file is back", false, disk.Exists(filepath.Join(first, "session")))
	r.equal("kept so far", 0, len(r.kept))

	r.install("kit", files)
	r.syncAll()
	r.equal("the new version's", "{}", r.file(Claude, "kit", "state.json"))
	r.disconnect(Claude)
	r.equal("kept, once", map[string]string{"skills/a/login": "token", "state.json": "edited"}, r.kept)
}

func TestAFormerViewStaysWhileASessionMayUseIt(t *testing.T) {
	r := newRig(t)
	r.install("kit", withSkill("a"))
	r.connect(Copilot)
	former := r.view(Copilot, "kit")
	r.install("kit", withSkill("b"))
	r.syncAll()
	r.write(former, map[string]string{"late": "written by an old session"})

	for _, step := range []struct {
		retired, session time.Duration // ago
		stays            bool
	}{{time.Hour, 0, true}, {3 * gracePeriod, 4 * gracePeriod, true}, {3 * gracePeriod, 2 * gracePeriod, false}} {
		known, err := r.readRecord(Copilot)
		r.must(err)
		known.set(UserSet).Retired[filepath.Base(former)] = time.Now().Add(-step.retired)
		r.must(r.writeRecord(known))
		r.oldestSession = func(context.Context, Name) time.Time { return time.Now().Add(-step.session) }
		r.syncAll()
		r.equal(fmt.Sprint(step), step.stays, disk.Exists(former))
	}
	r.equal("kept", map[string]string{"late": "written by an old session"}, r.kept)
	r.equal("elapsed", 49*time.Hour+2*time.Minute+3*time.Second, parseElapsed("2-01:02:03"))
}

func TestAMovedOrCopiedHomeConnectsAgain(t *testing.T) {
	for _, how := range []string{"mv", "cp -R"} {
		t.Run(how, func(t *testing.T) {
			r := newRig(t)
			r.install("kit", withServer("db"))
			r.connect(marketplaceAgents...)
			old := r.home
			moved := strings.TrimSuffix(old, "home") + "away"
			r.must(exec.Command("sh", "-c", how+` "$0" "$1"`, old, moved).Run())
			r.open(moved, r.executable)
			for _, agent := range marketplaceAgents {
				r.equal("behind", true, r.needsSync(agent))
			}
			r.syncAll()
			for _, agent := range marketplaceAgents {
				r.equal("behind", false, r.needsSync(agent))
				r.equal("store", r.store, r.servers(agent, "kit")["db"].Env["PLUGRACK_HOME"])
				r.disconnect(agent)
			}
			r.equal("kept", 0, len(r.kept))
			r.equal("the old home is connected", how != "mv", disk.Exists(filepath.Join(old, ".codex/plugins/cache/plugrack/kit/local")))
		})
	}
}

func TestASecondMachineWithTheSameDotfilesConnectsByItself(t *testing.T) {
	r := newRig(t)
	r.write(r.home, usersFiles)
	r.install("both", withSkill("a"))
	r.install("first-only", withSkill("b"))
	r.connect(marketplaceAgents...)
	dotfiles := map[string]string{}
	for name := range usersFiles {
		dotfiles[name] = r.read(r.home, name)
	}

	first := r.home
	r.must(os.RemoveAll(first))
	r.open(t.TempDir(), r.executable)
	r.write(r.home, dotfiles)
	r.plugins = r.plugins[:1]
	r.syncAll()
	for _, agent := range marketplaceAgents {
		r.contains(r.view(agent, "both"), r.home)
	}
	for name, text := range dotfiles {
		r.equal(name, strings.ReplaceAll(text, first, r.home), r.read(r.home, name)) // Codex takes only an absolute path
	}
}

func TestAnotherStoresAgentIsLeftAlone(t *testing.T) {
	r := newRig(t)
	r.install("kit", withSkill("a"))
	r.connect(marketplaceAgents...)
	other := openHub(hubOptions{Store: t.TempDir(), Sets: func() ([]Set, error) { return []Set{{Name: UserSet}}, nil }})
	before := r.stamps(r.home)
	for _, agent := range marketplaceAgents {
		o, err := other.connect(t.Context(), agent)
		if err != nil || !errors.Is(o.Err, fault.NameTaken) {
			t.Errorf("%s: %v, %v", agent, err, o.Err)
		}
		_, err = other.disconnect(t.Context(), agent)
		r.must(err)
	}
	r.equal("files", before, r.stamps(r.home))
}

func TestALostStateEmptiesNoAgent(t *testing.T) {
	r := newRig(t)
	r.install("kit", withSkill("a"))
	r.connect(Codex)
	r.plugins = nil
	for _, r.setsErr = range []error{errNoState, fault.Damaged} {
		outcomes, err := r.sync(t.Context(), checkAll)
		if err == nil && outcomes[0].Err == nil {
			t.Error("no failure is reported")
		}
		r.contains(r.file(Codex, "kit", "skills/a/SKILL.md"), "Does a.")
	}
}

func TestAFailureIsOneAgentsOrOnePluginsAndIsRetried(t *testing.T) {
	r := newRig(t)
	r.install("kit", withSkill("a"))
	r.connect(Claude, Codex)
	config := r.read(r.home, ".codex/config.toml")
	r.write(r.home, map[string]string{".codex/config.toml": "broken = "})
	r.install("bad", withSkill("b")).Files = os.DirFS("/no/such/folder")
	r.install("good", withSkill("c"))
	outcomes := r.trySync()
	r.contains(fault.Explain(outcomes[Codex].Err), "config.toml")
	r.contains(fault.Explain(outcomes[Claude].Err), "bad: build its view")
	r.equal("claude's", []string{"good"}, outcomes[Claude].Changed)
	r.equal("config", "broken = ", r.read(r.home, ".codex/config.toml"))

	r.write(r.home, map[string]string{".codex/config.toml": config})
	r.install("bad", withSkill("b"))
	r.equal("codex's", []string{"bad", "good"}, r.syncAll()[Codex].Changed)
	r.equal("fault", "", r.status(Codex).Problem().Cause)
}

func TestANativeCopyAtAnyScopeIsAFaultThatCanBeTurnedOff(t *testing.T) {
	const json = `{"enabledPlugins": {"kit@acme": true}}`
	const toml = "[plugins.'kit@acme']\n"
	for _, c := range []struct {
		agent      Name
		file, text string
	}{
		{Claude, ".claude/settings.json", json}, {Claude, "repo/.claude/settings.json", json}, {Claude, "repo/.claude/settings.local.json", json},
		{Codex, ".codex/config.toml", toml}, {Codex, "repo/.codex/config.toml", toml}, {Copilot, "repo/.github/copilot/settings.json", json},
	} {
		t.Run(c.file, func(t *testing.T) {
			r := newRig(t)
			r.write(r.home, map[string]string{c.file: c.text, "repo/.git": "", "repo/sub/x": ""})
			t.Chdir(filepath.Join(r.home, "repo/sub"))
			r.install("kit", withSkill("a"))
			r.connect(c.agent)
			status := r.status(c.agent)
			r.equal("fix", fault.Prefer.Of("kit"), fault.FixOf(status.Displaced("kit")))
			r.must(r.turnOff(t.Context(), status.Home, workDir(), status.NativeCopies("kit")[0]))
			r.must(r.status(c.agent).Displaced("kit"))
			if strings.HasPrefix(c.file, "repo") && strings.HasSuffix(c.file, "/settings.json") {
				r.equal("the shared file", c.text, r.read(r.home, c.file))
			}
			r.disconnect(c.agent)
			r.equal("copies that are on again", status.NativeCopies("kit"), r.status(c.agent).NativeCopies("kit"))
		})
	}
}

// The files are those that the first release and the agents' CLIs left.
func TestTheFirstReleasesAgentsMoveOver(t *testing.T) {
	r := newRig(t)
	r.install("kit", withSkill("a"))
	for _, agent := range marketplaceAgents {
		dir := filepath.Join(r.store, "agents", string(agent))
		r.write(r.store, map[string]string{
			"bin/plugrack": "#!/bin/sh\necho released",
			"agents/" + string(agent) + "/views/kit-1d7e-10/skills/a/SKILL.md": skillText("a"),
			"agents/" + string(agent) + ".json": fmt.Sprintf(`{"format": 1, "home": {"agent": %q, "dir": %q}, "absent": [""], "registered": true,
				"installed": {"kit": "1d7e", "cut-name": "2f"}, "views": {"kit": {"name": "kit", "hash": "1d7e"}}}`, agent, agent.Home().Dir),
		})
		settings := fmt.Sprintf(`{"extraKnownMarketplaces": {"plugrack": {"source": {"source": "directory", "path": %q}}},
			"enabledPlugins": {"kit@plugrack": true, "cut-name@plugrack": true}}`, dir)
		r.write(agent.Home().Dir, map[Name]map[string]string{
			Copilot: {"settings.json": settings},
			Claude: {
				"settings.json":                    settings,
				"plugins/known_marketplaces.json":  fmt.Sprintf(`{"plugrack": {"source": {"source": "directory", "path": %q}, "installLocation": %[1]q}}`, dir),
				"plugins/installed_plugins.json":   `{"version": 2, "plugins": {"kit@plugrack": [{}], "mine@acme": [{}]}}`,
				"plugins/cache/plugrack/kit/1/x":   "",
				"plugins/data/kit-plugrack/a-note": "data",
			},
			Codex: {
				"config.toml": fmt.Sprintf("[marketplaces.plugrack]\nsource_type = \"local\"\nsource = %q\n\n"+
					"[plugins.\"kit@plugrack\"]\nenabled = true\n\n[plugins.\"cut-name@plugrack\"]\nenabled = true\n", dir),
				"plugins/cache/plugrack/kit/0.0.0+1d7e/skills/a/SKILL.md": skillText("a"),
				"plugins/cache/plugrack/cut-name/0.0.0+2f/x":              "",
			},
		}[agent])
		r.equal("behind", true, r.needsSync(agent))
	}
	first := r.syncAll()
	second := r.syncAll()
	for _, agent := range marketplaceAgents {
		r.contains(fmt.Sprint(first[agent].Notices), "native names")
		r.equal("notices of a later sync", 0, len(second[agent].Notices))
		status := r.status(agent)
		r.equal("switches", 1, len(status.config.plugins))
		r.contains(r.file(agent, "kit", "skills/a/SKILL.md"), "Does a.")
		r.equal("a running session's view", true, disk.Exists(filepath.Join(r.store, "agents", string(agent), "views/kit-1d7e-10")))
		r.equal("behind", false, r.needsSync(agent))
	}
	cached, _ := filepath.Glob(filepath.Join(r.home, ".*/plugins/cache/plugrack/*/*"))
	r.equal("cached", []string{filepath.Join(r.home, ".codex/plugins/cache/plugrack/kit/local")}, cached)
	r.equal("claude's record", `{"version": 2, "plugins": { "mine@acme": [{}]}}`, r.read(r.home, ".claude/plugins/installed_plugins.json"))
	r.contains(r.read(r.home, ".claude/plugins/known_marketplaces.json"), `claude/plugrack"}, "installLocation"`)
	r.equal("data", "data", r.read(r.store, "plugin-data/kit/a-note"))
	r.contains(r.read(r.store, "bin/plugrack"), "echo first")
}

func TestStatusSeesARecordThatAnotherProcessWrote(t *testing.T) {
	r := newRig(t)
	r.install("docs", withSkill("find"))
	r.connect(Claude)
	r.equal("plugins", 1, r.status(Claude).Plugins())

	r.install("more", withSkill("plan"))
	_, err := openHub(r.options).sync(t.Context(), checkAll)
	r.must(err)
	r.equal("plugins after its sync", 2, r.status(Claude).Plugins())

	_, err = openHub(r.options).disconnect(t.Context(), Claude)
	r.must(err)
	r.equal("connected", false, r.connected(Claude))
}

func BenchmarkSyncOneMorePlugin(b *testing.B) {
	for _, count := range []int{50, 500} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			r := newRig(b)
			for i := range count {
				r.install(fmt.Sprint("plugin-", i), withServer(fmt.Sprint("server-", i)))
			}
			r.connect(marketplaceAgents...)
			for b.Loop() {
				r.install("one-more", withSkill("a"))
				r.syncAll()
			}
		})
	}
}
