package manifest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// sound has a skill and a server, both called "good". Each case spoils one
// thing, and so shows that nothing wider than that thing is lost.
var sound = files{
	"plugin.json":          portable(),
	"skills/good/SKILL.md": skill("good"),
	"mcp.json":             portableMCP(`"good": ` + stdioServer),
}

func loads(skills, servers, diagnostics string) outcome {
	return outcome{Format: manifest.FormatAgentPlugins, Skills: skills, Servers: servers, Diagnostics: diagnostics}
}

func refused(o outcome) outcome {
	o.Refused = true
	return o
}

func accepts(name string, changes files, diagnostics string) loadCase {
	return loadCase{name: name, files: sound.with(changes), want: loads("good", "good", diagnostics)}
}

func rejects(name, content, diagnostics, says string) loadCase {
	return loadCase{name: name, files: sound.with(files{"plugin.json": content}), want: outcome{Refused: true, Diagnostics: diagnostics}, says: says}
}

func rejectsField(name, field, says string) loadCase {
	return rejects(name, portable(field), "invalid-manifest plugin.json:2", says)
}

func rejectsName(name, value, says string) loadCase {
	return rejects(name, "{"+pluginSchema+",\n\"name\": "+value+"}", "invalid-manifest plugin.json:2", says)
}

func acceptsName(value string) loadCase {
	return accepts("5.5/valid name "+value, files{"plugin.json": "{" + pluginSchema + `, "name": "` + value + `"}`}, "")
}

func disablesMCP(name, content, line, says string) loadCase {
	return loadCase{name: name, files: sound.with(files{"mcp.json": content}), want: loads("good", "", "invalid-mcp mcp.json"+line), says: says}
}

func withServer(definition string) files {
	return sound.with(files{"mcp.json": portableMCP(`"good": `+stdioServer, `"other": `+definition)})
}

func skipsServer(name, definition, says string) loadCase {
	return loadCase{name: name, files: withServer(definition), want: loads("good", "good", "invalid-server mcp.json:3"), says: says}
}

func escapingServer(name, fields string) loadCase {
	return loadCase{name: name, files: withServer(stdio(fields)), want: loads("good", "good", "escaping-path mcp.json:3"), says: `server "other" is skipped`}
}

func keepsServer(name, definition string) loadCase {
	return loadCase{name: name, files: withServer(definition), want: loads("good", "good, other", "")}
}

func stdio(fields string) string { return `{"type": "stdio", ` + fields + `}` }

func remote(url, fields string) string {
	return `{"type": "streamable-http", "url": "` + url + `"` + fields + `}`
}

func withSkill(folder, frontMatter string) files {
	return sound.with(files{"skills/" + folder + "/SKILL.md": "---\n" + frontMatter + "\n---\n"})
}

func skipsSkill(name, folder, frontMatter, line, says string) loadCase {
	return loadCase{name: name, files: withSkill(folder, frontMatter), want: loads("good", "good", "invalid-skill skills/"+folder+"/SKILL.md:"+line), says: says}
}

func skipsSkillName(name, value string) loadCase {
	return skipsSkill(name, value, "name: "+value+"\ndescription: d", "2", "is not valid")
}

// skipsSkillField is a fault that costs the skill only under Strict.
func skipsSkillField(name, field, line, says string) loadCase {
	return skipsSkill(name, "other", "name: other\ndescription: d\n"+field, line, says).onlyIfStrict()
}

func (c loadCase) onlyIfStrict() loadCase {
	c.lenient = loads("good, other", "good", strings.Replace(c.want.Diagnostics, "invalid-skill", "lenient-skill", 1))
	return c
}

func keepsSkill(name, fields string) loadCase {
	return loadCase{name: name, files: withSkill("other", "name: other\n"+fields), want: loads("good, other", "good", "")}
}

