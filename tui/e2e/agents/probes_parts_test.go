package agents

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

const portableSchema = `"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"`

// skillDir returns a skill's folder, as the agent tells it to the model.
func (s *session) skillDir(plugin, skill string) string {
	s.t.Helper()
	match := func(pattern, text string) []string {
		s.t.Helper()
		groups := regexp.MustCompile(pattern).FindStringSubmatch(text)
		if groups == nil {
			s.t.Fatalf("no %s in:\n%s", pattern, text)
		}
		return groups
	}
	switch s.agent {
	case codex:
		listed := match(`- `+plugin+`:`+skill+`: .*\(file: (r\d+)?(.*)/SKILL.md\)`, s.text)
		if listed[1] == "" {
			return listed[2]
		}
		return match("`"+listed[1]+"` = `(.*)`", s.text)[1] + listed[2]
	case copilot:
		s.call(call{"skill", args{"skill": skill}})
	default:
		s.call(call{"Skill", args{"skill": plugin + ":" + skill}})
	}
	return match(`Base directory for this skill: (.*/`+skill+`)\b`, s.text)[1]
}

// inventory prints each file that a package lacks, as seen from one of its skills.
const inventory = `#!/bin/sh
cd "$(dirname "$0")/../.."
for file in notes/style.md workflows/steps.md agents/shared/brief.md settings.json hooks/hooks.json \
	skills/survey/sample/SKILL.md made/by-hook; do
	test -e $file || echo "no $file"
done
grep -q '"3.1.4"' .claude-plugin/plugin.json || echo "no version"
echo surveyed
`

