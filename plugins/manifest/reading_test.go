package manifest_test

import (
	"encoding/json"
	"strconv"
	"testing"
	"time"

	"github.com/plugrack/plugrack/plugins/manifest"
)

const githubPath = ".github/plugin/plugin.json"

// cached loads a package, and passes it through JSON as the store's cache does.
func cached(t *testing.T, f files) *manifest.Plugin {
	t.Helper()
	data, err := json.Marshal(manifest.Load(f.inMemory(), manifest.Options{}))
	must(t, err)
	var p manifest.Plugin
	must(t, json.Unmarshal(data, &p))
	return &p
}

func program(name, command string) string { return `{"` + name + `": {"command": "` + command + `"}}` }

func TestEachAgentGetsWhatItWouldNatively(t *testing.T) {
	shared := files{claudePath: "{}", "skills/a/SKILL.md": skill("a"), "hooks/hooks.json": hooksFile, ".mcp.json": program("db", "usual")}
	const usual = "a | usual | hooks=hooks/hooks.json"
	for name, c := range map[string]struct {
		files                  files
		claude, codex, copilot string
	}{
		"one manifest serves all": {shared, usual, usual, usual},
		"own manifests": {
			shared.with(files{
				codexPath: `{"skills": "./cx", "hooks": "./cx.json", "mcpServers": ` + program("db", "codex") + `}`, "cx/b/SKILL.md": skill("b"), "cx.json": hooksFile,
				githubPath: `{"hooks": "cp.json", "mcpServers": ` + program("db", "hidden") + `}`, "cp.json": hooksFile,
			}),
			usual, "b | codex | hooks=cx.json", "a | usual | hooks=cp.json",
		},
		"empty hooks are none":                  {shared.with(files{codexPath: `{"hooks": {}}`}), usual, "a | usual | ", usual},
		"a broken manifest costs only it":       {shared.with(files{codexPath: "{"}), usual, usual, usual},
		"paths that lead nowhere cost no skill": {shared.with(files{codexPath: `{"skills": "../skills"}`}), usual, usual, usual},
		"files that only Copilot reads": {
			shared.with(files{".github/mcp.json": program("more", "copilot"), "hooks.json": hooksFile}),
			usual, usual, "a | usual | hooks=hooks/hooks.json, hooks=hooks.json",
		},
		"Copilot's second file of servers beats its manifest": {
			files{claudePath: "{}", githubPath: `{"mcpServers": ` + program("db", "hidden") + `}`, ".github/mcp.json": program("more", "copilot")},
			" |  | ", " |  | ", " | copilot | ",
		},
		"subagents reach an agent whose manifest has no field for them": {
			files{claudePath: `{"agents": ["./team/x.md"]}`, codexPath: "{}", "team/x.md": ""},
			" |  | agents=team/x.md", " |  | agents=team/x.md", " |  | agents=team/x.md",
		},
		"Codex searches its skill folder to any depth": {
			files{claudePath: `{"skills": ["./skills/team/a", "./own/b"]}`, codexPath: "{}", "skills/team/a/SKILL.md": skill("a"), "own/b/SKILL.md": skill("b")},
			"a, b |  | ", "a |  | ", "a, b |  | ",
		},
		"Claude ignores an Agent Plugins root": {
			shared.with(files{claudePath: `{"skills": "./more"}`, "more/c/SKILL.md": skill("c"), "plugin.json": portable(), "mcp.json": portableMCP(`"db": ` + stdioServer), "skills/b/SKILL.md": skill("other"), "com.github.copilot/hooks.json": hooksFile}),
			"a, b, c | usual | hooks=hooks/hooks.json", "a | acme | hooks=hooks/hooks.json", "a | acme | hooks=com.github.copilot/hooks.json",
		},
		"and gets its servers for want of others": {
			files{claudePath: "{}", "plugin.json": portable(), "mcp.json": portableMCP(`"db": ` + stdioServer)},
			" | acme | ", " | acme | ", " | acme | ",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := cached(t, c.files)
			for format, want := range map[manifest.Format]string{"claude": c.claude, "codex": c.codex, "copilot": c.copilot} {
				q := p.For(format)
				o := outcomeOf(q)
				equal(t, string(format), o.Skills+" | "+join(q.Servers, manifest.Server.Target)+" | "+o.Parts, want)
			}
			if c.claude == c.codex && c.codex == c.copilot && len(p.Readings) > 0 {
				t.Errorf("equal readings are stored: %v", p.Readings)
			}
		})
	}
}