// The cases are named by the sections of Agent Plugins 1.0.0, and of Agent Skills after "skills".
// Those that need a running server are in the table running.
var conformance = []loadCase{
	{
		name: "4.1/links within the root are followed",
		files: files{
			"plugin.json": "-> meta/manifest", "meta/manifest": portable(), "skills": "-> ../plugin/lib", "lib/good/SKILL.md": "-> ../../meta/skill",
			"meta/skill": skill("good"), "mcp.json": "-> meta/mcp", "meta/mcp": sound["mcp.json"],
		},
		want: loads("good", "good", "unlisted-skill lib/good/SKILL.md"),
	},
	rejects("4.1/an escaping manifest rejects the plugin", "-> ../outside/plugin.json", "escaping-path plugin.json", "outside the plugin"),
	{
		name:  "4.1/an escaping skills folder costs only the skills",
		files: files{"plugin.json": portable(), "mcp.json": sound["mcp.json"], "skills": "-> ../outside/skills"},
		want:  refused(loads("", "good", "escaping-path skills, escaping-path skills")),
	},
	{
		name:  "4.1/an escaping mcp.json costs only the servers",
		files: sound.with(files{"mcp.json": "-> ../outside/mcp.json"}),
		want:  refused(loads("good", "", "escaping-path mcp.json, escaping-path mcp.json")),
	},
	{
		name:  "4.1/an escaping SKILL.md costs only its skill",
		files: sound.with(files{"skills/shared/SKILL.md": "-> ../../../outside/skills/shared/SKILL.md"}),
		want:  refused(loads("good", "good", "escaping-path skills/shared/SKILL.md, escaping-path skills/shared/SKILL.md")),
	},
	{
		name:  "4.1/an escaping skill folder costs only its skill",
		files: sound.with(files{"skills/shared": "-> ../../outside/skills/shared"}),
		want:  refused(loads("good", "good", "escaping-path skills/shared, escaping-path skills/shared/SKILL.md")),
	},
	{
		name:  "4.1/a command behind an escaping link costs only its server",
		files: withServer(stdio(`"command": "./bin/run"`)).with(files{"bin": "-> ../outside"}),
		want:  refused(loads("good", "good", "escaping-path bin, escaping-path mcp.json:3")),
	},
	{
		name:  "4.1/a cwd behind an escaping link costs only its server",
		files: withServer(stdio(`"command": "acme", "cwd": "${PLUGIN_ROOT}/work/new"`)).with(files{"work": "-> ../outside"}),
		want:  refused(loads("good", "good", "escaping-path work, escaping-path mcp.json:3")),
	},
	{
		name:  "4.1/any other escaping path is denied",
		files: sound.with(files{"skills/good/run": "-> ../../../outside/run"}),
		want:  refused(loads("good", "good", "escaping-path skills/good/run")),
	},
	escapingServer("4.1/a command may not climb out", `"command": "./bin/../../outside/run"`),
	keepsServer("4.1/arguments and env are not paths", stdio(`"command": "acme", "args": ["../../x", "/x"], "env": {"A": "../x"}`)),

	accepts("5.1/no other manifest supplements the root's", files{claudePath: `{"name": "b", "skills": "./skills", "mcpServers": {"good": {"url": ""}}}`}, ""),
	rejects("5.2/not JSON", "{"+pluginSchema+",\n}", "invalid-manifest plugin.json:1", "trailing comma"),
	accepts("5.2/each unknown field is reported", files{"plugin.json": portable(`"hooks": 1`, `"License": 1`)}, "unknown-field plugin.json:2, unknown-field plugin.json:3"),
	accepts("5.2/an unknown field has no meaning", files{"plugin.json": portable(`"mcpServers": {"x": ` + stdioServer + `}`)}, "unknown-field plugin.json:2"),
	rejects("5.2/the draft 1.1.0 is refused by name", strings.Replace(portable(), "1.0.0", "1.1.0", 1), "unsupported-schema plugin.json:1", "Agent Plugins 1.1.0"),
	rejects("5.2/only the canonical identifier", strings.Replace(portable(), "https:", "http:", 1), "unsupported-schema plugin.json:1", "not recognised"),
	rejects("5.2/the MCP schema is not the manifest's", "{"+mcpSchema+`, "name": "a"}`, "unsupported-schema plugin.json:1", "plugin.schema.json"),
	rejects("5.2/every fault is reported at once", portable(`"version": 1`, `"license": []`), "invalid-manifest plugin.json:2, invalid-manifest plugin.json:3", ""),
	rejects("5.3/name is required", "{"+pluginSchema+"}", "invalid-manifest plugin.json", `"name" is missing`),
	rejects("5.3/keys match by case", "{"+pluginSchema+`, "Name": "a"}`, "unknown-field plugin.json:1, invalid-manifest plugin.json", `"name" is missing`),
	rejectsName("5.3/name is a string", "7", `"name" is a number`),
	rejectsName("5.3/name is not null", "null", `"name" is null`),
	rejectsName("5.3/name is not empty", `""`, "1 to 64"),
	rejectsField("5.4/version is a string", `"version": 1.0`, `"version" is a number`),
	rejectsField("5.4/description is not null", `"description": null`, `"description" is null`),
	rejectsField("5.4/homepage is a string", `"homepage": true`, `"homepage" is a boolean`),
	rejectsField("5.4/repository is a string", `"repository": {"url": "x"}`, `"repository" is an object`),
	rejectsField("5.4/license is a string", `"license": ["MIT"]`, `"license" is a list`),
	rejectsField("5.4/keywords is a list", `"keywords": "a"`, "must be a list"),
	rejectsField("5.4/keywords are strings", `"keywords": ["a", null]`, "only strings"),
	rejectsField("5.4/author is an object", `"author": "Acme"`, "must be an object"),
	rejectsField("5.4/author is closed", `"author": {"name": "Acme", "team": "x"}`, `"team"`),
	rejectsField("5.4/author holds strings", `"author": {"email": null}`, `"author.email" is null`),
	accepts("5.4/metadata is checked by type alone", files{"plugin.json": portable(
		`"version": "soon"`, `"homepage": "?"`, `"repository": ""`, `"license": "ours"`, `"author": {"email": "none", "url": "none"}`, `"keywords": []`)}, ""),
	acceptsName("a"), acceptsName("acme.tools"), acceptsName("3d-.x"), acceptsName(strings.Repeat("a", 64)),
	rejectsName("5.5/length", `"`+strings.Repeat("a", 65)+`"`, "1 to 64"),
	rejectsName("5.5/upper case", `"Acme"`, `try "acme"`),
	rejectsName("5.5/underscore", `"a_b"`, "may hold only"),
	rejectsName("5.5/line break", `"a\n"`, "may hold only"),
	rejectsName("5.5/start", `"-a"`, "start and end"),
	rejectsName("5.5/end", `"a."`, "start and end"),
	rejectsName("5.5/two hyphens", `"a--b"`, "'--'"),
	rejectsName("5.5/two periods", `"a..b"`, "'..'"),

	accepts("6.1/the manifest cannot move a location", files{"plugin.json": portable(`"skills": "./more"`), "more/x/SKILL.md": skill("x")},
		"unknown-field plugin.json:2, unlisted-skill more/x/SKILL.md"),
	{name: "6.2/no skills folder is no error", files: files{"plugin.json": portable(), "mcp.json": sound["mcp.json"]}, want: loads("", "good", "")},
	{name: "6.2/no mcp.json is no error", files: files{"plugin.json": portable(), "skills/good/SKILL.md": skill("good")}, want: loads("good", "", "")},
	{name: "6.2/skills is not a folder", files: files{"plugin.json": portable(), "mcp.json": sound["mcp.json"], "skills": "x"}, want: loads("", "good", "invalid-skill skills")},
	{
		name:  "6.2/mcp.json is not a file",
		files: files{"plugin.json": portable(), "skills/good/SKILL.md": skill("good"), "mcp.json/x": ""},
		want:  loads("good", "", "invalid-mcp mcp.json"),
	},

	accepts("7/other component types are ignored", files{"rules/a.mdc": "x", "widgets/dark.json": "{"}, ""),
	accepts("7.1/no search below the children", files{"skills/group/deep/SKILL.md": skill("deep")}, "unlisted-skill skills/group/deep/SKILL.md"),
	accepts("7.1/the root is no skill", files{"SKILL.md": skill("acme")}, "unlisted-skill SKILL.md"),
	accepts("7.1/the file's name matches exactly", files{"skills/low/skill.md": skill("low")}, "unlisted-skill skills/low/skill.md"),
	accepts("7.1/SKILL.md is a regular file", files{"skills/odd/SKILL.md/x": ""}, "invalid-skill skills/odd/SKILL.md"),
	accepts("7.1/other children are no skills", files{"skills/README.md": "x", "skills/assets/a.png": "x"}, ""),

	accepts("skills/front matter is required", files{"skills/other/SKILL.md": "# Other\n"}, "invalid-skill skills/other/SKILL.md:1"),
	accepts("skills/front matter comes first", files{"skills/other/SKILL.md": "\n" + skill("other")}, "invalid-skill skills/other/SKILL.md:1").onlyIfStrict(),
	accepts("skills/front matter ends", files{"skills/other/SKILL.md": "---\nname: other\ndescription: d\n"}, "invalid-skill skills/other/SKILL.md:1"),
	skipsSkill("skills/front matter is YAML", "other", "name: other\ndescription: Use when: asked", "3", `put the value of "description" in quotes`),
	skipsSkill("skills/a key comes once", "other", "name: other\ndescription: d\nname: other", "4", "twice"),
	skipsSkill("skills/name is required", "other", "description: d", "1", `no "name"`),
	skipsSkill("skills/name is the folder's", "other", "name: else\ndescription: d", "2", "differs"),
	skipsSkill("skills/name is a string", "12", "name: 12\ndescription: d", "2", "not a string"),
	skipsSkillName("skills/name is lower case", "Other"),
	skipsSkillName("skills/name has no underscore", "a_b"),
	skipsSkillName("skills/name starts with no hyphen", "-a"),
	skipsSkillName("skills/name ends with no hyphen", "a-"),
	skipsSkillName("skills/name has single hyphens", "a--b"),
	skipsSkillName("skills/name is short", strings.Repeat("a", 65)),
	skipsSkill("skills/description is required", "other", "name: other", "1", `no "description"`),
	skipsSkill("skills/description is not blank", "other", "name: other\ndescription: ' '", "3", `no "description"`),
	skipsSkill("skills/description is a string", "other", "name: other\ndescription: [a]", "3", "not a string"),
	skipsSkill("skills/description is short", "other", "name: other\ndescription: "+strings.Repeat("x", 1025), "3", "1025 characters"),
	keepsSkill("skills/description counts characters", "description: "+strings.Repeat("語", 1024)),
	skipsSkillField("skills/compatibility is short", "compatibility: "+strings.Repeat("x", 501), "4", "501 characters"),
	skipsSkillField("skills/compatibility is not empty", `compatibility: ""`, "4", "empty"),
	skipsSkillField("skills/license is a string", "license: [MIT]", "4", "not a string"),
	skipsSkillField("skills/allowed-tools is a string", "allowed-tools: [Read]", "4", "not a string"),
	skipsSkillField("skills/metadata is a map", "metadata: x", "4", "not a map"),
	skipsSkillField("skills/metadata holds strings", "metadata:\n  a: b\n  version: 1.0", "6", `"version"`),
	keepsSkill("skills/every optional field", "description: >\n  d\nlicense: MIT\ncompatibility: git\nallowed-tools: Read Bash(git:*)\nmetadata:\n  made: 2026-01-02"),
	keepsSkill("skills/extra keys are fine", "description: d\nargument-hint: [a]"),

	disablesMCP("7.2.1/not an object", "[]", ":1", "make it an object"),
	disablesMCP("7.2.1/$schema is required", `{"mcpServers": {"a": `+stdioServer+`}}`, "", `"$schema" is missing`),
	disablesMCP("7.2.1/mcpServers is required", "{"+mcpSchema+"}", "", `"mcpServers" is missing`),
	disablesMCP("7.2.1/mcpServers is an object", "{"+mcpSchema+`, "mcpServers": null}`, ":1", "is null"),
	disablesMCP("7.2.1/the file is closed", "{"+mcpSchema+`, "mcpServers": {"a": `+stdioServer+"},\n"+`"inputs": []}`, ":2", `"inputs"`),
	{name: "7.2.1/no servers is valid", files: sound.with(files{"mcp.json": portableMCP()}), want: loads("good", "", "")},
	skipsServer("7.2.1/a server is an object", `"acme"`, "must be an object"),
	skipsServer("7.2.1/type is required", `{"command": "acme"}`, `"type" is missing`),
	skipsServer("7.2.1/a vendor's type is unknown", `{"type": "http", "url": "https://acme.example"}`, `"type" is "http"`),
	skipsServer("7.2.1/an unknown field", stdio(`"command": "acme", "timeout": 5`), `"timeout"`),
	skipsServer("7.2.1/a field in another case", stdio(`"command": "acme", "Args": []`), `"Args"`),
	skipsServer("7.2.1/a remote field on stdio", stdio(`"command": "acme", "url": "https://acme.example"`), `"url"`),
	skipsServer("7.2.1/a stdio field on a remote", remote("https://acme.example", `, "env": {}`), `"env"`),
	skipsServer("7.2.1/command is required", `{"type": "stdio"}`, `"command" is missing`),
	skipsServer("7.2.1/command is not empty", stdio(`"command": ""`), "bare program name"),
	skipsServer("7.2.1/command is one token", stdio(`"command": "npx acme"`), `put the rest in "args"`),
	skipsServer("7.2.1/command is not absolute", stdio(`"command": "/bin/acme"`), `starts with "./"`),
	skipsServer("7.2.1/a command's path starts with a dot", stdio(`"command": "bin/acme"`), `starts with "./"`),
	skipsServer("7.2.1/a command's path does not start above", stdio(`"command": "../acme"`), `starts with "./"`),
	skipsServer("7.2.1/command takes no placeholder", stdio(`"command": "${PLUGIN_ROOT}/acme"`), `starts with "./"`),
	keepsServer("7.2.1/a command's path may hold spaces", stdio(`"command": "./my tools/acme"`)),
	skipsServer("7.2.1/args is not null", stdio(`"command": "acme", "args": null`), "is null"),
	skipsServer("7.2.1/args are strings", stdio(`"command": "acme", "args": [1]`), "only strings"),
	skipsServer("7.2.1/env values are strings", stdio(`"command": "acme", "env": {"A": 1}`), `"env.A"`),
	keepsServer("7.2.1/cwd from a dot", stdio(`"command": "acme", "cwd": "./"`)),
	keepsServer("7.2.1/cwd from the root", stdio(`"command": "acme", "cwd": "${PLUGIN_ROOT}"`)),
	keepsServer("7.2.1/cwd from the data", stdio(`"command": "acme", "cwd": "${PLUGIN_DATA}/a/../b"`)),
	skipsServer("7.2.1/cwd is no bare name", stdio(`"command": "acme", "cwd": "data"`), "start it with"),
	skipsServer("7.2.1/cwd is no bare dot", stdio(`"command": "acme", "cwd": "."`), "start it with"),
	skipsServer("7.2.1/cwd is not empty", stdio(`"command": "acme", "cwd": ""`), "start it with"),
	skipsServer("7.2.1/cwd is not absolute", stdio(`"command": "acme", "cwd": "/tmp"`), "start it with"),
	skipsServer("7.2.1/cwd is no sibling of the root", stdio(`"command": "acme", "cwd": "${PLUGIN_ROOT}x"`), "start it with"),
	escapingServer("7.2.1/cwd stays in the root", `"command": "acme", "cwd": "${PLUGIN_ROOT}/.."`),
	escapingServer("7.2.1/cwd stays in the data", `"command": "acme", "cwd": "${PLUGIN_DATA}/a/../../b"`),
	keepsServer("7.2.1/streamable HTTP", remote("https://acme.example/mcp?a=b", `, "headers": {"X-Team": "a b"}`)),
	keepsServer("7.2.1/legacy SSE", `{"type": "sse", "url": "https://acme.example/sse"}`),
	skipsServer("7.2.1/url is required", `{"type": "sse"}`, `"url" is missing`),
	skipsServer("7.2.1/url is absolute", remote("/mcp", ""), "absolute"),
	skipsServer("7.2.1/url is HTTP", remote("wss://acme.example", ""), "absolute"),
	skipsServer("7.2.1/url has no user", remote("https://a:b@acme.example", ""), "user information"),
	skipsServer("7.2.1/url has no fragment", remote("https://acme.example/#", ""), "fragment"),
	skipsServer("7.2.1/HTTPS beyond loopback", remote("http://acme.example", ""), "use HTTPS"),
	skipsServer("7.2.1/localhost exactly", remote("http://localhost.acme.example", ""), "use HTTPS"),
	keepsServer("7.2.1/HTTP to localhost", remote("http://localhost:8080/mcp", "")),
	keepsServer("7.2.1/HTTP to the loopback range", remote("http://127.8.9.1/mcp", "")),
	keepsServer("7.2.1/HTTP to IPv6 loopback", remote("http://[::1]:8080/mcp", "")),
	skipsServer("7.2.1/header names", remote("https://acme.example", `, "headers": {"A B": "c"}`), "cannot name"),
	skipsServer("7.2.1/header values", remote("https://acme.example", `, "headers": {"A": "b\r\nC: d"}`), "control character"),
	skipsServer("7.2.1/a header comes once", remote("https://acme.example", `, "headers": {"X-A": "1", "x-a": "2"}`), "twice"),
	accepts("7.2.1/a name that comes twice is reported", files{"mcp.json": portableMCP(`"good": `+stdioServer, `"good": `+stdioServer)}, "unlisted-server mcp.json:3"),
	disablesMCP("7.2.2/not JSON", portableMCP(`"a": `+stdioServer+" // ours"), ":2", "no comments"),

	accepts("8.1/extensions that is no object is ignored", files{"plugin.json": portable(`"extensions": []`)}, "invalid-field plugin.json:2"),
	accepts("8.1/extensions that is null is ignored", files{"plugin.json": portable(`"extensions": null`)}, "invalid-field plugin.json:2"),
	accepts("8.1/other namespaces are not validated", files{"plugin.json": portable(`"extensions": {"example.acme": 5, "x": {"y": null}}`)}, ""),
	accepts("8.2/other namespaces' folders are not read", files{"example.acme/hooks/hooks.json": "{"}, ""),
	skipsServer("9.2/env may not set the root", stdio(`"command": "acme", "env": {"PLUGIN_ROOT": "x"}`), "PLUGIN_ROOT"),
	skipsServer("9.2/env may not set the data", stdio(`"command": "acme", "env": {"PLUGIN_DATA": "x"}`), "PLUGIN_DATA"),
	disablesMCP("10.1/mcp.json has the manifest's version", strings.Replace(sound["mcp.json"], "1.0.0", "1.1.0", 1), ":1", "1.1.0"),
	accepts("11.1/a plugin loads from a folder", nil, ""),
	{
		name:  "11.3/failures do not add up",
		files: withServer(`{}`).with(files{"skills/bad/SKILL.md": "", "plugin.json": portable(`"x": 1`)}),
		want:  loads("good", "good", "unknown-field plugin.json:2, invalid-skill skills/bad/SKILL.md:1, invalid-server mcp.json:3"),
	},
}

