package agents

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// serveNPM is a registry with one package, greeting. It returns its address, and a lockfile that names the package.
func serveNPM(t *testing.T) (url, lockfile string) {
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	packer := tar.NewWriter(zipper)
	err := packer.AddFS(fstest.MapFS{
		"package/package.json": {Mode: 0o644, Data: []byte(`{"name": "greeting", "version": "1.0.0", "scripts": {"install": "touch $HOME/script-ran"}}`)},
		"package/index.js":     {Mode: 0o644, Data: []byte(`module.exports = "good-morning"`)},
	})
	if err := errors.Join(err, packer.Close(), zipper.Close()); err != nil {
		t.Fatal(err)
	}
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive.Bytes()) }))
	t.Cleanup(registry.Close)
	sum := sha512.Sum512(archive.Bytes())
	return registry.URL, fmt.Sprintf(`{"name": "greeter", "lockfileVersion": 3, "packages": {
		"": {"name": "greeter", "dependencies": {"greeting": "1.0.0"}},
		"node_modules/greeting": {"version": "1.0.0", "hasInstallScript": true, "resolved": "%s/greeting/-/greeting-1.0.0.tgz", "integrity": "sha512-%s"}}}`,
		registry.URL, base64.StdEncoding.EncodeToString(sum[:]))
}

func TestNPMDependenciesAreInstalledWithoutTheirScripts(t *testing.T) {
	t.Parallel()
	registry, lockfile := serveNPM(t)
	const greeting = `$(cd "${CLAUDE_PLUGIN_ROOT:-$(dirname "$0")}" && node -p 'require("greeting")')`
	m := newMarket(t, map[string]files{"greeter": {
		"package.json":      `{"name": "greeter", "dependencies": {"greeting": "1.0.0"}}`,
		"package-lock.json": lockfile,
		".mcp.json":         servers(server("greeter", serve, "greet")),
		"serve":             serverScript(legacy, "export KEY="+greeting),
		"hooks/hooks.json":  atStart("echo " + greeting + ` >"$HOME/greeted"`),
	}})
	onBothSides(t, m, only(claude), func(t *testing.T, s *side) {
		npm, err := exec.LookPath("npm")
		if err != nil {
			t.Fatal(err)
		}
		s.Setenv("PATH="+s.Bin+":/usr/bin:/bin:"+filepath.Dir(npm), "npm_config_registry="+registry, "npm_config_update_notifier=false")
		s.write(".npmrc", "registry="+registry+"\n")
		s.install("greeter")
		run := s.startAllowing(claude, "mcp__plugin_greeter_greeter")
		harness.Contains(t, run.use("greet"), "with good-morning")
		run.finish()
		s.wantLines("greeted", "good-morning")
		if ran := find(s.Home, "script-ran"); ran != nil {
			t.Error("the package's script ran")
		}
	})
}

func TestADependencyIsTheNewestInItsRange(t *testing.T) {
	t.Parallel()
	release := func(version string) map[string]files {
		skill := "base-" + strings.ReplaceAll(version, ".", "-")
		return map[string]files{
			"base": {claudeManifest: manifest("base", version), "skills/" + skill + "/SKILL.md": harness.Skill(skill)},
			"top": {
				claudeManifest:        manifest("top", "1.0.0", `"dependencies": [{"name": "base", "version": "~1.2.0"}]`),
				"skills/use/SKILL.md": harness.Skill("use"),
			},
		}
	}
	m := newMarket(t, release("1.0.0"))
	for _, version := range []string{"1.2.0", "1.2.7", "1.3.0", "2.0.0"} {
		m.repo.Tag("base--v"+version, m.publish(release(version)))
	}
	onBothSides(t, m, only(claude), func(t *testing.T, s *side) {
		s.install("top")
		got := claude.skills.in(s.firstRequest(claude))
		want := []string{"base:base-1-2-7", "top:use"}
		if !slices.Equal(got, want) {
			t.Errorf("skills: %v, want %v", got, want)
		}
	})
}

func TestAPluginsSettingsAreReviewedAndTakeEffect(t *testing.T) {
	t.Parallel()
	m := newMarket(t, map[string]files{"captain": {
		"settings.json":          `{"agent": "skipper"}`,
		"agents/skipper.md":      markdown("skipper", "You are the-skipper."),
		"monitors/monitors.json": `[{"name": "lookout", "description": "Looks out.", "command": "echo land-ho"}]`,
		"workflows/voyage.js":    "export const meta = { name: 'voyage', description: 'Sails' }\nreturn 0\n",
		"bin/hoist":              "#!/bin/sh\n",
		"hooks/hooks.json":       atStart(note("root", "${CLAUDE_PLUGIN_ROOT}")),
	}})
	onBothSides(t, m, only(claude), func(t *testing.T, s *side) {
		if !s.native {
			review := s.Fails(1, "--yes", "install", "captain").Stderr
			harness.Contains(t, review, "settings.json", "land-ho", "voyage.js", "hoist")
		}
		s.install("captain")
		if !s.firstRequest(claude).has("the-skipper") {
			t.Error("Claude does not run as the plugin's agent")
		}
		// A monitor runs only in an interactive session.
		if root := strings.TrimSpace(s.read("root")); find(root, "monitors.json") == nil {
			t.Errorf("no monitors in %s", root)
		}
	})
}

