package manifest_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pb33f/go-yaml"

	"github.com/plugrack/plugrack/plugins/manifest"
)

const hooksFile = `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/stop.sh"}]}]}}`

var twoPlaces = files{"skills/usual/SKILL.md": skill("usual"), "more/extra/SKILL.md": skill("extra")}

func lenient(name, frontMatter, lines, says string) loadCase {
	c := loadCase{name: name, files: files{"skills/a/SKILL.md": "---\n" + frontMatter + "\n---\n"}, want: outcome{Format: "plain", Skills: "a"}, says: says}
	c.want.Diagnostics = join(strings.Fields(lines), func(line string) string { return "lenient-skill skills/a/SKILL.md:" + line })
	return c
}

func badServer(name, definition, code, says string) loadCase {
	return loadCase{
		name: name, files: files{".mcp.json": `{"good": {"command": "a"},` + "\n" + `"bad": ` + definition + `}`},
		want: outcome{Format: "plain", Servers: "good", Diagnostics: code + " .mcp.json:2"}, says: says,
	}
}

var vendorCases = []loadCase{
	{
		name:  "a broken manifest is not passed over for the next",
		files: twoPlaces.with(files{claudePath: "{\n\"name\": \"a\",\n}", codexPath: "{}"}),
		want:  outcome{Refused: true, Diagnostics: "other-manifest " + codexPath + ", invalid-manifest " + claudePath + ":2"}, says: "trailing comma",
	},
	{
		name:  "a field of the wrong type costs only itself",
		files: files{claudePath: `{"description": {}, "skills": [5], "userConfig": [], "dependencies": [{}], "logo": 1}`, "skills/a/SKILL.md": skill("a")},
		want:  outcome{Format: "claude", Skills: "a", Diagnostics: strings.TrimSuffix(strings.Repeat("invalid-field "+claudePath+":1, ", 4), ", ")},
	},
	{name: "nothing at all is said", files: files{"README.md": "x"}, want: outcome{Format: "plain", Diagnostics: "empty"}},

	{name: "skills/Claude's add", files: twoPlaces.with(files{claudePath: `{"skills": "./more/"}`}), want: outcome{Format: "claude", Skills: "extra, usual"}},
	{
		name: "skills/the others' replace", files: twoPlaces.with(files{codexPath: `{"skills": ["more/extra"]}`}),
		want: outcome{Format: "codex", Skills: "extra", Diagnostics: "unlisted-skill skills/usual/SKILL.md"},
	},
	{name: "skills/skills_dir", files: twoPlaces.with(files{claudePath: `{"skills_dir": "more"}`}), want: outcome{Format: "claude", Skills: "extra, usual"}},
	{
		name:  "skills/one skill, however often and however it is named",
		files: twoPlaces.with(files{claudePath: `{"skills": ["./skills/", ".\\more\\extra", "more/extra/SKILL.md", "${CLAUDE_PLUGIN_ROOT}/more"]}`}),
		want:  outcome{Format: "claude", Skills: "extra, usual"},
	},
	{name: "skills/an entry's add", files: twoPlaces.with(files{codexPath: "{}"}), entry: `{"skills": "./more"}`, want: outcome{Format: "codex", Skills: "extra, usual"}},
	{
		name: "skills/an entry for the whole repository picks", files: twoPlaces, entry: `{"source": "./", "skills": ["./more/extra"]}`,
		want: outcome{Format: "plain", Skills: "extra", Diagnostics: "unlisted-skill skills/usual/SKILL.md"},
	},
	{name: "skills/at the root", files: files{"SKILL.md": skill("solo")}, want: outcome{Format: "plain", Skills: "solo"}},
	{
		name: "skills/at the root, with no name", files: files{claudePath: `{"name": "acme"}`, "SKILL.md": "---\ndescription: d\n---\n"},
		want: outcome{Format: "claude", Skills: "acme", Diagnostics: "lenient-skill SKILL.md:1"},
	},
	{
		name: "skills/not at the root beside skills", files: files{"SKILL.md": skill("solo"), "skills/a/SKILL.md": skill("a")},
		want: outcome{Format: "plain", Skills: "a", Diagnostics: "unlisted-skill SKILL.md"},
	},
	{
		name: "skills/namesakes both load", files: files{claudePath: `{"skills": ["x", "y"]}`, "x/a/SKILL.md": skill("a"), "y/a/SKILL.md": skill("a")},
		want: outcome{Format: "claude", Skills: "a, y-a", Diagnostics: "lenient-skill y/a/SKILL.md"},
	},
	{
		name: "skills/a folder with spaces", files: files{"skills/My Skill/SKILL.md": skill("my-skill")},
		want: outcome{Format: "plain", Skills: "My Skill", Diagnostics: "lenient-skill skills/My Skill/SKILL.md:2"},
	},
	{
		name:  "skills/paths that lead nowhere are named",
		files: files{claudePath: `{"skills": ["gone",` + "\n" + `"../outside/skills",` + "\n" + `"docs"]}`, "docs/x": "", "skills/a/SKILL.md": skill("a")},
		want:  outcome{Format: "claude", Skills: "a", Diagnostics: "missing-path " + claudePath + ":1, escaping-path " + claudePath + ":2, missing-path " + claudePath + ":3"},
	},
	{name: "skills/a link within the repository", files: files{"skills/shared": "-> ../../outside/skills/shared"}, want: outcome{Format: "plain", Skills: "shared"}},
	{
		name: "skills/only one with no description is skipped", files: files{"skills/a/SKILL.md": skill("a"), "skills/b/SKILL.md": "---\nname: b\n---\n"},
		want: outcome{Format: "plain", Skills: "a", Diagnostics: "invalid-skill skills/b/SKILL.md:1"}, says: `no "description"`,
	},
	{
		name: "front matter/a fault that hides the description is named", files: files{"SKILL.md": "---\nname: a\n\x1b[1mdescription: d\n---\n"},
		want: outcome{Format: "plain", Diagnostics: "invalid-skill SKILL.md:3, empty"}, says: "control characters",
	},
	lenient("front matter/a colon in the description", "name: a\ndescription: Use when: asked", "3", "in quotes"),
	lenient("front matter/two hints", "name: a\ndescription: d\nargument-hint: [a] [b]", "4", `"argument-hint"`),
	lenient("front matter/tabs", "name: a\ndescription: d\nmetadata:\n\tversion: x", "4", "not tabs"),
	lenient("front matter/a slash in the name", "name: ../b\ndescription: d", "2", "not valid"),
	lenient("front matter/no name", "description: d", "1", `no "name"`),
	lenient("front matter/types", "name: a\ndescription: d\nallowed-tools: [Read]\nmetadata: {n: 1}", "4 5", "not a string"),
	lenient("front matter/another encoding", "name: a\ndescription: caf\xe9", "2", "UTF-8"),

	{
		name: "servers/all configs merge",
		files: files{
			claudePath: `{"mcpServers": ["./more.json", {"inline": {"url": "https://acme.example"}}]}`, ".mcp.json": `{"mcpServers": {"wrapped": {"command": "a"}}}`,
			"more.json": `{"$schema": "x", "flat": {"type": " Local ", "command": "a"}}`,
		},
		entry: `{"mcpServers": {"My Entry/1": {"type": "sse", "url": ""}}}`,
		want:  outcome{Format: "claude", Servers: "My Entry/1, flat, inline, wrapped"},
	},
	{name: "servers/wrapped as VS Code does", files: files{".mcp.json": `{"servers": {"a": {"command": "a"}}, "inputs": []}`}, want: outcome{Format: "plain", Servers: "a"}},
	{name: "servers/one may be called servers", files: files{".mcp.json": `{"servers": {"command": "a"}}`}, want: outcome{Format: "plain", Servers: "servers"}},
	{
		name: "servers/a command line is named", files: files{".mcp.json": `{"a": {"command": "npx -y @acme/db"},` + "\n" + `"b": {"command": "./my tools/db"}}`},
		want: outcome{Format: "plain", Servers: "a, b", Diagnostics: "invalid-field .mcp.json:1"}, says: `put the rest in "args"`,
	},
	{
		name: "servers/one that is marked as off is named", files: files{".mcp.json": `{"a": {"command": "a", "disabled": true}}`},
		want: outcome{Format: "plain", Servers: "a", Diagnostics: "invalid-field .mcp.json:1"}, says: `"enabled": false`,
	},
	{
		name: "settings/one that is no object is named", files: twoPlaces.with(files{claudePath: `{"skills": "more", "userConfig": {"key": "Your key"}}`}),
		want: outcome{Format: "claude", Skills: "extra, usual", Diagnostics: "invalid-field " + claudePath + ":1"}, says: `"userConfig.key" holds a string`,
	},
	{
		name: "servers/a bad config costs only its own", files: files{claudePath: `{"mcpServers": {"a": {"command": "a"}}}`, ".mcp.json": "{'b': {}}"},
		want: outcome{Format: "claude", Servers: "a", Diagnostics: "invalid-mcp .mcp.json:1"}, says: "double quotes",
	},
	{name: "servers/Cursor's mcp.json", files: files{".cursor-plugin/plugin.json": "{}", "mcp.json": sound["mcp.json"]}, want: outcome{Format: "cursor", Servers: "good"}},
	{
		name: "servers/anyone else's mcp.json is named", files: files{"mcp.json": sound["mcp.json"]},
		want: outcome{Format: "plain", Diagnostics: "unlisted-server mcp.json:2, empty"}, says: `server "good" is not loaded`,
	},
	{
		name: "servers/plain HTTP is foretold", files: files{".mcp.json": `{"a": {"url": "http://acme.example"}}`},
		want: outcome{Format: "plain", Servers: "a", Diagnostics: "invalid-field .mcp.json:1"}, says: "HTTPS",
	},
	badServer("servers/an unknown transport", `{"type": "ws", "url": "wss://acme.example"}`, "invalid-server", `"ws" is not supported`),
	badServer("servers/nothing to reach", `{}`, "invalid-server", "neither"),
	badServer("servers/args that are one string", `{"command": "a", "args": "-y b"}`, "invalid-server", "must be a list"),
	badServer("servers/env that nests", `{"command": "a", "env": {"A": {}}}`, "invalid-server", `"env.A" is an object`),
	badServer("servers/a command above the root", `{"command": "${CLAUDE_PLUGIN_ROOT}/../outside/run"}`, "escaping-path", "outside the plugin"),
	badServer("servers/a cwd above the root", `{"command": "a", "cwd": ".."}`, "escaping-path", "outside the plugin"),

	{
		name: "parts/default places",
		files: files{
			"commands/a.md": "", "agents/a.md": "", "hooks/hooks.json": hooksFile, ".lsp.json": "{}", "output-styles/a.md": "", ".app.json": "{}", "extensions/a/a.js": "",
			"stop.sh": "",
		},
		want: outcome{Format: "plain", Parts: "commands=commands, agents=agents, hooks=hooks/hooks.json, lsp=.lsp.json, outputStyles=output-styles, apps=.app.json"},
	},
	{
		name:  "parts/declared places, with hooks that no manifest can hide",
		files: files{claudePath: `{"commands": "./cmd/a.md", "hooks": "./h.json"}`, "cmd/a.md": "", "commands/b.md": "", "h.json": hooksFile, "hooks/hooks.json": hooksFile, "stop.sh": ""},
		want:  outcome{Format: "claude", Parts: "commands=cmd/a.md, hooks=hooks/hooks.json, hooks=h.json"},
	},
	{name: "parts/what is empty is none", files: files{codexPath: `{"hooks": {}}`, "agents/openai.yaml": ""}, want: outcome{Format: "codex", Diagnostics: "empty " + codexPath}},
	{name: "parts/an entry with no manifest", files: files{"README.md": ""}, entry: `{"lspServers": {"c": {"command": "clangd"}}}`, want: outcome{Format: "plain", Parts: "lsp="}},
	{
		name: "parts/broken hooks cost only themselves", files: files{"hooks/hooks.json": "{", "commands/a.md": ""},
		want: outcome{Format: "plain", Parts: "commands=commands", Diagnostics: "invalid-part hooks/hooks.json:1"},
	},

	{
		name:  "side by side/the vendor's manifest gives the other parts",
		files: sound.with(files{claudePath: `{"hooks": "./x/h.json"}`, "x/h.json": hooksFile, "stop.sh": "", ".mcp.json": `{"good": {"command": "b"}, "more": {"command": "b"}}`, "com.github.copilot/agents/a.md": ""}),
		want:  outcome{Format: "agent-plugins", Skills: "good", Servers: "good", Parts: "agents=com.github.copilot/agents, hooks=x/h.json"},
	},
	{
		name: "side by side/and the servers, with no mcp.json", files: files{"plugin.json": portable(), codexPath: "{}", ".mcp.json": `{"a": {"command": "a"}}`},
		want: outcome{Format: "agent-plugins", Servers: "a"},
	},
	{
		name: "side by side/but .mcp.json alone is only named", files: files{"plugin.json": portable(), ".mcp.json": `{"a": {"command": "a"}}`},
		want: outcome{Format: "agent-plugins", Diagnostics: "unlisted-server .mcp.json:1, empty plugin.json"},
	},
	{name: "side by side/a broken vendor manifest costs only itself", files: sound.with(files{claudePath: "{"}), want: loads("good", "good", "invalid-manifest "+claudePath+":1")},
	{
		name: "side by side/a rejected root is not rescued", files: sound.with(files{"plugin.json": portable(`"version": 1`), claudePath: "{}"}),
		want: outcome{Refused: true, Diagnostics: "invalid-manifest plugin.json:2"},
	},
}

