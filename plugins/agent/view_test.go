package agent

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/plugrack/plugrack/plugins/internal/gateway"
	"github.com/plugrack/plugrack/plugins/manifest"
)

func TestViewHoldsWhatTheAgentCanUseAndNothingElse(t *testing.T) {
	r := newRig(t)
	r.write(r.home, map[string]string{".agents/skills/mine/SKILL.md": skillText("mine")})
	p := r.install("kit", map[string]string{
		".claude-plugin/plugin.json": `{"name": "kit", "version": "1.2.0", "skills": "./more"}`,
		".codex-plugin/plugin.json":  `{"name": "kit"}`,
		".mcp.json":                  `{"on": {"command": "a"}, "off": {"command": "b"}}`,
		".lsp.json":                  `{"go": {"command": "${CLAUDE_PLUGIN_ROOT}/ls", "extensionToLanguage": {".go": "go"}}}`,
		"settings.json":              `{"agent": "helper"}`,
		"skills/off/SKILL.md":        skillText("off"),
		"skills/off/notes.txt":       "",
		"skills/mine/SKILL.md":       skillText("mine"),
		"more/on/SKILL.md":           skillText("on"),
		"more/on/run.sh":             "#!/bin/sh",
		"drafts/x/y/SKILL.md":        skillText("y"),
		"shared/guide.md":            "",
		"commands/git/ship.md":       "---\ndescription: Ships\n---\nShip $ARGUMENTS",
		"agents/helper.md":           skillText("helper"),
		"output-styles/terse.md":     "Be terse.",
	})
	p.OffSkills, p.OffServers = []string{"off"}, []string{"off"}
	r.connect(All()...)

	common := []string{manifestFile, serversFile, "more/on/SKILL.md", "more/on/run.sh", "shared/guide.md"}
	for name, own := range map[Name][]string{
		Claude:  {lspFile, "agents/helper.md", "commands/git/ship.md", "output-styles/terse.md", "skills/mine/SKILL.md"},
		Codex:   {"skills/git-ship/SKILL.md"},
		Copilot: {lspFile, "agents/helper.md", "commands/git-ship.md"},
	} {
		r.equal(string(name), slices.Sorted(slices.Values(slices.Concat(common, own))), r.viewFiles(name, "kit"))
		r.equal("servers", []string{"on"}, slices.Collect(maps.Keys(r.servers(name, "kit"))))
		r.contains(r.read(r.view(name, "kit"), manifestFile), `"version": "1.2.0+`, `"./more/on"`)

		inView, _ := os.Stat(filepath.Join(r.view(name, "kit"), "more/on/run.sh"))
		inPackage, _ := os.Stat(filepath.Join(p.Files, "more/on/run.sh"))
		r.equal("shares the package's file", true, os.SameFile(inView, inPackage))
	}
	r.contains(r.read(r.view(Codex, "kit"), "skills/git-ship/SKILL.md"), "name: git-ship", "description: Ships", "Ship $ARGUMENTS")
	r.contains(r.read(r.view(Claude, "kit"), lspFile), "extensionToLanguage", p.Root+"/ls")
	r.contains(r.read(r.view(Copilot, "kit"), lspFile), "lspServers", "fileExtensions")
}

func TestPluginReachesOnlyAgentsThatWantItAndCanUseIt(t *testing.T) {
	r := newRig(t)
	r.install("limited", withSkill("find")).Agents = []Name{Codex}
	r.install("helpers", map[string]string{"agents/helper.md": skillText("helper")})
	r.connect(Claude, Codex)
	r.equal("claude", []string{"plugin install helpers@plugrack"}, r.calls(Claude)[1:])
	r.equal("codex", []string{"plugin add limited@plugrack"}, r.calls(Codex)[1:])
}

func TestSkillAtThePluginRootGetsAFolder(t *testing.T) {
	r := newRig(t)
	r.install("solo", map[string]string{"SKILL.md": skillText("solo"), "ref/a.md": "${PLUGIN_DATA}", ".hidden": ""})
	r.connect(Codex)
	r.equal("files", []string{manifestFile, "skills/solo/.hidden", "skills/solo/SKILL.md", "skills/solo/ref/a.md"}, r.viewFiles(Codex, "solo"))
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
			pieces := strings.SplitN(r.read(r.view(Copilot, "kit"), "skills/tidy/SKILL.md"), "---\n", 3)
			var front struct{ Name, Description string }
			r.must(yaml.Unmarshal([]byte(pieces[1]), &front))
			r.equal("skill", []string{"", "tidy", "Use when: asked", "Run " + p.Root + "/x, keep " + p.Data + "/y, not ${HOME}.\n"},
				[]string{pieces[0], front.Name, front.Description, pieces[2]})
			r.equal("the package's own", text, r.read(p.Files, "skills/tidy/SKILL.md"))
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
	r.equal("claude's", "---\nname: plan\ndescription: Plans\ntools: Glob, Grep, Read\n---\nPlan.", r.read(r.view(Claude, "kit"), "agents/plan.md"))
	r.contains(r.read(r.view(Claude, "kit"), "agents/odd.md"), "tools: Read\n")
	r.contains(r.read(r.view(Copilot, "kit"), "agents/plan.agent.md"), "model: GPT-4.1", "tools: [search, acme/query]\n---")
	r.contains(r.notes(Copilot, "kit"), "bypass the gateway")
}

