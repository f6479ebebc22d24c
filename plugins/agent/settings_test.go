package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
	"pgregory.net/rapid"

	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
)

// rewrite is a CLI that, like Copilot's, writes the settings anew without their comments.
func rewrite(settings string) string {
	return `mkdir -p "$HOME/.copilot"; echo '` + settings + `' >"$HOME/.copilot/settings.json"`
}

func (r *rig) registration() string {
	path := strings.ReplaceAll(filepath.Join(r.Dir(), "copilot"), "'", `'\''`)
	return `"extraKnownMarketplaces": {"plugrack": {"source": {"path": "` + path + `"}}}`
}

func TestSettingsComeBackByteForByte(t *testing.T) {
	for name, text := range map[string]string{
		"comments":     "// mine\n{ // first\n  /* why */ \"theme\": \"dark\", // because\n  \"n\": 1.0,\n}\n// last\n",
		"windows":      "\ufeff{\r\n\t\"theme\": \"dark\", // because\r\n\t\"n\": 1\r\n}",
		"empty object": "{\"theme\":\"d\\u0061rk\",\"n\":1,\"enabledPlugins\":{}}",
		"own plugins":  "{\"theme\": \"dark\", \"n\": 1, \"enabledPlugins\": {\n  // off for now\n  \"x@acme\": false\n}}",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.write(r.home, map[string]string{"dotfiles/copilot.json": text, ".copilot/config.json": ""})
			path := filepath.Join(r.home, ".copilot", settingsFile)
			r.must(os.Symlink("../dotfiles/copilot.json", path))
			r.install("docs", withSkill("find"))

			r.setCLI(Copilot, rewrite(`{"theme": "dark", "n": 1, `+r.registration()+`, "enabledPlugins": {"docs@plugrack": true}}`))
			r.connect(Copilot)
			r.equal("views", []string{"docs"}, r.Status(Copilot).config.views())
			r.equal("comments", strings.Count(text, "//"), strings.Count(r.read(path), "//"))

			r.setCLI(Copilot, rewrite(`{"theme": "dark", "n": 1, "extraKnownMarketplaces": {}, "enabledPlugins": {"docs@plugrack": true}}`))
			r.disconnect(Copilot)
			r.equal("settings", text, r.read(r.home, "dotfiles/copilot.json"))
			info, _ := os.Stat(path)
			link, _ := os.Readlink(path)
			r.equal("mode and link", "-rw-r--r-- ../dotfiles/copilot.json", info.Mode().String()+" "+link)
		})
	}
}

func TestSettingsThatDidNotExistGoAgainEvenWithoutTheCLI(t *testing.T) {
	r := newRig(t)
	r.setCLI(Copilot, rewrite(`{`+r.registration()+`}`))
	r.connect(Copilot)
	r.must(os.Remove(filepath.Join(r.bin, "copilot")))
	r.disconnect(Copilot)
	left, _ := os.ReadDir(filepath.Join(r.home, ".copilot"))
	r.equal("files left", 0, len(left))
}

func TestCommentAboveOurTableOutlastsItInCodex(t *testing.T) {
	r := newRig(t)
	r.write(r.home, codexConfig(filepath.Join(r.Dir(), "codex")))
	r.connect(Codex)
	r.write(r.home, map[string]string{".codex/config.toml": "# first\na = 1\n# b = 2\n\n" + r.read(r.home, ".codex/config.toml") + "# last\n[tui]\n"})
	r.setCLI(Codex, `printf '# first\na = 1\n\n# last\n[tui]\n' >"$HOME/.codex/config.toml"`)
	r.disconnect(Codex)
	r.equal("config", "# first\na = 1\n# b = 2\n\n# last\n[tui]\n", r.read(r.home, ".codex/config.toml"))
}

func TestAfterACrashCommentsComeBackButNoSettingDoes(t *testing.T) {
	const saved = "// mine\n{\"a\": 1, \"allow\": {\"rm\": true}}\n"
	for now, want := range map[string]string{
		`{"a": 2, "allow": {}}`: "// mine\n{\"a\": 2, \"allow\": {}}\n",
		`{"a": 2} // newer`:     `{"a": 2} // newer`,
		"":                      saved,
	} {
		r := newRig(t)
		r.connect(Copilot)
		r.write(r.Dir(), map[string]string{"copilot-settings.json.bak": saved})
		r.write(r.home, map[string]string{".copilot/settings.json": now})
		r.syncAll()
		r.equal("settings", want, r.read(r.home, ".copilot", settingsFile))
	}
}

func TestDisconnectClearsClaudesNoteOfRemovedViews(t *testing.T) {
	for _, c := range []struct{ override, state, want string }{
		{"", `{"n": 1.0, "declinedPlugins": ["a@acme", "b@plugrack"]}`, `{"n": 1.0, "declinedPlugins": ["a@acme"]}`},
		{"work", "{\n  \"n\": 1,\n  \"declinedPlugins\": [\n    \"b@plugrack\"\n  ]\n}", "{\n  \"n\": 1\n}"},
		{"", `{"declinedPlugins": ["b@plugrack"], "n": `, `{"declinedPlugins": ["b@plugrack"], "n": `},
	} {
		r := newRig(t)
		dir := filepath.Join(r.home, c.override)
		if c.override != "" {
			t.Setenv("CLAUDE_CONFIG_DIR", dir)
		}
		r.connect(Claude)
		r.write(dir, map[string]string{".claude.json": c.state})
		r.disconnect(Claude)
		r.equal("state", c.want, r.read(dir, ".claude.json"))
	}
}

func TestAddingAndDroppingOurKeysIsNoChange(t *testing.T) {
	gap := rapid.SampledFrom([]string{"", " ", "\n  ", "\r\n\t", " // c\n", "/* c */"})
	rapid.Check(t, func(t *rapid.T) {
		var members []string
		for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a@x", "b@x", "c"}), 1, 3, rapid.ID).Draw(t, "keys") {
			members = append(members, gap.Draw(t, "gap")+`"`+key+`":`+gap.Draw(t, "gap")+"true"+gap.Draw(t, "gap"))
		}
		end := rapid.SampledFrom([]string{"", ",", ", // c\n"}).Draw(t, "end")
		text := gap.Draw(t, "gap") + `{"enabledPlugins": {` + strings.Join(members, ",") + end + "}}" + gap.Draw(t, "gap")

		with, err := mergeSettings([]byte(text), []byte("{\"enabledPlugins\": {\n \"p@plugrack\": true\n}}"), func(*hujson.Object) {})
		if err != nil || !strings.Contains(string(with), "p@plugrack") {
			t.Fatalf("got %q, %v", with, err)
		}
		if without, err := mergeSettings(with, []byte("{}"), func(*hujson.Object) {}); string(without) != text {
			t.Fatalf("got %q, %v from %q", without, err, with)
		}
	})
}
