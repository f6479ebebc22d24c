package agents

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/author"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

const (
	soundManifest = `{"name": "p", "version": "1.0.0", "description": "d", "author": {"name": "Acme"}}`
	claudeCatalog = ".claude-plugin/marketplace.json"
	hooksJSON     = "hooks/hooks.json"
)

// faulty are folders in which Claude Code's validator finds faults. One with no manifest or catalog gets a sound manifest.
var faulty = map[string]files{
	"types": {claudeManifest: `{"name": "My Plug", "version": 1, "description": [], "author": "x", "homepage": "nope", "repository": {},
		"license": 3, "keywords": "a", "commands": "commands", "agents": "./agents", "skills": 3, "hooks": "./h.txt", "mcpServers": "mcp.json",
		"lspServers": {"a": {}}, "outputStyles": 4, "dependencies": "x", "userConfig": {"a-b": {}, "c": {"type": "x", "zz": 1}},
		"displayName": 3, "defaultEnabled": "x", "channels": [{}], "settings": 3, "monitors": [{}], "themes": 3, "workflows": 3}`},
	"nameless": {claudeManifest: `{"author": {}}`},
	"advice": {"CLAUDE.md": "Context.", claudeManifest: `{"name": "My_Plug", "descriptiom": "x", "category": "x", "foo": 1,
		"metadata": 3, "experimental": 3, "engines": 3, "network": 3, "binaries": 3, "optionalDependencies": 3}`},
	"paths": {"s/SKILL.md": "---\ndescription: x\n---\n", claudeManifest: `{"name": "claude-thing", "commands": ["./no.md"], "agents": ["./a.md"],
		"skills": ["./s/SKILL.md", "./../x"], "hooks": "./no.json", "mcpServers": "./no2.json", "lspServers": "./l.json", "outputStyles": "./os"}`},
	"syntax": {claudeManifest: `{"name": "p",}`},
	"hooks": {hooksJSON: `{"hooks": {"PreTooluse": [], "Frobnicate": [], "Stop": {}, "sessionStart": [{"type": "command", "bash": "true"}], "PreToolUse": [
		{"hooks": [{"type": "command"}, {"type": "zz"}, {"command": "x"}, {"type": "command", "command": "x", "timeout": "3"},
			{"type": "http", "url": "x"}, {"type": "prompt"}, {"type": "mcp_tool"}, {"type": "agent"}]},
		{"matcher": 3, "hooks": []}, {"type": "command", "command": "x"}]}}`},
	"unquoted":  {"x.sh": "#!/bin/sh\n", hooksJSON: `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/x.sh"}]}]}}`},
	"unwrapped": {".mcp.json": "\uFEFF{}", hooksJSON: `{"Stop": [{"hooks": [{"type": "command", "command": "x"}]}]}`},
	"inline":    {claudeManifest: `{"name": "p", "hooks": {"Nope": [], "Stop": [{"hooks": [{"type": "command"}]}]}}`},
	"prompts": {
		"skills/a/SKILL.md": "None.", "skills/b/SKILL.md": "---\nname: b\n---\n", "skills/d/SKILL.md": "---\ndescription: \"x\n  - : [\n---\n",
		"skills/c/SKILL.md": "---\nname: 3\ndescription: [a]\nallowed-tools: {a: b}\nshell: zsh\nmetadata: 3\n---\n",
		"commands/a.md":     "None.", "commands/b.md": "---\n- a\n---\n", "commands/c.md": "---\ndescription: c\nallowed-tools: [1]\n---\n",
		"agents/a.md": "None.", "agents/b.md": "---\nname: b\n---\n",
	},
	"servers": {".mcp.json": `{"mcpServers": {"a": {"url": "https://x.test"}, "b": {"type": "zz"}, "c": {}, "d": 3, "e": {"type": "http", "url": "nope"},
		"f": {"type": "http", "url": "http://x.test", "headers": {"Authorization": "Bearer abcdefghijklmnop1234567890"}},
		"g": {"command": "x", "args": "a", "env": {"A": 1}}, "h": {"command": "x", "args": ["${user_config.z}"]},
		"j": {"type": "sdk", "name": "x"}, "l": {"type": "local", "command": "x"}}}`},
	"entries": {claudeCatalog: `{"name": "My Shop", "plugins": [{"name": "a b", "source": "a"}, {"source": "./x"}, {"name": "c"},
		{"name": "d", "source": {"source": "zz"}}, {"name": "e", "source": {"source": "github"}}, {"name": "f", "source": "./../x"},
		{"name": "g", "source": {"source": "url", "url": "https://x.test/a.git", "sha": "abc"}, "tags": "x", "strict": "x", "author": "x", "category": 3}]}`},
	"conflicts": {
		"a/" + claudeManifest: soundManifest, "a/" + hooksJSON: "{", "a/s/SKILL.md": "---\nname: s\ndescription: s\n---\n", "c/" + claudeManifest: "{",
		claudeCatalog: `{"name": "shop", "owner": {"name": "Acme"}, "foo": 1, "renames": {"x": "y"}, "plugins": [
			{"name": "a", "source": "./a", "version": "2.0.0", "bar": 1, "strict": false, "skills": ["./s"], "hooks": "./h.json"},
			{"name": "a", "source": "./a"}, {"name": "c", "source": "./c"}]}`,
	},
	"impostor": {claudeCatalog: `{"name": "anthropic-official", "owner": {}, "plugins": []}`},
	"empty":    {claudeCatalog: `{"name": "org", "owner": {"name": "Acme"}, "plugins": []}`},
}

