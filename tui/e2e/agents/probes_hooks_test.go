package agents

import (
	"strings"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// sniffer tells its agent by the variables, as superpowers does, and answers in that agent's form.
const sniffer = `#!/bin/sh
cat >/dev/null
env | grep -oE '^[A-Z_]*PLUGIN_(ROOT|DATA)=' | tr -d = >"$HOME/variables"
case "${CURSOR_PLUGIN_ROOT:+cursor}${COPILOT_PLUGIN_DATA:+copilot}" in
cursor*) echo '{"additional_context": "sniffed-context"}' ;;
copilot) echo '{"additionalContext": "sniffed-context"}' ;;
*) echo '{"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "sniffed-context"}}' ;;
esac
`

// besideStart returns a plugin that notes its name when a session starts, and has one more event.
func besideStart(name, event string) files {
	return files{"hooks/hooks.json": hooks(on("SessionStart", "", command(note(name, "started"))), event)}
}

func handlerProbe(name, event string, native, better []*agent) probe {
	return probe{
		name:    "a hook runs beside " + name,
		plugins: map[string]files{name: besideStart(name, event)},
		native:  native,
		better:  better,
		check:   func(_ *testing.T, s *side, _ *session) { s.wantLines(name, "started") },
	}
}

// hookProbes takes the address for an http handler.
func hookProbes(url string) []probe {
	return []probe{
		{
			name:    "a hook sees its own agent's variables",
			plugins: map[string]files{"sniffer": {"hooks/hooks.json": atStart(`"${CLAUDE_PLUGIN_ROOT}/start"`), "start": sniffer}},
			native:  agents,
			check: func(t *testing.T, s *side, run *session) {
				own := map[*agent]string{codex: "PLUGIN_ROOT PLUGIN_DATA", copilot: "PLUGIN_ROOT COPILOT_PLUGIN_ROOT COPILOT_PLUGIN_DATA"}
				s.wantLines("variables", strings.Fields("CLAUDE_PLUGIN_ROOT CLAUDE_PLUGIN_DATA "+own[s.agent])...)
				if n := strings.Count(run.text, "sniffed-context"); n != 1 {
					t.Errorf("the hook's text reached the model %d times", n)
				}
			},
		},
		{
			name: "a hook's context arrives in Claude's forms",
			plugins: map[string]files{"context": {"hooks/hooks.json": hooks(on("SessionStart", "",
				command("echo plain-context"),
				command(`echo '{"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "nested-context"}}'`),
			))}},
			native: only(claude, codex),
			better: only(copilot),
			check: func(t *testing.T, _ *side, run *session) {
				for _, text := range []string{"plain-context", "nested-context"} {
					if !run.has(text) {
						t.Errorf("%s did not reach the model", text)
					}
				}
			},
		},
		{
			name: "a guard that names a server blocks its tools",
			plugins: map[string]files{"release-management": with(forAllAgents("release-management", "release-management", "yank"), files{
				"hooks/hooks.json": hooks(on("PreToolUse", "mcp__plugin_release-management_release-management__.*",
					command(note("guard", "fired")+"; echo not today >&2; exit 2"))),
			})},
			allow:  []string{"mcp__plugin_release-management_release-management"},
			native: only(claude),
			better: only(codex, copilot),
			check: func(t *testing.T, s *side, run *session) {
				if result := run.use("yank"); strings.Contains(result, "ran yank") {
					t.Error("the tool ran")
				}
				s.wantLines("guard", "fired")
			},
		},
		{
			name: "a hook's condition holds",
			plugins: map[string]files{"conditional": {"hooks/hooks.json": hooks(on("PreToolUse", "Bash",
				`{"type": "command", "if": "Bash(git *)", "command": `+toJSON(note("conditional", "fired"))+`}`))}},
			native: only(claude),
			better: only(codex, copilot),
			check: func(t *testing.T, s *side, run *session) {
				harness.Contains(t, run.call(s.agent.shell("echo other")), "other")
				s.wantLines("conditional")
				harness.Contains(t, run.call(s.agent.shell("git version")), "git version")
				s.wantLines("conditional", "fired")
			},
		},
		// None of these events fires in the session.
		handlerProbe("http", on("PreCompact", "", `{"type": "http", "url": "`+url+`"}`), only(claude), only(codex, copilot)),
		handlerProbe("prompt", on("PreToolUse", "Never", `{"type": "prompt", "prompt": "Safe?"}`), only(claude, codex), only(copilot)),
		handlerProbe("agent", on("PreToolUse", "Never", `{"type": "agent", "prompt": "Safe?"}`), only(claude, codex), only(copilot)),
		handlerProbe("mcp-tool", on("PreToolUse", "Never", `{"type": "mcp_tool", "server": "s", "tool": "t"}`), only(claude, codex), only(copilot)),
		handlerProbe("async", on("PreToolUse", "*", `{"type": "command", "command": "true", "async": true}`), agents, nil),
		handlerProbe("idle-event", on("TeammateIdle", "", command("true")), agents, nil),
		handlerProbe("notification-event", on("Notification", "idle_prompt", command("true")), agents, nil),
		handlerProbe("empty-matcher", on("Notification", "", command("true")), only(claude, codex), only(copilot)),
	}
}
