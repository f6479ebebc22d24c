package agents

import (
	"fmt"
	"strings"
)

// An agent is a vendor's CLI, as the tests drive it.
type agent struct {
	name               string
	program            string // a pattern under node_modules
	install, uninstall string // the verbs of "plugin VERB NAME@MARKETPLACE"

	model    func(url string) options            // points it at the mock
	headless []string                            // runs the prompt with nobody to ask
	attend   func(*home, *agent) attendedSession // runs it with a user to ask
	allow    func(tools []string) []string       // lets it use these tools, skills, hooks and the shell unasked

	toolName          func(plugin, server, tool string) string
	skills, subagents listing // commands count as skills
	listAll           options // lifts its limit on the list of skills

	shell    func(command string) call
	delegate func(subagent string) call
}

// options are added to an agent's command line and environment.
type options struct{ args, env []string }

// A call names an offered tool by the end of its name.
type call struct {
	tool string
	args args
}

type args map[string]any

var agents = []*agent{claude, codex, copilot}

var claude = &agent{
	name:      "claude",
	program:   "@anthropic-ai/claude-code-*/claude",
	install:   "install",
	uninstall: "uninstall",
	model: func(url string) options {
		return options{env: []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=mock", "ENABLE_TOOL_SEARCH=false"}}
	},
	headless: []string{"-p", prompt},
	attend:   claudeFrontEnd.attend,
	allow: func(tools []string) []string {
		return append([]string{"--allowedTools", "Bash", "Skill", "Agent"}, tools...)
	},
	toolName: func(plugin, server, tool string) string {
		return fmt.Sprintf("mcp__plugin_%s_%s__%s", plugin, server, tool)
	},
	skills:    listing{`(?s)skills are available for use with the Skill tool:\n(.*)`, `(?m)^- ([\w.-]+:\S*[^\s:])(?::|$)`},
	subagents: listing{`(?s)Available agent types(.*?)When you launch multiple`, `(?m)^- ([\w.-]+:[^ \n].*?): `},
	shell:     func(command string) call { return call{"Bash", args{"command": command}} },
	delegate: func(subagent string) call {
		return call{"Agent", args{"subagent_type": subagent, "description": "Work", "prompt": "Work."}}
	},
}

var codex = &agent{
	name:      "codex",
	program:   "@openai/codex-*/vendor/*/bin/codex",
	install:   "add",
	uninstall: "remove",
	model: func(url string) options {
		return options{args: []string{
			"-c", "model=mock", "-c", "model_provider=m",
			"-c", `model_providers.m={name="m",base_url="` + url + `/v1",wire_api="responses"}`,
			"-c", "mcp_optional_startup_grace_ms=60000", // or a loaded machine's servers miss the first turn
		}}
	},
	headless: []string{"exec", "--skip-git-repo-check", prompt},
	attend:   codexFrontEnd.attend,
	allow: func([]string) []string {
		return []string{"--dangerously-bypass-approvals-and-sandbox", "--dangerously-bypass-hook-trust"}
	},
	toolName: func(_, server, tool string) string {
		return "mcp__" + strings.ReplaceAll(server, "-", "_") + "__" + tool
	},
	skills:    listing{`(?s)### Available skills\n(.*?)</skills_instructions>`, `(?m)^- ([\w.-]+:[^ \n].*?): `},
	listAll:   options{args: []string{"-c", "model_context_window=10000000", "-c", "skills.max_context_tokens=100000"}},
	subagents: listing{`(?s)Available roles:(.*)`, `(?m)^(\S+): \{`},
	shell:     func(command string) call { return call{"exec_command", args{"cmd": command}} },
	delegate: func(subagent string) call {
		return call{"spawn_agent", args{"agent_type": subagent, "message": "Work."}}
	},
}

var copilot = &agent{
	name:      "copilot",
	program:   "@github/copilot-*/copilot",
	install:   "install",
	uninstall: "uninstall",
	model: func(url string) options {
		// The test's home lies in the temporary folder, which Copilot would read unasked.
		return options{
			args: []string{"--disallow-temp-dir"},
			env:  []string{"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_MODEL=gpt-4.1"},
		}
	},
	headless:  []string{"-p", prompt},
	attend:    attendCopilot,
	allow:     func([]string) []string { return []string{"--allow-all-tools"} },
	toolName:  func(_, server, tool string) string { return server + "-" + tool },
	skills:    listing{`(?s)<available_skills>\n(.*?)</available_skills>`, `<name>(.+?)</name>`},
	listAll:   options{env: []string{"SKILL_CHAR_BUDGET=10000000"}},
	subagents: listing{`(?s)User-provided custom agents:(.*)`, `(?m)^- \*\*(\S+:.+?)\*\*`},
	shell:     func(command string) call { return call{"bash", args{"command": command, "description": "Run"}} },
	delegate: func(subagent string) call {
		return call{"task", args{"agent_type": subagent, "name": "work", "description": "Work", "prompt": "Work."}}
	},
}