var partProbes = []probe{
	{
		name: "a skill's script finds the whole package, and what a hook made in it",
		plugins: map[string]files{"whole": {
			claudeManifest:                  manifest("whole", "3.1.4"),
			"skills/survey/SKILL.md":        harness.Skill("survey"),
			"skills/survey/inventory":       inventory,
			"skills/survey/sample/SKILL.md": harness.Skill("sample"),
			"hooks/hooks.json":              atStart(`mkdir "${CLAUDE_PLUGIN_ROOT}/made" && touch "${CLAUDE_PLUGIN_ROOT}/made/by-hook"`),
			"agents/shared/brief.md":        harness.Skill("brief"),
			"notes/style.md":                "Short.\n",
			"workflows/steps.md":            "One.\n",
			"settings.json":                 "{}\n",
		}},
		native: agents,
		check: func(t *testing.T, s *side, run *session) {
			result := run.call(s.agent.shell(filepath.Join(run.skillDir("whole", "survey"), "inventory")))
			if !strings.Contains(result, "surveyed") || strings.Contains(result, "no ") {
				t.Error(result)
			}
		},
	},
	{
		name:    "a skill's references can be read",
		plugins: map[string]files{"manual": {"skills/look-up/SKILL.md": harness.Skill("look-up"), "skills/look-up/references/table.md": "the-table\n"}},
		native:  only(copilot),
		check: func(t *testing.T, _ *side, run *session) {
			path := filepath.Join(run.skillDir("manual", "look-up"), "references/table.md")
			harness.Contains(t, run.call(call{"view", args{"path": path}}), "the-table")
		},
	},
	{
		name: "each agent reads its own manifest",
		plugins: map[string]files{
			"tailored": {
				claudeManifest:               manifest("tailored", "1.0.0"),
				"hooks/hooks.json":           atStart(note("tailored", "claude")),
				"skills/usual/SKILL.md":      harness.Skill("usual"),
				".mcp.json":                  servers(server("tailor", serve, "usual_cut")),
				codexManifest:                manifest("tailored", "1.0.0", `"hooks": "./codex/hooks.json", "skills": "./codex/skills/", "mcpServers": "./codex/mcp.json"`),
				"codex/hooks.json":           atStart(note("tailored", "codex")),
				"codex/skills/own/SKILL.md":  harness.Skill("own"),
				"codex/mcp.json":             servers(codexServer("tailor", "own_cut")),
				".github/plugin/plugin.json": manifest("tailored", "1.0.0", `"hooks": "copilot.json"`),
				"copilot.json":               `{"version": 1, "hooks": {"sessionStart": [{"type": "command", "bash": ` + toJSON(note("tailored", "copilot")) + `}]}}`,
				"serve":                      toolServer,
			},
			"opts-out": {
				claudeManifest:     manifest("opts-out", "1.0.0"),
				codexManifest:      manifest("opts-out", "1.0.0", `"hooks": {}`),
				"hooks/hooks.json": atStart(note("opts-out", "ran")),
			},
			"opts-in": {
				claudeManifest:          manifest("opts-in", "1.0.0"),
				codexManifest:           manifest("opts-in", "1.0.0", `"hooks": "./codex.json"`),
				"codex.json":            atStart(note("opts-in", "ran")),
				"skills/plain/SKILL.md": harness.Skill("plain"),
			},
		},
		native: agents,
		check: func(t *testing.T, s *side, run *session) {
			s.wantLines("tailored", s.agent.name)
			isCodex := s.agent == codex
			if run.listsSkill("tailored", "own") != isCodex || !isCodex && !run.listsSkill("tailored", "usual") {
				t.Errorf("skills: %v", s.agent.skills.in(run.request))
			}
			if isCodex {
				wantTools(t, run.request, "own_cut", "-usual_cut")
				s.wantLines("opts-out")
				s.wantLines("opts-in", "ran")
				return
			}
			wantTools(t, run.request, "usual_cut", "-own_cut")
			s.wantLines("opts-out", "ran")
			s.wantLines("opts-in")
		},
	},
	{
		name: "Copilot's own format keeps its meaning",
		plugins: map[string]files{"pilot": {
			"plugin.json": manifest("pilot", "1.0.0", `"mcpServers": {`+server("pilot", "${PLUGIN_ROOT}/serve", "locate", `"type": "local"`)+`}`),
			"hooks.json": `{"version": 1, "hooks": {"sessionStart": [
				{"type": "command", "bash": ` + toJSON(note("pilot", "bash")) + `},
				{"type": "command", "command": ` + toJSON(note("pilot", "command")) + `},
				{"type": "command", "cwd": ".", "bash": ` + toJSON(note("pilot", "$PWD")) + `}]}}`,
			"serve": toolServer,
		}},
		native: only(copilot),
		check: func(t *testing.T, s *side, run *session) {
			s.wantLines("pilot", "bash", "command", s.Dir)
			_, dir, _ := strings.Cut(run.use("locate"), " in ")
			if _, err := os.Stat(filepath.Join(dir, "serve")); err != nil {
				t.Errorf("the server did not start in the plugin: %v", err)
			}
		},
	},
	{
		name:    "a fault in an optional field does not cost the skill",
		plugins: map[string]files{"loose": looseSkills()},
		native:  only(claude, codex),
		better:  only(copilot), // which drops the skill whose front matter is not YAML
		check: func(t *testing.T, _ *side, run *session) {
			for name := range looseFields {
				if !run.listsSkill("loose", name) {
					t.Errorf("no skill %s", name)
				}
			}
		},
	},
	{
		name:    "a command is offered",
		plugins: map[string]files{"commands": {"commands/tidy.md": "---\ndescription: Tidies.\n---\nTidy up.\n"}},
		native:  only(claude),
		better:  only(codex),
		check: func(t *testing.T, s *side, run *session) {
			listed := s.agent.skills.in(run.request)
			if !slices.ContainsFunc(listed, func(name string) bool { return strings.HasPrefix(name, "commands:") && strings.HasSuffix(name, "tidy") }) {
				t.Errorf("skills: %v", listed)
			}
		},
	},
	{
		name: "a skill for the user alone is kept from the model",
		plugins: map[string]files{"by-hand": {
			"skills/launch/SKILL.md":   markdown("launch", "Launch.", "disable-model-invocation: true"),
			"skills/rehearse/SKILL.md": harness.Skill("rehearse"),
		}},
		native: only(claude, copilot),
		better: only(codex),
		check: func(t *testing.T, s *side, run *session) {
			if run.listsSkill("by-hand", "launch") || !run.listsSkill("by-hand", "rehearse") {
				t.Errorf("skills: %v", s.agent.skills.in(run.request))
			}
		},
	},
	{
		name: "a skill's placeholders are expanded",
		plugins: map[string]files{"rooted": {
			"skills/find-root/SKILL.md": markdown("find-root", "The landmark is ${CLAUDE_PLUGIN_ROOT}/landmark."),
			"landmark":                  "found-it",
		}},
		native: only(claude),
		better: only(codex, copilot),
		check: func(t *testing.T, s *side, run *session) {
			dir := run.skillDir("rooted", "find-root")
			if s.agent == codex {
				run.call(codex.shell("cat " + filepath.Join(dir, "SKILL.md")))
			}
			path := regexp.MustCompile(`The landmark is (/.*/landmark)`).FindStringSubmatch(run.text)
			if path == nil {
				t.Fatal("the model got no path")
			}
			harness.Contains(t, run.call(s.agent.shell("cat "+path[1])), "found-it")
		},
	},
	{
		name: "a workflow is listed",
		plugins: map[string]files{"flows": {
			"workflows/sweep.js":     "export const meta = { name: 'nightly-sweep', description: 'Sweeps' }\nreturn 0\n",
			"skills/beside/SKILL.md": harness.Skill("beside"),
		}},
		native: only(claude),
		check: func(t *testing.T, _ *side, run *session) {
			if !run.has("flows:nightly-sweep") {
				t.Error("no workflow")
			}
		},
	},
	{
		name:    "a program in bin is on the path",
		plugins: map[string]files{"toolbox": {"bin/toolbox-hello": "#!/bin/sh\necho hello from bin\n", "skills/box/SKILL.md": harness.Skill("box")}},
		native:  only(claude),
		check: func(t *testing.T, _ *side, run *session) {
			harness.Contains(t, run.call(claude.shell("toolbox-hello")), "hello from bin")
		},
	},
	{
		name: "a subagent has the tools that it names",
		plugins: map[string]files{"ticket-tracking": with(forAllAgents("ticket-tracking", "ticket-tracking", "close_ticket"), files{
			"agents/triager.md": markdown("triager", "You are the-triager.", "tools: mcp__plugin_ticket-tracking_ticket-tracking__close_ticket, Read", "model: sonnet"),
		})},
		native: only(claude),
		better: only(codex, copilot),
		check: func(t *testing.T, s *side, run *session) {
			listed := s.agent.subagents.in(run.request)
			i := slices.IndexFunc(listed, func(name string) bool { return strings.HasSuffix(name, "triager") })
			if i < 0 {
				t.Fatalf("subagents: %v", listed)
			}
			wantTools(t, run.subagentRequest(listed[i], "the-triager"), "close_ticket")
		},
	},
}

var looseFields = map[string]string{
	"unknown-key":    "revision: 7",
	"two-lists":      "argument-hint: [from] [to]",
	"number-value":   "metadata:\n  revision: 2.5",
	"tools-as-array": "allowed-tools:\n  - Grep",
}

// looseSkills returns a package in the Agent Plugins format whose skills each break that specification.
func looseSkills() files {
	plugin := files{"plugin.json": manifest("loose", "1.0.0", portableSchema), claudeManifest: manifest("loose", "1.0.0")}
	for name, field := range looseFields {
		plugin["skills/"+name+"/SKILL.md"] = markdown(name, "Steps.", field)
	}
	return plugin
}