// strictOnly are packages that another format would take.
var strictOnly = []loadCase{
	{name: "4.1/the manifest is required", files: files{claudePath: `{"name": "a"}`, "skills/good/SKILL.md": skill("good")}, want: outcome{Refused: true, Diagnostics: "invalid-manifest plugin.json"}},
	rejects("5.2/not an object", "[]", "invalid-manifest plugin.json:1", "make it an object"),
	rejects("5.3/$schema is required", `{"name": "a"}`, "invalid-manifest plugin.json", `"$schema" is missing`),
	rejects("5.3/$schema is a string", `{"$schema": 1, "name": "a"}`, "invalid-manifest plugin.json:1", `"$schema" is a number`),
	{
		name:  "7.2.2/servers come only from mcp.json",
		files: files{"plugin.json": portable(), "skills/good/SKILL.md": skill("good"), ".mcp.json": sound["mcp.json"], claudePath: "{}", "hooks/hooks.json": "{}"},
		entry: `{"mcpServers": {"a": ` + stdioServer + `}}`,
		want:  loads("good", "", ""),
	},
}

func TestConformance(t *testing.T) {
	for i, c := range slices.Concat(conformance, strictOnly) {
		t.Run(c.name, func(t *testing.T) {
			c.check(t, true)
			if i < len(conformance) {
				c.check(t, false) // a package that declares the specification is always held to it
			}
		})
	}
	for _, c := range running {
		t.Run(c.name, c.check)
	}
}