func TestHooksOfEveryFormatRunWithTheRealFolders(t *testing.T) {
	const script = "#!/bin/sh\necho \"$CLAUDE_PLUGIN_DATA|$1\""
	group := func(command string) string {
		return `{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": ` + strconv.Quote(command) + `}]}]}}`
	}
	const copilots = `{"version": 1, "hooks": {"sessionStart": [{"type": "command", "bash": "sh bin/go.sh \"$PLUGIN_DATA\""}], "errorOccurred": [{"bash": "x"}]}}`
	for name, files := range map[string]map[string]string{
		"bare":     {hooksFile: group("${CLAUDE_PLUGIN_ROOT}/bin/go.sh ${CLAUDE_PLUGIN_DATA}")},
		"quoted":   {hooksFile: "\ufeff" + group(`"${CLAUDE_PLUGIN_ROOT}/bin/go.sh" '${PLUGIN_DATA}'`)},
		"relative": {"hooks.json": group(`./bin/go.sh "$(echo "${PLUGIN_DATA}")"`)},
		"inline":   {".claude-plugin/plugin.json": `{"name": "kit", "hooks": {"SessionStart": "bin/go.sh ${PLUGIN_DATA}"}}`},
		"args":     {hooksFile: `{"hooks": {"SessionStart": [{"hooks": [{"command": "${PLUGIN_ROOT}/bin/go.sh", "args": ["${PLUGIN_DATA}", "; false"]}]}]}}`},
		"copilot":  {"hooks.json": copilots},
		"both":     {"hooks.json": copilots, hooksFile: group("${PLUGIN_ROOT}/bin/go.sh ${PLUGIN_DATA}")},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			files["bin/go.sh"] = script
			p := r.install("kit", files)
			r.connect(All()...)
			for _, agent := range All() {
				var file struct {
					Hooks map[string][]struct {
						Bash  string
						Hooks []struct{ Command string }
					}
				}
				r.must(json.Unmarshal([]byte(r.read(r.view(agent, "kit"), hooksFile)), &file))
				entries := slices.Concat(file.Hooks["SessionStart"], file.Hooks["sessionStart"])
				if len(entries) != 1 || entries[0].Bash != "" && agent != Copilot {
					t.Fatalf("%s has %+v", agent, file)
				}
				command := entries[0].Bash
				if command == "" {
					command = entries[0].Hooks[0].Command
				}
				out, _ := exec.Command("sh", "-c", command).CombinedOutput()
				r.equal(command, p.Data+"|"+p.Data+"\n", string(out))
			}
			if name == "copilot" {
				r.contains(r.notes(Claude, "kit"), "errorOccurred hook is left out", "written for another agent")
			}
		})
	}
}

func TestInsertedTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOf(rapid.SampledFrom([]rune("a '\"$`\\;()*&\né{}"))).Draw(t, "value")
		form := rapid.SampledFrom([]string{`<@>`, `"<@>"`, `'<@>'`, `"<"'@'">"`, `"$(printf %s "<@>")"`, `"$(printf %s '<'@'>')"`}).Draw(t, "form")
		form = strings.NewReplacer("<", "[", ">", "]").Replace(form)
		b := builder{view: &view{plugin: Plugin{Root: value}}}
		command := b.expandAs("set -f; : \\' \"'\"; printf %s "+strings.ReplaceAll(form, "@", "${PLUGIN_ROOT}"), new(shellText).insert)
		if out, _ := exec.Command("sh", "-c", command).CombinedOutput(); string(out) != "["+value+"]" {
			t.Fatalf("%s printed %q", command, out)
		}
	})
}

