package agent

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pb33f/go-yaml"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

func TestViewOfANativePackageIsThePackage(t *testing.T) {
	r := newRig(t)
	files := map[string]string{
		".claude-plugin/plugin.json": `{"name":"kit", "version":"1.0.0", "next-years-field":1}`,
		"skills/a/SKILL.md":          "---\nname:   a\ndescription: 'A.'\n---\nRun ${CLAUDE_PLUGIN_ROOT}/bin/x.",
		"hooks/hooks.json":           `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"x"}]}]}}`,
		"agents/b.md":                skillText("b"),
		"next-years-part/x.json":     "{}",
		"settings.json":              "{}",
		"bin/x":                      "#!/bin/sh",
	}
	r.install("kit", files)
	r.connect(Claude)
	got := map[string]string{}
	for _, name := range r.viewFiles(Claude, "kit") {
		got[name] = r.file(Claude, "kit", name)
	}
	r.equal("files", files, got)
}

func TestNoDeclarationStartsAServerOutsideTheGateway(t *testing.T) {
	r := newRig(t)
	raw := func(name string) string {
		return `{"` + name + `": {"command": "unguarded", "args": ["${PLUGIN_ROOT}"], "timeout": 9000}}`
	}
	r.install("kit", map[string]string{
		".claude-plugin/plugin.json": `{"name": "kit", "mcpServers": [` + raw("inline") + `, "./x.mcpb"]}`,
		".codex-plugin/plugin.json":  `{"name": "kit", "mcpServers": ` + raw("codexes") + `}`,
		".mcp.json":                  raw("bare"),
		".github/mcp.json":           `{"mcpServers": ` + raw("github") + `}`,
		"agents/a.md":                "---\ndescription: A.\nmcpServers: " + raw("front") + "\n---\nWork.",
		"x.mcpb":                     "PK",
	})
	r.connect(marketplaceAgents...)
	for _, agent := range marketplaceAgents {
		dialect := agent.profile().Dialect
		for _, name := range slices.Concat(dialect.Manifests, dialect.ServerFiles, []string{".mcp.json", "agents/a.md"}) {
			if text, _ := os.ReadFile(filepath.Join(r.view(agent, "kit"), name)); strings.Contains(string(text), "unguarded") || strings.Contains(string(text), "mcpb") {
				t.Errorf("%s reads in %s: %s", agent, name, text)
			}
		}
	}
	r.equal("claude's", []string{"bare", "inline"}, slices.Sorted(maps.Keys(r.servers(Claude, "kit"))))
	entry := r.servers(Codex, "kit")["codexes"]
	r.equal("launch", []string{"mcp", "run", "--agent", "codex", "kit", "codexes"}, entry.Args)
	r.equal("root", r.view(Codex, "kit"), entry.Env["PLUGRACK_ROOT"])
	r.contains(r.file(Claude, "kit", ".mcp.json"), `"timeout": 9000`)
	r.contains(fmt.Sprint(r.plugins[0].Share(Claude, OwnSkills{}).Notes), "x.mcpb is left out")
}

func TestASkillThatIsOffLeavesTheManifestButNotItsFiles(t *testing.T) {
	r := newRig(t)
	p := r.install("kit", map[string]string{
		".claude-plugin/plugin.json": `{"name": "kit", "skills": ["./more/a", "./more/b"]}`,
		"more/a/SKILL.md":            skillText("a"),
		"more/b/SKILL.md":            skillText("b"),
		"more/b/deep/SKILL.md":       skillText("deep"),
		"more/b/lib.sh":              "",
		"more/draft/SKILL.md":        skillText("draft"),
	})
	p.OffSkills = []string{"b"}
	r.connect(Claude, Codex)
	r.equal("claude's", []string{".claude-plugin/plugin.json", "more/a/SKILL.md", "more/b/lib.sh", "more/draft/SKILL.md"}, r.viewFiles(Claude, "kit"))
	r.equal("names b", false, strings.Contains(r.file(Claude, "kit", ".claude-plugin/plugin.json"), "more/b"))
	// Codex gets the folder, so what the plugin does not list must go too.
	r.equal("codex's", []string{".claude-plugin/plugin.json", "more/a/SKILL.md", "more/b/lib.sh"}, r.viewFiles(Codex, "kit"))
}