func TestVendorFormats(t *testing.T) {
	for _, c := range vendorCases {
		t.Run(c.name, func(t *testing.T) { c.check(t, false) })
	}
}

func TestManifestPrecedenceIsFixedAndVisible(t *testing.T) {
	order := []string{claudePath, codexPath, ".github/plugin/plugin.json", ".plugin/plugin.json", "plugin.json", ".cursor-plugin/plugin.json"}
	for i, format := range []manifest.Format{"claude", "codex", "copilot", "copilot", "copilot", "cursor"} {
		f := files{"skills/a/SKILL.md": skill("a")}
		for _, name := range order[i:] {
			f[name] = `{"description": "` + name + `"}`
		}
		p := manifest.Load(f.inMemory(), manifest.Options{})
		equal(t, "read", []string{p.ManifestPath, p.Description, string(p.Format)}, []string{order[i], order[i], string(format)})
		equal(t, "passed over", join(p.Diagnostics, func(d manifest.Diagnostic) string { return d.Path }), strings.Join(order[i+1:], ", "))
	}
}

func TestName(t *testing.T) {
	repo := files{"named/" + claudePath: `{"name": "own"}`, "odd/" + claudePath: `{"name": "../My Tools"}`, "Team Kit/SKILL.md": skill("a")}.inMemory()
	for want, options := range map[string]manifest.Options{
		"own":      {Dir: "named", Folder: "x"},
		"entry":    {Dir: "named", Name: "entry"},
		"my-tools": {Dir: "odd"},
		"team-kit": {Dir: "Team Kit"},
		"repo":     {Folder: "repo"},
		"plugin":   {},
	} {
		equal(t, "name", manifest.Load(repo, options).Name, want)
	}
}

