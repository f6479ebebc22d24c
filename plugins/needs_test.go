package plugins_test

import (
	"archive/tar"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/report"
)

func (w *world) planInstall(targets ...string) *install.Plan {
	w.t.Helper()
	plan, err := w.Install.PlanInstall(w.t.Context(), targets, install.Options{})
	w.must(err)
	w.must(plan.Err())
	w.t.Cleanup(plan.Close)
	return plan
}

// risks returns the risky lines of a review.
func risks(c *install.Change) string {
	var lines []string
	for _, d := range c.Differences {
		if d.Risky {
			lines = append(lines, fmt.Sprintf("%s %s: %s", d.Sign, d.What, d.Detail))
		}
	}
	return strings.Join(lines, "\n")
}

func TestReviewCoversAllThatPasses(t *testing.T) {
	w := newWorld(t)
	repo := w.market(fetchtest.Files{
		"plugins/notes/.codex-plugin/plugin.json": `{"hooks": {"Stop": [{"hooks": [{"command": "codex-hook"}]}]}, "mcpServers": {"db": {"command": "true", "args": ["codex"]}}}`,
		"plugins/notes/.github/mcp.json":          `{"docs": {"url": "https://copilot.example"}}`,
		"plugins/notes/monitors/monitors.json":    `[{"name": "log", "command": "tail -f log"}]`,
		"plugins/notes/settings.json":             `{"agent": "boss"}`,
		"plugins/notes/workflows/audit.js":        "export {}",
		"plugins/notes/bin/tool":                  fetchtest.Executable("#!/bin/sh\n"),
		"plugins/notes/agents/boss.md":            "---\nhooks:\n  Stop:\n    - hooks: [{command: agent-hook}]\n---\n",
		"plugins/notes/commands/old.md":           "---\nallowed-tools: Bash(*), Read\n---\nUse `vec!` on !`git status`.",
	})
	plan := w.planInstall("notes")
	w.says(risks(plan.Changes[0]), "+ runs a hook: codex-hook", "+ runs a program: true codex", "+ connects to: https://copilot.example",
		"+ runs a monitor: tail -f log", "+ default agent: boss (in settings.json)", "+ runs a workflow: workflows/audit.js", "+ puts on the PATH: bin/tool",
		"+ runs when used: agent-hook (in agents/boss.md)", "+ allows unasked: Bash(*) (in commands/old.md)", "+ runs when used: git status (in")
	if !slices.Contains(plan.Changes[0].Differences, install.Difference{Sign: install.Added, What: "command", Detail: "old"}) {
		t.Errorf("the command is not named: %v", plan.Changes[0].Differences)
	}
	w.must(w.carryOut(plan, nil))

	repo.Change(fetchtest.Files{"plugins/notes/commands/new.md": "---\nallowed-tools: [Bash(*)]\n---\n", "plugins/notes/bin/tool": fetchtest.Executable("#!/bin/sh\nexit\n")})
	got := risks(w.planUpdate().Changes[0])
	want := "+ allows unasked: Bash(*) (in commands/new.md)\n~ bin: bin"
	if got != want {
		t.Errorf("the update's risks are\n%s\nwant\n%s", got, want)
	}
}

func TestWhatAPluginLacksShowsInItsStateAndReview(t *testing.T) {
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("a", 64) + "\nsize 12345\n"
	for name, c := range map[string]struct {
		file, text, names string
		kind              report.LackKind
		state             activity.State
	}{
		"server":          {".mcp.json", `{"db": {"command": "acme-absent"}}`, "acme-absent", report.LackProgram, activity.Failed},
		"language server": {".lsp.json", `{"go": {"command": "acme-absent"}}`, "acme-absent", report.LackProgram, activity.Failed},
		"app":             {".app.json", `{"apps": {"drive": {"id": "1"}}}`, "drive", report.LackApp, activity.Skipped},
		"pointer":         {"server.bin", pointer, "server.bin", report.LackLFS, activity.Skipped},
		"bundle":          {".claude-plugin/plugin.json", `{"mcpServers": "./db.mcpb"}`, "db.mcpb", report.LackBundle, activity.Skipped},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			plan := w.planInstall(w.folder("kit", map[string]string{"skills/jot/SKILL.md": skillText("jot", ""), c.file: c.text}))
			w.says(strings.Join(plan.Changes[0].Warnings, "\n"), c.names)
			w.must(w.carryOut(plan, nil))
			r := w.report("kit")
			if r.State != c.state || len(r.Lacks) != 1 || r.Lacks[0].Kind != c.kind || r.Lacks[0].Names[0] != c.names {
				t.Errorf("it is %s, and lacks %+v", r.State, r.Lacks)
			}
		})
	}
}