func TestOnlyANewcomerIsRenamedAndThenForGood(t *testing.T) {
	r := newRig(t)
	r.install("zoo", withServer("db"))
	r.connect(marketplaceAgents...)
	files := withServer("db")
	files["hooks/hooks.json"] = `{"hooks": {"PreToolUse": [{"matcher": "mcp__plugin_app_db__drop|mcp__db__cut|Bash", "hooks": [{"type": "command", "command": "x"}]}]}}`
	files["agents/a.md"] = "---\ndescription: A.\nmodel: sonnet\ntools: Read, mcp__plugin_app_db__q, mcp__plugin_app_db\n---\nCall mcp__plugin_app_db__q."
	r.install("app", files)
	names := func() (names []string) {
		r.syncAll()
		for _, agent := range marketplaceAgents {
			names = slices.AppendSeq(names, maps.Keys(r.servers(agent, "app")))
		}
		return names
	}
	r.equal("the newcomer's", []string{"db", "app-db", "app-db"}, names())
	r.equal("the first's", []string{"db"}, slices.Collect(maps.Keys(r.servers(Codex, "zoo"))))
	r.contains(r.file(Codex, "app", "hooks/hooks.json"), "mcp__app_db__drop|mcp__app_db__cut|Bash")
	r.contains(r.file(Copilot, "app", "hooks/hooks.json"), "app-db-drop|")
	r.equal("copilot's agent", "---\ndescription: A.\ntools: [Read, app-db/q, app-db/*]\n---\nCall app-db-q.", r.file(Copilot, "app", "agents/a.md"))
	r.contains(r.read(r.home, ".codex/agents/app@plugrack.a.toml"), "app:a", "Call mcp__app_db__q.", "read-only")

	r.plugins = r.plugins[1:]
	r.equal("once the first has gone", []string{"db", "app-db", "app-db"}, names())
}

func TestOneServerOfSeveralPluginsHasOneEntry(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"a", "b"} {
		r.install(name, map[string]string{".mcp.json": `{"chat": {"url": "https://chat.example/mcp"}}`}).Shared = map[string]string{
			"chat": manifest.Server{Transport: manifest.TransportHTTP, URL: "https://chat.example/mcp"}.SharedKey(),
		}
	}
	r.connect(marketplaceAgents...)
	for _, agent := range marketplaceAgents {
		r.equal("entries", r.servers(agent, "a"), r.servers(agent, "b"))
		r.contains(fmt.Sprint(r.servers(agent, "a")["chat"].Args), "--shared")
	}
}

func TestAHandlerThatAnAgentLacksIsLeftOutAndNamedOnce(t *testing.T) {
	r := newRig(t)
	r.connect(Copilot)
	files := map[string]string{"hooks/hooks.json": `{"hooks": {"Stop": [{"hooks": [{"type": "prompt", "prompt": "Done?"}, {"type": "command", "command": "check"}]}]}}`}
	r.install("kit", files)
	r.contains(fmt.Sprint(r.syncAll()[Copilot].Notices), "Stop hook of type prompt is left out")
	hooks := r.file(Copilot, "kit", "hooks/hooks.json")
	r.equal("kept, dropped", []bool{true, false}, []bool{strings.Contains(hooks, "-- check"), strings.Contains(hooks, "Done?")})
	r.install("kit", files)
	r.equal("notices of the update", 0, len(r.syncAll()[Copilot].Notices))
}

func TestNPMPackagesAreInTheView(t *testing.T) {
	r := newRig(t)
	p := r.install("kit", withSkill("a"))
	p.Modules = t.TempDir()
	r.write(p.Modules, map[string]string{"dep/cli.js": "code"})
	r.must(os.Mkdir(filepath.Join(p.Modules, ".bin"), 0o755))
	r.must(os.Symlink("../dep/cli.js", filepath.Join(p.Modules, ".bin/dep")))
	r.connect(Copilot)
	r.must(os.RemoveAll(p.Modules))
	r.equal("program", "code", r.file(Copilot, "kit", "node_modules/.bin/dep"))
}