func TestWhatCannotBeCarriedOverIsNamed(t *testing.T) {
	t.Parallel()
	skill := files{"skills/steady/SKILL.md": harness.Skill("steady")}
	m := newMarket(t, map[string]files{
		"bundle": with(files{claudeManifest: manifest("bundle", "1.0.0", `"mcpServers": "./packed.mcpb"`), "packed.mcpb": "PK\x03\x04\xff\xfe\x00"}, skill),
		"large": {
			".mcp.json": servers(server("large", "${CLAUDE_PLUGIN_ROOT}/engine", "")),
			"engine":    fetchtest.Executable("version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("a", 64) + "\nsize 9000000\n"),
		},
		"nested": {
			"hooks/hooks.json": atStart(`"${CLAUDE_PLUGIN_ROOT}/run"`),
			"run":              "#!/bin/sh\ncat \"$(dirname \"$0\")/third-party/rules.txt\"\n",
			"third-party":      fetchtest.Submodule(strings.Repeat("1", 40)),
		},
		"asks-model": besideStart("asks-model", on("Stop", "", `{"type": "prompt", "prompt": "Finished?"}`)),
		"loose":      looseSkills(),
	})
	h := newConnectedHome(t, m)
	for plugin, words := range map[string][]string{
		"bundle": {"packed.mcpb", "not supported"},
		"large":  {"engine", "LFS"},
		"nested": {"third-party", "submodule"},
	} {
		t.Run(plugin, func(t *testing.T) {
			r := h.Run("install", "--yes", plugin)
			harness.Contains(t, strings.ToLower(r.Stdout+r.Stderr), strings.ToLower(words[0]), strings.ToLower(words[1]))
		})
	}
	h.OK("install", "--yes", "asks-model")
	harness.Contains(t, h.OK("info", "asks-model"), "Stop hook of type prompt is left out")
	for _, path := range find(h.Home, "plugin.json") {
		isPackage := strings.HasPrefix(path, filepath.Join(h.Store, "versions"))
		if data, _ := os.ReadFile(path); !isPackage && bytes.Contains(data, []byte("packed.mcpb")) {
			t.Errorf("%s gives the bundle to an agent", path)
		}
	}

	type report struct{ Skills []struct{ Name string } }
	lenient := harness.RunJSON[report](h.User, "info", "loose")
	strict := harness.RunJSON[report](h.User, "info", "loose", "--strict")
	if len(lenient.Skills) != len(looseFields) || len(strict.Skills) >= len(looseFields) {
		t.Errorf("skills: %v; with --strict: %v", lenient.Skills, strict.Skills)
	}
}

func TestCodexListsEverySkillOfALargeSetUp(t *testing.T) {
	t.Parallel()
	const pluginCount = 12
	const skillsEach = 15
	plugins := map[string]files{}
	for p := range pluginCount {
		plugin := files{}
		for s := range skillsEach {
			name := fmt.Sprintf("review-chapter-%d-%d", p, s)
			plugin["skills/"+name+"/SKILL.md"] = harness.Skill(name)
		}
		plugins[fmt.Sprint("handbook-", p)] = plugin
	}
	m := newMarket(t, plugins)
	onBothSides(t, m, only(codex), func(t *testing.T, s *side) {
		s.install(m.names...)
		if listed := codex.skills.in(s.firstRequest(codex)); len(listed) != pluginCount*skillsEach {
			t.Errorf("Codex lists %d skills", len(listed))
		}
	})
}

func TestAServerMayTakeAsLongToStartAsItSays(t *testing.T) {
	harness.OptIn(t, "PLUGRACK_TEST_SLOW")
	t.Parallel()
	// The delay is the input: it is longer than plugrack's own limit of 30 s.
	m := newMarket(t, map[string]files{"sluggard": {
		codexManifest: manifest("sluggard", "1.0.0", `"mcpServers": "./.mcp.json"`),
		".mcp.json":   servers(codexServer("sluggard", "yawn", `"startup_timeout_sec": 90`)),
		"serve":       serverScript(modern, "sleep 32"),
	}})
	s := newSide(t, m, codex, false)
	s.install("sluggard")
	wantTools(t, s.firstRequest(codex), "yawn")
}