func TestWhatShipsTurnedOffStaysOffUntilEnabled(t *testing.T) {
	w := newWorld(t)
	repo := w.market(fetchtest.Files{
		"plugins/notes/.claude-plugin/plugin.json": `{"name": "notes", "defaultEnabled": false}`,
		"plugins/notes/.mcp.json":                  `{"db": {"command": "true", "enabled": false}}`,
	})
	w.install("notes")
	if w.report("notes").Enabled {
		t.Error("the plugin is on")
	}
	w.turn("notes", true)
	if state := w.report("notes").MCPServers[0].State; state != activity.Off {
		t.Errorf("the server is %s", state)
	}
	w.turn("notes/db", true)
	repo.Change(fetchtest.Files{notesSkill: skillText("jot", "second")})
	w.update()
	if state := w.report("notes").MCPServers[0].State; state == activity.Off {
		t.Error("the update undid the user's switches")
	}
}

func TestASubmoduleThatAScriptMayReadIsFetchedOrNamed(t *testing.T) {
	w := newWorld(t)
	lib := w.server.Repo(t, "acme/lib").Commit(fetchtest.Files{"lib.sh": "shared"})
	w.server.Repo(t, "acme/kit").Commit(fetchtest.Files{
		".gitmodules":         "[submodule \"a\"]\npath = vendor/lib\nurl = ../lib.git\n[submodule \"b\"]\npath = private\nurl = ../private.git\n",
		"vendor/lib":          fetchtest.Submodule(lib),
		"private":             fetchtest.Submodule(strings.Repeat("1", 40)),
		"skills/jot/SKILL.md": skillText("jot", ""),
		"hooks/hooks.json":    `{"Stop": [{"hooks": [{"command": "${CLAUDE_PLUGIN_ROOT}/stop.sh"}]}]}`,
	})
	plan := w.planInstall("acme/kit")
	if lacks := plan.Changes[0].Report.Lacks; len(lacks) != 1 || !slices.Equal(lacks[0].Names, []string{"private"}) {
		t.Errorf("it lacks %+v", lacks)
	}
	w.must(w.carryOut(plan, nil))
	w.says(w.read("plugins/kit/vendor/lib/lib.sh"), "shared")
	if !w.planUpdate().Empty() {
		t.Error("an unchanged plugin has an update")
	}
}

func TestADependencyStaysInItsRange(t *testing.T) {
	w := newWorld(t)
	app := func(versions string) fetchtest.Files {
		return fetchtest.Files{"app/.claude-plugin/plugin.json": `{"name": "app", "dependencies": [{"name": "notes", "version": "` + versions + `"}]}`}
	}
	files := app("~1.0.0")
	files[catalogFile] = catalogText(notesEntry, `{"name": "app", "source": "./app"}`)
	repo := w.market(files)
	release := func(version string, tagged bool) {
		commit := repo.Change(fetchtest.Files{"plugins/notes/.claude-plugin/plugin.json": `{"name": "notes", "version": "` + version + `"}`})
		if tagged {
			repo.Tag("notes--v"+version, commit)
		}
	}
	has := func(want string) {
		t.Helper()
		if got := w.report("notes").Version; got != want {
			t.Fatalf("notes is at %s, want %s", got, want)
		}
	}
	for _, version := range []string{"1.0.9", "1.0.10", "1.0.11-beta", "2.0.0"} {
		release(version, true)
	}
	_, err := w.Catalog.Refresh(t.Context())
	w.must(err)
	w.install("app")
	has("1.0.10")
	if !w.planUpdate().Empty() {
		t.Fatal("an update leaves the range")
	}

	release("1.0.12", true)
	release("3.0.0", false)
	w.update()
	has("1.0.12")

	repo.Change(app("^2"))
	w.update()
	has("2.0.0")

	repo.Change(app("^4"))
	plan := w.planUpdate("app")
	w.says(strings.Join(plan.Changes[0].Warnings, "\n"), "app needs ^4", "offers 3.0.0")

	repo.Change(app(">=3")) // which no tag meets, and the catalog does
	w.update("app")
	has("3.0.0")
	release("2.5.0", false)
	if plan := w.planUpdate("notes"); !plan.Empty() || plan.Skipped[0].Kind != install.SkipPinned {
		t.Errorf("an untagged version out of range is not held back: %+v", plan.Skipped)
	}
}