func TestIdentityComesFromTheManifestThenTheEntry(t *testing.T) {
	repo := files{codexPath: `{"name": "a", "version": 1.10, "author": "Acme", "keywords": ["x", "y"], "interface": {"displayName": "A", "shortDescription": "Short."},
		"userConfig": {"port": {"type": "number", "title": "Port", "default": 80}}, "dependencies": ["b", "c@tools", {"name": "d", "version": "^2"}]}`}
	p := manifest.Load(repo.inMemory(), manifest.Options{Entry: []byte(`{"version": "9", "license": "MIT", "homepage": "https://acme.example", "tags": ["y", "z"]}`)})
	p.Files = nil
	p.Diagnostics = nil
	equal(t, "plugin", p, &manifest.Plugin{
		Name: "a", Version: "1.10", Description: "Short.", Author: "Acme", License: "MIT", Homepage: "https://acme.example",
		Tags: []string{"x", "y", "z"}, Format: "codex", ManifestPath: codexPath,
		Manifests:    []manifest.Manifest{{Path: codexPath, Format: "codex", Name: "a", Version: "1.10"}},
		UserConfig:   []manifest.Setting{{Key: "port", Type: "number", Title: "Port", Default: "80"}},
		Dependencies: []manifest.Dependency{{Name: "b"}, {Name: "c", Marketplace: "tools"}, {Name: "d", Version: "^2"}},
	})
}

