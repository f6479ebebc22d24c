package conffile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/textfile"
)

type switches struct {
	Plugins map[string]struct{ Enabled bool }
}

func file(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o640); err != nil {
		t.Fatal(err)
	}
	return path
}

func edit(t *testing.T, path string, edits ...Edit) string {
	t.Helper()
	if err := Update(path, func(switches) ([]Edit, error) { return edits, nil }); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(path)
	return string(text)
}

func TestAKeyAddedAndDeletedLeavesTheSameBytes(t *testing.T) {
	for name, text := range map[string]string{
		"plain.json":    "{\n    \"a\": 1.50,\n    \"plugins\": {\n        \"x\": {\"enabled\": true}\n    }\n}\n",
		"comments.json": "// top\n{\n\t\"a\": \"\\u00e9\", // why\n}\n",
		"windows.json":  "\ufeff{\r\n  \"a\": 1\r\n}\r\n",
		"line.json":     `{"a":1}`,
		"empty.toml":    "",
		"comments.toml": "# top\na = 1 # why\n\n[plugins.'x@y']\nenabled = false\n# last\n",
		"windows.toml":  "\ufeffa = 1\r\n",
		"dotted.toml":   "plugins.x.enabled = true\ntext = '''\n[plugins.\"a@b\"]\n'''\n",
		"inline.toml":   "plugins = {x = {enabled = true}}\n",
		"parent.toml":   "[plugins]\nx = { enabled = true }\n[[list]]\na = 1\n",
		"child.toml":    "[plugins.\"a@b\".mcp_servers.db]\ndisabled_tools = [\n  'drop',\n]\n",
	} {
		t.Run(name, func(t *testing.T) {
			path := file(t, name, text)
			edit(t, path, Set(false, "plugins", "a@b", "enabled"), Set(true, "plugins", "c d", "enabled"), Set(true, "plugins", "a@b", "enabled"))
			got, err := Read[switches](path)
			if err != nil || !got.Plugins["a@b"].Enabled || !got.Plugins["c d"].Enabled {
				t.Fatalf("read %v, %v", got, err)
			}
			after := edit(t, path, Delete("plugins", "c d"), Delete("plugins", "a@b", "enabled"), Prune("plugins", "a@b"), Prune("plugins"))
			if name == "child.toml" { // the header stays for the table under it
				after = strings.TrimSuffix(after, "\n[plugins.\"a@b\"]\n")
			}
			if after != text {
				t.Errorf("got:\n%s\nwant:\n%s", after, text)
			}
		})
	}
}

func TestAKeyJoinsItsTableHoweverThatIsSpelt(t *testing.T) {
	for _, text := range []string{
		"[plugins.x]", "[ plugins . 'x' ] # mine\nother = 1\n[next]\n", "plugins.x.other = 1", "[plugins]\nx.other = 1\n",
		"[plugins]\nx = {}\n", "plugins = { x = { other = 1 } }", "[plugins.x]\nenabled   =   false # mine\n",
	} {
		path := file(t, "config.toml", text)
		after := edit(t, path, Set(true, "plugins", "x", "enabled"))
		got, err := Read[switches](path)
		if err != nil || !got.Plugins["x"].Enabled || strings.Contains(text, "# mine") != strings.Contains(after, "# mine") {
			t.Errorf("%q became %q: %v", text, after, err)
		}
	}
}

func TestAnEditMadeMeanwhileStays(t *testing.T) {
	path := file(t, "settings.json", `{"mode": "bypass"}`)
	first := true
	err := Update(path, func(switches) ([]Edit, error) {
		if first {
			first = false
			_ = os.WriteFile(path, []byte(`{"theme": "dark"}`), 0o600)
		}
		return []Edit{Set(true, "ours")}, nil
	})
	got, _ := Read[map[string]any](path)
	if err != nil || len(got) != 2 || got["theme"] != "dark" || got["ours"] != true {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestLinkAndModeStay(t *testing.T) {
	target := file(t, "dotfile.json", "{}")
	link := filepath.Join(t.TempDir(), "settings.json")
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	edit(t, link, Set(true, "ours"))
	got, _ := Read[map[string]bool](target)
	if info, _ := os.Stat(target); !got["ours"] || info.Mode().Perm() != 0o640 {
		t.Errorf("the target holds %v, with mode %v", got, info.Mode())
	}
}

func TestADamagedFileIsNamedAndLeftAlone(t *testing.T) {
	for name, text := range map[string]string{"a.json": `{"a": `, "b.json": "[]", "c.toml": "a = "} {
		path := file(t, name, text)
		err := Update(path, func(switches) ([]Edit, error) { return []Edit{Set(true, "ours")}, nil })
		problem, ok := errors.AsType[*textfile.Error](err)
		if after, _ := os.ReadFile(path); !ok || problem.File != path || string(after) != text {
			t.Errorf("%s: %v; it now holds %q", name, err, after)
		}
	}
}
