package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func TestUnsoundPackagesFromGitAreRefusedByName(t *testing.T) {
	server := fetchtest.New(t, fetchtest.Options{})
	u := harness.NewUser(t)
	u.Setenv(server.Env()...)
	const portable = `{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "p"}`
	for name, c := range map[string]struct {
		files  fetchtest.Files
		says   string
		skills int // that the report still shows
	}{
		"above":    {fetchtest.Files{"p/x": fetchtest.Symlink("../../x")}, "x: this link is absolute or leads outside its repository", 1},
		"absolute": {fetchtest.Files{"p/x": fetchtest.Symlink(u.Home)}, "x: this link is absolute", 1},
		"beside":   {fetchtest.Files{"p/plugin.json": portable, "p/x": fetchtest.Symlink("../LICENSE")}, "leads outside the plugin", 1},
		"cycle":    {fetchtest.Files{"p/d/x": fetchtest.Symlink("..")}, "d/x: this link leads back to itself", 1},
		"dangling": {fetchtest.Files{"p/x": fetchtest.Symlink("gone")}, "x: this link points to nothing", 1},
		"case":     {fetchtest.Files{"p/README": "", "p/readme": ""}, "a disk that ignores case", 1},
		"deep":     {fetchtest.Files{"p/" + strings.Repeat("d/", 64) + "f": ""}, "64", 0},
	} {
		files := fetchtest.Files{"LICENSE": "MIT", "p/skills/a/SKILL.md": "---\nname: a\ndescription: d\n---\n"}
		maps.Copy(files, c.files)
		server.Repo(t, "acme/"+name).Commit(files)
		target := "acme/" + name + "#main:p"
		if r := harness.RunJSON[reportJSON](u, "info", target); r.Installable || !strings.Contains(r.Reason, c.says) || len(r.Skills) != c.skills {
			t.Errorf("%s: got %+v, want %q", name, r, c.says)
		}
		u.Fails(1, c.says, "install", target, "--yes")
	}
	if installed, _ := os.ReadDir(filepath.Join(u.Store, "plugins")); len(installed) > 0 {
		t.Errorf("got %v in the store", installed)
	}
}

func TestStrictInfoIsAValidator(t *testing.T) {
	u := harness.NewUser(t)
	dir := harness.WriteFiles(t, filepath.Join(u.Dir, "My Plugin"), map[string]string{
		"plugin.json":          "{\n\"$schema\": \"https://agent-plugins.org/schemas/1.0.0/plugin.schema.json\",\n\"name\": \"p\",\n\"hooks\": {}\n}",
		"skills/good/SKILL.md": "---\nname: good\ndescription: d\n---\n",
		"skills/bad/SKILL.md":  "---\nname: bad\ndescription: Use when: asked\n---\n",
		"commands/review.md":   "Review it.",
	})
	harness.Contains(t, u.Run("info", "--strict", dir).Stdout, "plugin.json:4", `move it under "extensions"`, "skills/bad/SKILL.md:3", "in quotes")
	if got := partsOf(harness.RunJSON[reportJSON](u, "info", "--strict", dir)); got != "agent-plugins skill:good" {
		t.Errorf("got %s", got)
	}
}

func TestAReviewSaysThatAnAgentsManifestIsIgnored(t *testing.T) {
	t.Parallel()
	for text, cause := range map[string]string{`{"name": "kit",}`: "trailing comma", `{"mcpServers": {}}`: `no "name"`} {
		kit := harness.WriteFiles(t, t.TempDir(), map[string]string{
			".claude-plugin/plugin.json": `{"name": "kit"}`, "skills/jot/SKILL.md": harness.Skill("jot"), "gemini-extension.json": text,
		})
		harness.Contains(t, harness.NewUser(t).Run("install", "--yes", kit).Stderr, "gemini-extension.json", cause)
	}
}