func TestTheLaterServerOfANameWins(t *testing.T) {
	repo := files{".mcp.json": `{"a": {"command": "file"}, "b": {"command": "file"}, "c": {"command": "file"}}`, claudePath: `{"mcpServers": {"b": {"command": "manifest"}, "c": {"command": "manifest"}}}`}
	p := manifest.Load(repo.inMemory(), manifest.Options{Entry: []byte(`{"mcpServers": {"c": {"command": "entry"}}}`)})
	equal(t, "commands", join(p.Servers, manifest.Server.Target), "file, manifest, entry")
}

func TestPartsSayWhatTheyRun(t *testing.T) {
	repo := files{
		"hooks/hooks.json": hooksFile, "hooks.json": `{"version": 1, "note": "and/or", "hooks": {"sessionStart": [{"type": "command", "bash": "./start.sh"}]}}`,
		claudePath:      `{"hooks": {"PreToolUse": "./scripts/check.sh"}, "lspServers": {"c": {"command": "clangd", "args": ["--log", "a b"]}}}`,
		"commands/a.md": "", "commands/git/b.md": "", "commands/c.txt": "", "commands-old/d.md": "",
	}
	equal(t, "parts", manifest.Load(repo.inMemory(), manifest.Options{}).Parts, []manifest.Part{
		{Kind: "commands", Path: "commands", Files: []string{"commands/a.md", "commands/git/b.md"}},
		{Kind: "hooks", Path: "hooks/hooks.json", Runs: []string{"sh ${CLAUDE_PLUGIN_ROOT}/stop.sh"}},
		{Kind: "hooks", Path: "hooks.json", Runs: []string{"./start.sh"}},
		{
			Kind: "hooks", Path: claudePath, Runs: []string{`"${CLAUDE_PLUGIN_ROOT}"/scripts/check.sh`},
			Inline: json.RawMessage(`{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"\"${CLAUDE_PLUGIN_ROOT}\"/scripts/check.sh"}]}]}}`),
		},
		{Kind: "lsp", Path: claudePath, Runs: []string{`clangd --log "a b"`}, Names: []string{"c"}, Programs: []string{"clangd"}, Inline: json.RawMessage(`{"c":{"command":"clangd","args":["--log","a b"]}}`)},
	})
}

