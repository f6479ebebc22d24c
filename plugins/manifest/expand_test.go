package manifest_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
	"github.com/plugrack/plugrack/plugins/manifest"
)

func values(set map[string]string) manifest.Values {
	return manifest.Values{Root: "/root", Data: "/data", Project: "/project", Lookup: func(name string) (string, bool) {
		value, ok := set[name]
		return value, ok
	}}
}

func onlyServer(t *testing.T, f files) manifest.Server {
	t.Helper()
	p := manifest.Load(f.inMemory(), manifest.Options{})
	if len(p.Servers) != 1 {
		t.Fatalf("got %d servers: %v", len(p.Servers), p.Diagnostics)
	}
	return p.Servers[0]
}

func portableServer(t *testing.T, definition string) manifest.Server {
	t.Helper()
	return onlyServer(t, files{"plugin.json": portable(), "mcp.json": portableMCP(`"s": ` + definition)})
}

func vendorServer(t *testing.T, definition string) manifest.Server {
	t.Helper()
	return onlyServer(t, files{".mcp.json": `{"my api": ` + definition + `}`, claudePath: `{"userConfig": {
		"token": {"required": true, "sensitive": true}, "region": {"default": "eu"}, "note": {}, "unread": {"required": true}}}`})
}

func TestPortableEnvKeysAreLiteral(t *testing.T) {
	got, err := portableServer(t, stdio(`"command": "acme", "env": {"${PLUGIN_ROOT}": ""}`)).Expand(values(nil))
	must(t, err)
	equal(t, "env", got.Env, []string{"${PLUGIN_ROOT}=", "PLUGIN_ROOT=/root", "PLUGIN_DATA=/data"})
}

// §9.2 describes strings.Replacer: one pass, exact occurrences, and no second look at what was put in.
func TestPortableExpansionIsOneTextualPass(t *testing.T) {
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"${PLUGIN_ROOT}", "${PLUGIN_DATA}", "${", "}", "$", "PLUGIN_ROOT", ":-", "x"})),
		func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		arg := text.Draw(t, "arg")
		root := "/r" + text.Draw(t, "root")
		data := "/d" + text.Draw(t, "data")
		server := manifest.Server{Transport: manifest.TransportStdio, Portable: true, Command: "acme", Args: []string{arg}}
		got, err := server.Expand(manifest.Values{Root: root, Data: data})
		if want := strings.NewReplacer("${PLUGIN_ROOT}", root, "${PLUGIN_DATA}", data).Replace(arg); err != nil || got.Args[0] != want {
			t.Fatalf("got %q, %v; want %q", got.Args, err, want)
		}
	})
}

func TestEveryVendorsSpellingOfThePluginFoldersExpands(t *testing.T) {
	for _, vendor := range []string{"CLAUDE_", "COPILOT_", "CODEX_", "CURSOR_", ""} {
		root := "${" + vendor + "PLUGIN_ROOT}"
		data := "${" + vendor + "PLUGIN_DATA}"
		got, err := vendorServer(t, `{"command": "`+root+`/run", "args": ["`+data+`"], "cwd": "`+data+`"}`).Expand(values(nil))
		must(t, err)
		equal(t, vendor+" launch", []string{got.Command, got.Args[0], got.Dir}, []string{"/root/run", "/data", "/data"})
		equal(t, vendor+" in the environment", slices.Contains(got.Env, vendor+"PLUGIN_ROOT=/root"), true)
		equal(t, vendor+" in a view", manifest.ExpandPaths(root+" "+data+" ${HOME}", "/r", "/d"), "/r /d ${HOME}")
	}
}

func TestVendorProcessExpandsOnce(t *testing.T) {
	server := vendorServer(t, `{"command": "${RUNNER:-npx}", "env_vars": ["PASSED", "UNSET"], "env": {"PORT": 80, "KEY": "${user_config.token}"},
		"args": ["${A}", "${EMPTY:-else}", "${user_config.region}", "${user_config.note}", "${CLAUDE_PROJECT_DIR}", "${not a name}"]}`)
	got, err := server.Expand(values(map[string]string{"A": "${token}", "EMPTY": "", "PASSED": "p", "token": "t"}))
	must(t, err)
	equal(t, "command", got.Command, "npx")
	equal(t, "args", got.Args, []string{"${token}", "else", "eu", "", "/project", "${not a name}"})
	equal(t, "env", got.Env[:3], []string{"PASSED=p", "KEY=t", "PORT=80"})
	equal(t, "folder", got.Dir, "/project")
	equal(t, "values used", got.Used, map[string]string{"A": "${token}", "PASSED": "p", "token": "t"})
	equal(t, "variables", server.Variables(), []manifest.Variable{
		{Name: "A", Required: true},
		{Name: "EMPTY", Default: "else"},
		{Name: "PASSED"},
		{Name: "RUNNER", Default: "npx"},
		{Name: "UNSET"},
		{Name: "note", Setting: true},
		{Name: "region", Default: "eu", Setting: true},
		{Name: "token", Required: true, Setting: true, Sensitive: true},
	})
}

