package author_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/author"
	"github.com/plugrack/plugrack/plugins/diagnostic"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/manifest"
)

func newService(t *testing.T) *author.Service {
	t.Helper()
	m, err := plugins.Open(plugins.Options{Home: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	return m.Author
}

// scaffold returns a new plugin with these files laid over it.
func scaffold(t *testing.T, s *author.Service, files map[string]string) string {
	t.Helper()
	created, err := s.Create(t.TempDir(), "digest")
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		path := filepath.Join(created.Path, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return created.Path
}

func validate(t *testing.T, s *author.Service, path string, agents ...agent.Name) author.Result {
	t.Helper()
	result, err := s.Validate(t.Context(), path, agents...)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

const (
	hooksFile   = "hooks/hooks.json"
	catalogFile = ".claude-plugin/marketplace.json"
)

// hook has its event on line 2, and its handler on line 3.
func hook(event, handler string) string {
	return "{\"hooks\": {\n\"" + event + "\": [\n{\"hooks\": [" + handler + "]}]}}"
}

func runs(command string) string {
	return hook("Stop", `{"type": "command", "command": "`+strings.ReplaceAll(command, `"`, `\"`)+`"}`)
}

func TestValidateGivesFileLineAndSeverity(t *testing.T) {
	const fails = diagnostic.Error
	const warns = diagnostic.Warning
	for _, c := range []struct {
		name, file, text string
		severity         diagnostic.Severity
		code             string
		line             int
		says             string
	}{
		{"misspelt event", hooksFile, hook("PreTooluse", ""), fails, manifest.CodeMisspeltEvent, 2, `"PreToolUse"`},
		{"misspelt event of Copilot's", hooksFile, hook("agentStopp", ""), fails, manifest.CodeMisspeltEvent, 2, `"agentStop"`},
		{"unknown event", hooksFile, hook("Xyzzy", ""), warns, manifest.CodeUnknownEvent, 2, ""},
		{"missing script", hooksFile, runs(`"${CLAUDE_PLUGIN_ROOT}/a b.sh" x`), fails, manifest.CodeMissingScript, 3, `"a b.sh"`},
		{"missing script of an interpreter", hooksFile, runs(`python3 -u "$CLAUDE_PLUGIN_ROOT"/a.py`), fails, manifest.CodeMissingScript, 3, "a.py"},
		{"script with no mode", hooksFile, runs(`"${CLAUDE_PLUGIN_ROOT}/README.md"`), warns, manifest.CodeScriptMode, 3, "chmod"},
		{"missing server", ".mcp.json", "{\n" + `"s": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/s.js"]}}`, fails, manifest.CodeMissingScript, 2, "s.js"},
		{"handler with no command", hooksFile, hook("Stop", `{"type": "command"}`), fails, author.CodeInvalidHook, 3, ""},
		{"handler that an agent lacks", hooksFile, hook("Stop", `{"type": "prompt", "prompt": "p"}`), warns, author.CodeDropped, 0, "Codex"},
		{"event that an agent lacks", hooksFile, hook("TeammateIdle", ""), warns, author.CodeDropped, 2, ""},
		{"part that an agent lacks", ".lsp.json", `{"go": {"command": "gopls"}}`, warns, author.CodeDropped, 0, "Codex"},
		{"server with no type", ".mcp.json", "{\r\n" + `"s": {"url": "https://example.com"}}`, fails, manifest.CodeInvalidServer, 2, ""},
		{"front matter", "commands/c.md", "\uFEFF---\r\ndescription: d\r\nshell: zsh\r\n---\r\n", fails, author.CodeFrontMatter, 3, ""},
		{"misspelt field", ".claude-plugin/plugin.json", "{\"name\": \"digest\",\n\"descriptiom\": 1}", warns, manifest.CodeUnknownField, 2, `"description"`},
		{"broken catalog", catalogFile, "{\n\"plugins\": [],}", fails, author.CodeInvalidCatalog, 2, ""},
		{"entry with no folder", catalogFile, "{\"plugins\": [\n" + `{"name": "a", "source": "./a"}]}`, fails, author.CodeInvalidEntry, 2, ""},
		{"circle of renames", catalogFile, "{\"plugins\": [],\n" + `"renames": {"a": "b", "b": "a"}}`, fails, author.CodeInvalidCatalog, 2, "rename"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newService(t)
			found := validate(t, s, scaffold(t, s, map[string]string{c.file: c.text})).Findings
			if !slices.ContainsFunc(found, func(f author.Finding) bool {
				return f.Path == c.file && f.Severity == c.severity && f.Code == c.code && f.Line == c.line && strings.Contains(f.Message, c.says)
			}) {
				t.Errorf("found %+v", found)
			}
		})
	}
}

func TestValidateLeavesSoundCommandsAlone(t *testing.T) {
	s := newService(t)
	for _, command := range []string{
		`sh "${CLAUDE_PLUGIN_ROOT}/README.md" "${CLAUDE_PLUGIN_ROOT}/out.log"`,
		`"${CLAUDE_PLUGIN_ROOT}/optional.sh" || true`,
		`node "${CLAUDE_PLUGIN_ROOT}/node_modules/x/cli.js"`,
		`sh "${CLAUDE_PLUGIN_DATA}/made.sh"`,
		`"${CLAUDE_PLUGIN_ROOT}/bin/$(uname)/tool"`,
		`sh`,
	} {
		if found := validate(t, s, scaffold(t, s, map[string]string{hooksFile: runs(command)}), agent.Claude).Findings; len(found) > 0 {
			t.Errorf("%s: found %+v", command, found)
		}
	}
}

func TestValidateChecksOnlyTheAgentsAskedFor(t *testing.T) {
	s := newService(t)
	dir := scaffold(t, s, map[string]string{hooksFile: hook("TeammateIdle", ""), "CLAUDE.md": ""})
	for _, name := range []agent.Name{agent.Claude, agent.Codex} {
		found := validate(t, s, filepath.Join(dir, ".claude-plugin", "plugin.json"), name).Findings
		if len(found) != 1 || !slices.Equal(found[0].Agents, []agent.Name{name}) {
			t.Errorf("%s: found %+v", name, found)
		}
	}
}

func TestValidateFailsWhereThereIsNoPlugin(t *testing.T) {
	s := newService(t)
	if result := validate(t, s, t.TempDir()); result.Errors != 1 {
		t.Errorf("an empty folder gave %+v", result)
	}
	if _, err := s.Validate(t.Context(), filepath.Join(t.TempDir(), "absent")); !errors.Is(err, fault.Unknown) {
		t.Errorf("an absent folder gave %v", err)
	}
}

func TestCreateWritesASoundPluginAndNeverOverwrites(t *testing.T) {
	s := newService(t)
	dir := scaffold(t, s, map[string]string{"README.md": "mine"})
	if result := validate(t, s, dir); len(result.Findings) > 0 || !slices.Equal(result.Plugins, []string{"digest"}) {
		t.Errorf("validation gave %+v", result)
	}
	for name, want := range map[string]error{"digest": fault.NameTaken, "../up": fault.Invalid, "My Plugin": fault.Invalid, "claude-x": fault.Invalid} {
		if _, err := s.Create(filepath.Dir(dir), name); !errors.Is(err, want) {
			t.Errorf("%s gave %v, want %v", name, err, want)
		}
	}
	if text, _ := os.ReadFile(filepath.Join(dir, "README.md")); string(text) != "mine" {
		t.Errorf("README.md now holds %q", text)
	}
}

// anyJSON draws values of every type under the keys that the rules know.
func anyJSON(t *rapid.T, depth int) string {
	kind := rapid.IntRange(0, min(depth, 2)).Draw(t, "kind")
	if kind == 0 {
		return rapid.SampledFrom([]string{`null`, `1`, `false`, `""`, `"./"`, `"../x"`, `"command"`, `"sh '${PLUGIN_ROOT}/"`, `"${user_config."`}).Draw(t, "scalar")
	}
	keys := strings.Fields(`name source hooks Stop type command args mcpServers userConfig skills renames strict url headers`)
	var items []string
	for _, key := range rapid.SliceOfN(rapid.SampledFrom(append(keys, "")), 0, 4).Draw(t, "keys") {
		item := anyJSON(t, depth-1)
		if kind == 2 {
			item = `"` + key + `":` + item
		}
		items = append(items, item)
	}
	return "[{"[kind-1:kind] + strings.Join(items, ",\n") + "]}"[kind-1:kind]
}

func TestValidateTakesAnyJSON(t *testing.T) {
	s := newService(t)
	dir := scaffold(t, s, map[string]string{hooksFile: "{}"})
	rapid.Check(t, func(t *rapid.T) {
		for _, file := range []struct{ name, form string }{
			{hooksFile, `{"hooks": {"Stop": %s}}`},
			{".mcp.json", `{"s": %s}`},
			{".claude-plugin/plugin.json", `{"name": "p", "hooks": %s, "userConfig": %[1]s}`},
			{catalogFile, `{"plugins": [{"name": "p", "source": "./"}, %s]}`},
		} {
			if err := os.WriteFile(filepath.Join(dir, file.name), fmt.Appendf(nil, file.form, anyJSON(t, 4)), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		result, err := s.Validate(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range result.Findings {
			if f.Path == "" || strings.Contains(f.Message, "%!") {
				t.Fatalf("a finding has no file, or bad words: %+v", f)
			}
		}
	})
}