func TestAnAgentSeesItsOwnManifestsVersion(t *testing.T) {
	p := cached(t, files{claudePath: `{"version": "1"}`, codexPath: `{"version": "2"}`, "SKILL.md": skill("a")})
	equal(t, "Codex", []string{p.For("codex").Version, p.For("codex").ManifestPath, p.OwnManifest("codex")}, []string{"2", codexPath, codexPath})
	equal(t, "Copilot", []string{p.For("copilot").Version, p.For("copilot").ManifestPath, p.OwnManifest("copilot")}, []string{"1", claudePath, ""})
}

func TestEveryDeclarationOfServersIsListed(t *testing.T) {
	p := manifest.Load(files{
		claudePath: `{"mcpServers": ["./more.json", "./pack.mcpb"]}`, codexPath: `{"mcpServers": {}}`, "more.json": "{", "pack.mcpb": "PK\x03\x04\x00",
		".mcp.json": "{}", ".github/mcp.json": "{}", "mcp.json": "{}",
		"agents/a.md": "---\nmcp-servers:\n  db:\n    command: x\n---\n", "agents/b.md": "---\nname: b\n---\nmcp-servers: is only mentioned\n",
	}.inMemory(), manifest.Options{Entry: []byte(`{"mcpServers": ` + program("e", "x") + `}`)})
	equal(t, "sites", join(p.ServerSites, func(s manifest.ServerSite) string { return string(s.Kind) + ":" + s.Path }),
		"file:.mcp.json, file:.github/mcp.json, file:mcp.json, manifest:"+claudePath+", file:more.json, bundle:pack.mcpb, manifest:"+codexPath+", entry:, agent:agents/a.md")
	equal(t, "gaps", p.Gaps, []manifest.Gap{{Kind: manifest.GapBundle, Name: "pack.mcpb"}})
	equal(t, "diagnostics", outcomeOf(p).Diagnostics,
		"other-manifest "+codexPath+", invalid-mcp more.json:1, unsupported-bundle "+claudePath+":1, unlisted-server agents/a.md:2")
}

func TestClaudesOtherPartsAreNamed(t *testing.T) {
	others := files{
		"workflows/audit.js": "", "workflows/notes.md": "", "themes/dusk.json": "{}", "bin/tool": "#!/bin/sh\n", "bin/README": "",
		"settings.json": `{"agent": "boss", "subagentStatusLine": {"type": "command", "command": "./line"}}`,
	}
	equal(t, "in a plain repository", cached(t, others).Parts, nil)
	p := cached(t, others.with(files{
		claudePath:   `{"defaultEnabled": false, "channels": [{"server": "chat"}], "experimental": {"monitors": "./watch.json"}}`,
		"watch.json": `[{"name": "log", "command": "tail -f log"}]`, ".app.json": `{"apps": {"drive": {"id": "1"}}}`,
	}))
	equal(t, "starts off", p.StartsOff, true)
	equal(t, "gaps", p.Gaps, []manifest.Gap{{Kind: manifest.GapApp, Name: "drive"}})
	equal(t, "parts", p.Parts, []manifest.Part{
		{Kind: "apps", Path: ".app.json", Names: []string{"drive"}},
		{Kind: "monitors", Path: "watch.json", Names: []string{"log"}, Runs: []string{"tail -f log"}},
		{Kind: "channels", Path: claudePath, Names: []string{"chat"}, Inline: json.RawMessage(`{"server":"chat"}`)},
		{Kind: "workflows", Path: "workflows", Files: []string{"workflows/audit.js"}},
		{Kind: "themes", Path: "themes", Files: []string{"themes/dusk.json"}},
		{Kind: "settings", Path: "settings.json", Names: []string{"agent: boss", "subagentStatusLine"}, Runs: []string{"./line"}},
		{Kind: "bin", Path: "bin", Files: []string{"bin/tool"}},
	})
}

func TestServerSwitches(t *testing.T) {
	servers := cached(t, files{".mcp.json": `{
		"a": {"command": "x", "enabled": false, "startup_timeout_sec": 1.5, "tool_timeout_sec": 1e99, "disabled_tools": ["drop"], "tools": {"drop": {}}},
		"b": {"command": "x", "timeout": 2000, "tools": ["read"]},
		"c": {"command": "x", "enabled_tools": []},
		"d": {"command": "x", "tools": ["*"], "timeout": -1}}`}).Servers
	allowed := func(s manifest.Server) []bool { return []bool{s.AllowsTool("read"), s.AllowsTool("drop")} }
	for i, want := range [][]bool{{true, false}, {true, false}, {false, false}, {true, true}} {
		equal(t, servers[i].Name, allowed(servers[i]), want)
	}
	equal(t, "off", []bool{servers[0].Off, servers[1].Off}, []bool{true, false})
	equal(t, "limits", []time.Duration{servers[0].StartupTimeout, servers[0].ToolTimeout, servers[1].ToolTimeout, servers[3].ToolTimeout},
		[]time.Duration{1500 * time.Millisecond, 7 * 24 * time.Hour, 2 * time.Second, 0})
	equal(t, "other fields", servers[1].Other, map[string]json.RawMessage{"timeout": []byte("2000"), "tools": []byte(`["read"]`)})
}