// npmPlugin returns a plugin whose lockfile names one package on loopback, and the count of its downloads.
func (w *world) npmPlugin() (dir string, downloads *atomic.Int32) {
	downloads = new(atomic.Int32)
	registry := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		downloads.Add(1)
		text := `{"name": "pad", "version": "1.0.0", "scripts": {"postinstall": "touch ran"}}`
		zipped := gzip.NewWriter(out)
		archive := tar.NewWriter(zipped)
		_ = archive.WriteHeader(&tar.Header{Name: "package/package.json", Mode: 0o644, Size: int64(len(text))})
		_, _ = archive.Write([]byte(text))
		_ = archive.Close()
		_ = zipped.Close()
	}))
	w.t.Cleanup(registry.Close)
	w.t.Setenv("npm_config_registry", registry.URL)
	w.t.Setenv("npm_config_cache", w.t.TempDir())
	const root = `"name": "kit", "dependencies": {"pad": "1.0.0"}`
	return w.folder("kit", map[string]string{
		"skills/jot/SKILL.md": skillText("jot", ""),
		".npmrc":              "dry-run=true\n",
		"package.json":        `{` + root + `, "scripts": {"postinstall": "touch ran"}}`,
		"package-lock.json": `{"lockfileVersion": 3, "packages": {"": {` + root + `},
			"node_modules/pad": {"version": "1.0.0", "hasInstallScript": true, "resolved": "` + registry.URL + `/pad/-/pad-1.0.0.tgz"}}}`,
	}), downloads
}

func TestNPMPackagesAreInstalledAfterConsent(t *testing.T) {
	if _, err := exec.LookPath("npm"); err != nil {
		t.Skip("needs npm")
	}
	w := newWorld(t)
	dir, downloads := w.npmPlugin()
	plan := w.planInstall(dir)
	w.says(risks(plan.Changes[0]), "npm ci --ignore-scripts")
	if downloads.Load() != 0 {
		t.Fatal("the review ran npm")
	}
	w.must(w.carryOut(plan, nil))
	w.says(w.read("plugins/kit/node_modules/pad/package.json"), `"pad"`)
	w.says(w.read("plugins/kit/.npmrc"), "dry-run")
	for name := range w.tree("plugins/kit") {
		if strings.HasSuffix(name, "ran") {
			t.Errorf("a script has made %s", name)
		}
	}
	if r := w.report("kit"); r.State != activity.Ready {
		t.Errorf("it is %s, and lacks %+v", r.State, r.Lacks)
	}
}

func TestMissingNPMPackagesAreNamedAndRepaired(t *testing.T) {
	_, noNPM := exec.LookPath("npm")
	w := newWorld(t)
	dir, _ := w.npmPlugin()
	t.Run("without npm", func(t *testing.T) {
		t.Setenv("PATH", t.TempDir())
		outcome, err := w.planInstall(dir).Apply(t.Context(), install.ApplyOptions{})
		if err != nil || len(outcome.Notices) == 0 || !outcome.Notices[0].Warning {
			t.Errorf("got %+v, %v", outcome.Notices, err)
		}
		if r := w.report("kit"); r.State != activity.Failed || r.Lacks[0].Kind != report.LackPackages {
			t.Errorf("it is %s, and lacks %+v", r.State, r.Lacks)
		}
		if findings, err := w.Doctor.Run(t.Context(), true); err != nil || len(findings) != 1 || findings[0].Fixed {
			t.Errorf("doctor gives %+v, %v", findings, err)
		}
	})
	if noNPM != nil {
		t.Skip("needs npm")
	}
	findings, err := w.Doctor.Run(t.Context(), true)
	w.must(err)
	if len(findings) != 1 || !findings[0].Fixed || w.report("kit").State != activity.Ready {
		t.Errorf("doctor gives %+v", findings)
	}
}