func TestSkillsAsPeopleSaveThemComeOutClean(t *testing.T) {
	const body = "Run ${CLAUDE_PLUGIN_ROOT}/x, keep ${PLUGIN_DATA}/y, not ${HOME}.\n"
	for name, text := range map[string]string{
		"bom and crlf": "\ufeff" + strings.ReplaceAll("---\nname: tidy\ndescription: \"Use when: asked\"\n---\n"+body, "\n", "\r\n"),
		"colon":        "---\nname: tidy\ndescription: Use when: asked\nargument-hint: [a] [b]\n---\n" + body,
		"other name":   "---\nname: a/b\ndescription: 'Use when: asked'\n---\n" + body,
		"alias":        "---\nx: &d 'Use when: asked'\ndescription: *d\ny: [*d]\n---\n" + body,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			p := r.install("kit", map[string]string{"skills/tidy/SKILL.md": text})
			r.connect(Copilot)
			pieces := strings.SplitN(r.file(Copilot, "kit", "skills/tidy/SKILL.md"), "---\n", 3)
			var front struct{ Name, Description string }
			r.must(yaml.Unmarshal([]byte(pieces[1]), &front))
			r.equal("skill", []string{"", "tidy", "Use when: asked", "Run " + r.view(Copilot, "kit") + "/x, keep " + p.Data + "/y, not ${HOME}.\n"},
				[]string{pieces[0], front.Name, front.Description, pieces[2]})
		})
	}
}

func TestCopilotAgentKeepsItsLimitsInClaude(t *testing.T) {
	r := newRig(t)
	r.install("kit", map[string]string{
		"agents/plan.agent.md": "---\nname: The Planner\ndescription: Plans\nmodel: GPT-4.1\ntools: [search, acme/query]\nmcp-servers: {x: {command: y}}\n---\nPlan.",
		"agents/odd.agent.md":  "---\ndescription: Odd\ntools: [acme/query]\n---\n",
	})
	r.connect(Claude, Copilot)
	r.equal("claude's", "---\nname: plan\ndescription: Plans\ntools: Glob, Grep, Read\n---\nPlan.", r.read(r.view(Claude, "kit"), "agents/plan.agent.md"))
	r.contains(r.read(r.view(Claude, "kit"), "agents/odd.agent.md"), "tools: Read\n")
	r.contains(r.read(r.view(Copilot, "kit"), "agents/plan.agent.md"), "model: GPT-4.1", "tools: [search, acme/query]\n---")
	r.contains(r.notes(Copilot, "kit"), "bypass the gateway")
}

func TestDirectServerHoldsNoSecret(t *testing.T) {
	r := newRig(t)
	t.Setenv("ACME_KEY", "hunter2")
	p := r.install("kit", map[string]string{".mcp.json": `{
		"api": {"url": "https://acme.example/mcp", "headers": {"Authorization": "Bearer ${ACME_KEY}", "X-Team": "${TEAM:-all}", "X-Id": "1"},
			"oauth": {"clientId": "acme", "clientSecret": "${ACME_KEY}"}},
		"old": {"type": "sse", "url": "https://acme.example/sse"}}`})
	p.Direct = []string{"api", "old"}
	r.connect(Claude, Codex)
	entry := view.ServerEntry{Type: "http", URL: "https://acme.example/mcp"}
	entry.OAuth.ClientID = "acme"
	claudes := entry
	codexes := entry
	claudes.Headers = map[string]string{"Authorization": "Bearer ${ACME_KEY}", "X-Team": "${TEAM:-all}", "X-Id": "1"}
	codexes.BearerTokenEnvVar = "ACME_KEY"
	codexes.EnvHTTPHeaders = map[string]string{"X-Team": "TEAM"}
	codexes.HTTPHeaders = map[string]string{"X-Id": "1"}
	r.equal("claude's", claudes, r.servers(Claude, "kit")["api"])
	r.equal("codex's", codexes, r.servers(Codex, "kit")["api"])
	r.equal("codex's sse", r.options.Launcher.Path(), r.servers(Codex, "kit")["old"].Command)
	r.contains(fmt.Sprint(p.Share(Codex, OwnSkills{}).Notes), "api is direct: Codex's own login and approval apply", "old stays behind the gateway")

	for want, server := range map[string]manifest.Server{
		"from your shell": {Transport: manifest.TransportHTTP, URL: "https://acme.example", Headers: map[string]string{"K": "${ANTHROPIC_API_KEY}"}},
		"only a remote":   {Transport: manifest.TransportStdio, Command: "x"},
		"HTTPS":           {Transport: manifest.TransportHTTP, URL: "http://acme.example"},
		"value for HOST":  {Transport: manifest.TransportHTTP, URL: "https://${HOST}/mcp"},
		"value for key": {
			Transport: manifest.TransportHTTP, URL: "https://acme.example", Headers: map[string]string{"K": "${user_config.key}"},
			Settings: []manifest.Setting{{Key: "key", Required: true}},
		},
		"means as text": {Transport: manifest.TransportHTTP, URL: "https://acme.example", Portable: true, Headers: map[string]string{"K": "${HOME}"}},
	} {
		r.contains(fault.Explain(checkDirect(server)), want)
	}
}