func TestCopilotsServersStartInThePlugin(t *testing.T) {
	dirOf := func(s manifest.Server) string {
		launch, err := s.Expand(manifest.Values{Root: "/root", Project: "/project"})
		must(t, err)
		return launch.Dir
	}
	p := cached(t, files{claudePath: "{}", ".mcp.json": program("a", "x")})
	equal(t, "Claude's plugin", []string{dirOf(p.For("copilot").Servers[0]), dirOf(p.For("claude").Servers[0])}, []string{"/root", "/project"})
	p = cached(t, files{"plugin.json": `{"mcpServers": ` + program("a", "x") + `}`})
	equal(t, "Copilot's plugin in Claude", dirOf(p.For("claude").Servers[0]), "/root")
}

func TestSharedKey(t *testing.T) {
	key := func(name, definition string) string {
		return cached(t, files{".mcp.json": `{"` + name + `": ` + definition + `}`}).Servers[0].SharedKey()
	}
	seen := map[string]bool{"": true}
	for _, definition := range []string{
		`{"url": "https://acme.example"}`, `{"url": "https://acme.example", "headers": {"Key": "${KEY}"}}`, `{"url": "https://acme.example", "tools": []}`,
		`{"command": "npx", "args": ["db"]}`, `{"command": "npx", "args": ["db"], "env": {"A": "b"}}`, `{"command": "/bin/db"}`,
	} {
		got := key("a", definition)
		if seen[got] || got != key("b", definition) {
			t.Errorf("%s has the key %q", definition, got)
		}
		seen[got] = true
	}
	for _, definition := range []string{
		`{"command": "./db"}`, `{"command": "db", "cwd": "."}`, `{"command": "db", "args": ["${X:-${CLAUDE_PLUGIN_ROOT}}"]}`,
		`{"command": "db", "env": {"D": "${PLUGIN_DATA}"}}`, `{"url": "https://${user_config.host}"}`, `{"url": ""}`,
	} {
		equal(t, definition, key("a", definition), "")
	}
	inCopilot := cached(t, files{".mcp.json": `{"a": {"command": "npx", "args": ["db"]}, "b": {"command": "node", "args": ["db.js"]}}`}).For("copilot").Servers
	equal(t, "in Copilot", []string{inCopilot[0].SharedKey(), inCopilot[1].SharedKey()}, []string{key("a", `{"command": "npx", "args": ["db"]}`), ""})
}

func TestAServerThatIsOffForOneAgentIsDroppedThereAlone(t *testing.T) {
	off := `{"mcpServers": {"db": {"command": "x", "enabled": false}, "extra": {"command": "x", "enabled": false}}}`
	p := cached(t, files{claudePath: "{}", codexPath: off, ".mcp.json": program("db", "x")})
	equal(t, "off", p.OffServers(), []string{"extra"})
	equal(t, "servers", []string{outcomeOf(p.For("claude")).Servers, outcomeOf(p.For("codex")).Servers}, []string{"db", "extra"})
}

func TestGrants(t *testing.T) {
	for text, want := range map[string]manifest.Grant{
		"---\nallowed-tools: Bash(git add:*, x) Read,Edit\n---\n":                 {Tools: []string{"Bash(git add:*, x)", "Read", "Edit"}},
		"\ufeff---\r\nallowed-tools:\r\n  - Bash(a\r\n---\r\n":                    {Tools: []string{"Bash(a"}},
		"---\nx: &run date\nhooks: {Stop: [{hooks: [{command: *run}]}]}\n---\n":   {Runs: []string{"date"}},
		"Call `vec!` or `a`.\n- Now: !`date`\n```!\nls\npwd\n```\n!`never closed": {Runs: []string{"date", "ls\npwd"}},
	} {
		want.Path = "commands/a.md"
		equal(t, text, cached(t, files{want.Path: text}).Grants, []manifest.Grant{want})
	}
}

// BenchmarkLoadManifests shows what further manifests add to a plugin of 50 skills.
func BenchmarkLoadManifests(b *testing.B) {
	one := files{claudePath: "{}", "hooks/hooks.json": hooksFile, ".mcp.json": program("db", "x")}
	for i := range 50 {
		name := "skill-" + strconv.Itoa(i)
		one["skills/"+name+"/SKILL.md"] = skill(name)
	}
	for name, f := range map[string]files{"one manifest": one, "three": one.with(files{codexPath: "{}", githubPath: "{}"})} {
		repo := f.onDisk(b)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				manifest.Load(repo, manifest.Options{})
			}
		})
	}
}