func TestAgentsGetOnlyTheHooksThatTheReviewShowed(t *testing.T) {
	repo := files{"hooks/hooks.json": `{"Stop": [{"hooks": [{"command": "shown"}]}], "SessionStart": "./text.sh"}`}.inMemory()
	part := manifest.Load(repo, manifest.Options{}).Parts[0]
	config, err := part.Config(repo)
	must(t, err)
	equal(t, "runs", part.Runs, []string{"shown"})
	equal(t, "config", string(config), `{"hooks":{"SessionStart":"./text.sh","Stop":[{"hooks":[{"command":"shown"}]}]}}`)
}

func TestRepairKeepsTheDescriptionAsItsAuthorMeantIt(t *testing.T) {
	for written, want := range map[string]string{
		"Use when: asked":                 "Use when: asked",
		"Use when: asked,\n  or: told":    "Use when: asked, or: told",
		`"Quoted" at first`:               `"Quoted" at first`,
		`"Says "hi" twice"`:               `Says "hi" twice`,
		"[beta]":                          "[beta]",
		"\n  Use when: asked":             "Use when: asked",
		">\n\tFolded with\n\ttabs":        "Folded with tabs",
		"@mentions and `code`":            "@mentions and `code`",
		"|\n  Sound\n  lines\nhint: [a]]": "Sound\nlines",
	} {
		text := "---\nname: a\ndescription: " + written + "\nlicense: MIT\n---\nBody.\n"
		got, err := manifest.ReadSkill(files{"a/SKILL.md": text}.inMemory(), "a")
		must(t, err)
		equal(t, written, got.Description, want)

		fields, body, err := manifest.FrontMatter([]byte(text))
		must(t, err)
		clean, err := yaml.Marshal(fields)
		must(t, err)
		var again struct{ Description, License string }
		must(t, yaml.Unmarshal(clean, &again))
		equal(t, "rewritten", []string{strings.TrimSpace(again.Description), again.License, string(body)}, []string{want, "MIT", "Body.\n"})
	}
}

func TestSkillCost(t *testing.T) {
	text := "---\nname: ab\ndescription: " + strings.Repeat("x", 396) + "\n---\n" + strings.Repeat("y", 8000)
	got, err := manifest.ReadSkill(files{"ab/SKILL.md": text}.inMemory(), "ab")
	must(t, err)
	equal(t, "tokens", []int{got.Tokens, got.BodyTokens}, []int{100, 2000})
}