func TestDefaultsNest(t *testing.T) {
	set := values(map[string]string{"SET": "${UNSET}}", "OTHER": "o"})
	for arg, want := range map[string]string{
		"${SET:-${UNSET}}":                         "${UNSET}}",
		"${SET:-${OTHER}/x}":                       "${UNSET}}",
		"${UNSET:-${OTHER}}":                       "o",
		"${UNSET:-${CLAUDE_PLUGIN_DATA}/db}.bak":   "/data/db.bak",
		"${UNSET:-<${ALSO:-${OTHER}}>}":            "<o>",
		"${user_config.region:-${UNSET:-}}":        "eu",
		"${CLAUDE_PROJECT_DIR:-${UNSET}}":          "/project",
		`{"a": {"b": "${UNSET:-${OTHER}}"}} ${SET`: `{"a": {"b": "o"}} ${SET`,
	} {
		got, err := vendorServer(t, fmt.Sprintf(`{"command": "a", "args": [%q]}`, arg)).Expand(set)
		must(t, err)
		equal(t, arg, got.Args, []string{want})
	}

	server := vendorServer(t, `{"url": "https://acme.example", "headers": {"X-Key": "${A:-${B}}"}}`)
	equal(t, "variables", server.Variables(), []manifest.Variable{{Name: "A", Default: "${B}", Sensitive: true}, {Name: "B", Sensitive: true}})
	_, err := server.Expand(set)
	equal(t, "with neither", fmt.Sprint(err), "needs a value for B")
}

func TestRelativePathsStartAtThePluginRoot(t *testing.T) {
	got, err := vendorServer(t, `{"command": "bin/run", "cwd": "."}`).Expand(values(nil))
	must(t, err)
	equal(t, "command and folder", []string{got.Command, got.Dir}, []string{"/root/bin/run", "/root"})
}

func TestCodexNamesSecretsByVariable(t *testing.T) {
	server := vendorServer(t, `{"url": "https://${HOST:-acme.example}/mcp", "bearer_token_env_var": "PAT", "http_headers": {"X-Fixed": "f", "X-Key": "${KEY:-}"},
		"env_http_headers": {"X-Org": "ORG", "X-Unset": "UNSET"}, "oauth": {"clientId": "id", "callbackPort": 3118, "scopes": "a b"}}`)
	got, err := server.Expand(values(map[string]string{"PAT": "p", "ORG": "o"}))
	must(t, err)
	equal(t, "launch", got, manifest.Launch{
		URL: "https://acme.example/mcp", Headers: map[string]string{"Authorization": "Bearer p", "X-Fixed": "f", "X-Org": "o"},
		OAuth: manifest.OAuth{ClientID: "id", CallbackPort: 3118, Scopes: []string{"a", "b"}}, Used: map[string]string{"PAT": "p", "ORG": "o"},
	})
}

func TestNeedsSetUpNamesWhatIsMissing(t *testing.T) {
	for definition, want := range map[string][]string{
		`{"type": "http", "url": ""}`:                                            {"MY_API_MCP_URL"},
		`{"url": "https://acme.example", "bearer_token_env_var": "PAT"}`:         {"PAT"},
		`{"command": "a", "args": ["${B}", "${A}${B}", "${user_config.token}"]}`: {"A", "B", "token"},
		`{"command": "a", "args": ["${user_config.undeclared}"]}`:                {"undeclared"},
	} {
		server := vendorServer(t, definition)
		_, err := server.Expand(values(nil))
		missing, ok := errors.AsType[*manifest.MissingError](err)
		if !ok {
			t.Fatalf("%s: got %v", definition, err)
		}
		equal(t, definition, missing.Names, want)
		set := map[string]string{}
		for _, name := range want {
			set[name] = "https://acme.example"
		}
		_, err = server.Expand(values(set))
		must(t, err)
	}
}

func TestTargetShowsWhereEachWordEnds(t *testing.T) {
	server := vendorServer(t, `{"command": "sh", "args": ["-c", "a\nb c", "", "${KEY}"]}`)
	equal(t, "target", server.Target(), `sh -c "a\nb c" "" ${KEY}`)
}