// A claudeReport is what `claude plugin validate --json` says of one file.
type claudeReport struct {
	File             string
	Errors, Warnings []struct{ Path, Message string }
}

func (h *home) claudeValidates(dir string) (reports []claudeReport, sound bool) {
	h.T.Helper()
	r := harness.Start(h.T, h.Program(h.program(claude), "plugin", "validate", "--json", dir)).Wait()
	var result struct {
		Manifest claudeReport
		Contents []claudeReport
	}
	if err := json.Unmarshal([]byte(r.Stdout), &result); err != nil {
		h.T.Fatal(err, r)
	}
	return append(result.Contents, result.Manifest), r.Code == 0
}

func (h *home) validate(args ...string) author.Result {
	h.T.Helper()
	r := h.Run(append([]string{"validate", "--json"}, args...)...)
	var result author.Result
	if err := json.Unmarshal([]byte(r.Stdout), &result); err != nil || r.Code != min(result.Errors, 1) {
		h.T.Fatal(err, r)
	}
	return result
}

func TestValidateNamesAllThatClaudeDoes(t *testing.T) {
	for name, tree := range faulty {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			dir := t.TempDir()
			if tree[claudeCatalog] == "" {
				harness.WriteFiles(t, dir, files{claudeManifest: soundManifest})
			}
			for file, text := range tree {
				// With each value on a line of its own, a line tells which is meant.
				var indented bytes.Buffer
				if json.Indent(&indented, []byte(text), "", " ") == nil {
					text = indented.String()
				}
				harness.WriteFiles(t, dir, files{file: text})
			}
			ours := h.validate(dir, "--agent", "claude")
			reports, sound := h.claudeValidates(dir)
			if !sound && ours.Errors == 0 {
				t.Errorf("Claude finds an error, and plugrack none: %+v", ours.Findings)
			}
			count := 0
			for _, report := range reports {
				for _, theirs := range slices.Concat(report.Errors, report.Warnings) {
					count++
					if !slices.ContainsFunc(ours.Findings, sameFault(dir, report.File, theirs.Path, theirs.Message)) {
						t.Errorf("not named: %s %s: %s", report.File, theirs.Path, theirs.Message)
					}
				}
			}
			if count == 0 {
				t.Error("Claude finds no fault here")
			}
		})
	}
}

// sameFault returns a test for a finding at the field that Claude names, or on a line of its value.
func sameFault(dir, file, field, message string) func(author.Finding) bool {
	if inner, _, _ := strings.Cut(message, ":"); field == "hooks" && strings.HasPrefix(inner, "hooks.") {
		field = inner
	}
	field = strings.NewReplacer("[", ".", "]", "").Replace(field)
	data, _ := os.ReadFile(file)
	v, _ := textfile.ParseObject(file, data)
	depth := 0
	for key := range strings.SplitSeq(field, ".") {
		child := v.Field(key)
		if i, err := strconv.Atoi(key); err == nil && v.Kind() == textfile.List {
			child = slices.Collect(v.Items())[i]
		}
		if child.Kind() == textfile.Absent {
			break
		}
		v = child
		depth++
	}
	return func(f author.Finding) bool {
		switch {
		case strings.Contains(field, " plugin.json "): // an entry's manifest, which Claude reports under the catalog
			return strings.HasSuffix(f.Path, "/"+claudeManifest) && f.Code == "invalid-manifest"
		case filepath.Join(dir, f.Path) != file:
			return false
		case slices.Contains([]string{"json", "root", "frontmatter"}, field):
			return true
		case strings.HasPrefix(message, "Duplicate"): // named once, at the second
			return strings.Contains(f.Message, "is also called")
		case depth == 0:
			return f.Field == field || strings.HasPrefix(f.Field, field+".") || strings.Contains(f.Message, strconv.Quote(field))
		}
		return v.Line <= f.Line && f.Line <= v.Line+bytes.Count(v.Raw, []byte("\n")) || strings.HasPrefix(f.Field, "mcpServers") && strings.HasPrefix(field, f.Field)
	}
}