func TestServersRunBehindTheGatewayUnderNamesOfTheirOwn(t *testing.T) {
	r := newRig(t)
	r.write(r.home, map[string]string{".codex/config.toml": "[mcp_servers.search]\ncommand = 'mine'\n"})
	r.install("a", withServer("db"))
	r.install("b", withServer("db"))
	r.install("c", withServer("search"))
	r.connect(All()...)
	for agent, want := range map[Name][]string{Claude: {"db", "db", "search"}, Codex: {"a-db", "b-db", "c-search"}, Copilot: {"a-db", "b-db", "search"}} {
		var got []string
		for _, p := range r.plugins {
			got = slices.AppendSeq(got, maps.Keys(r.servers(agent, p.Name)))
		}
		r.equal(string(agent), want, got)
	}
	r.equal("entry", serverEntry{
		Command: filepath.Join(r.store, "bin", "plugrack"),
		Args:    []string{"mcp", "run", "--max-tool-name", "53", "b", "db"},
		Env:     map[string]string{"PLUGRACK_HOME": r.store},
		EnvVars: append([]string{"ACME_KEY"}, networkVariables...),
	}, r.servers(Codex, "b")["b-db"])
	r.contains(r.notes(Codex, "b"), "server db is called b-db")
}

func TestEveryToolNameFitsAndNoTwoServersShareAName(t *testing.T) {
	hub, valid := Open(Options{}), regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	pluginName := rapid.StringMatching(`[ab]([._-]?[ab]){0,3}|a{25,62}[ab]`)
	serverName := rapid.StringMatching(`[ab ._é-]{1,4}|a{20,70}b?`)
	rapid.Check(t, func(t *rapid.T) {
		var plugins []Plugin
		for _, name := range rapid.SliceOfNDistinct(pluginName, 1, 6, rapid.ID).Draw(t, "plugins") {
			p := Plugin{Name: name, Package: &manifest.Plugin{}}
			for _, server := range rapid.SliceOfNDistinct(serverName, 1, 12, rapid.ID).Draw(t, "servers") {
				p.Package.Servers = append(p.Package.Servers, manifest.Server{Name: server, Transport: manifest.TransportStdio})
			}
			plugins = append(plugins, p)
		}
		agent, seen := rapid.SampledFrom(All()).Draw(t, "agent"), nameSet{}
		for _, v := range hub.plan(Home{Agent: agent}, config{}, plugins) {
			if seen.add(v.name + "@"); seen.count(v.name+"@") > 1 || len(v.servers) != len(v.plugin.Package.Servers) {
				t.Fatalf("%s has %v", v.name, v.servers)
			}
			for name, entry := range v.servers {
				room, _ := strconv.Atoi(entry.Args[slices.Index(entry.Args, "--max-tool-name")+1])
				prefix := agent.profile().toolPrefix(v.name, name)
				if seen.add(prefix); seen.count(prefix) > 1 || room < gateway.MinToolName || !valid.MatchString(prefix+strings.Repeat("t", room)) {
					t.Fatalf("prefix %q, with room for %d", prefix, room)
				}
			}
		}
	})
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
	entry := serverEntry{Type: "http", URL: "https://acme.example/mcp", OAuth: oauthEntry{ClientID: "acme"}}
	claudes, codexes := entry, entry
	claudes.Headers = map[string]string{"Authorization": "Bearer ${ACME_KEY}", "X-Team": "${TEAM:-all}", "X-Id": "1"}
	codexes.BearerTokenEnvVar, codexes.EnvHTTPHeaders, codexes.HTTPHeaders = "ACME_KEY", map[string]string{"X-Team": "TEAM"}, map[string]string{"X-Id": "1"}
	r.equal("claude's", claudes, r.servers(Claude, "kit")["api"])
	r.equal("codex's", codexes, r.servers(Codex, "kit")["api"])
	r.equal("codex's sse", r.launcherPath(), r.servers(Codex, "kit")["old"].Command)
	r.contains(fmt.Sprint(p.Share(Codex, OwnSkills{}).Notes), "api is direct: Codex's own login and approval apply", "old stays behind the gateway")

	for want, server := range map[string]manifest.Server{
		"only a remote":  {Transport: manifest.TransportStdio, Command: "x"},
		"HTTPS":          {Transport: manifest.TransportHTTP, URL: "http://acme.example"},
		"value for HOST": {Transport: manifest.TransportHTTP, URL: "https://${HOST}/mcp"},
		"value for key": {
			Transport: manifest.TransportHTTP, URL: "https://acme.example", Headers: map[string]string{"K": "${user_config.key}"},
			Settings: []manifest.Setting{{Key: "key", Required: true}},
		},
		"means as text": {Transport: manifest.TransportHTTP, URL: "https://acme.example", Portable: true, Headers: map[string]string{"K": "${HOME}"}},
	} {
		r.contains(errorText(CheckDirect(server)), want)
	}
}
