package agents

import (
	"fmt"
	"strings"
)

// An agent is a vendor's CLI, as the tests drive it.
type agent struct {
	name    string
	program string // a pattern under node_modules
	install string // the verb of "plugin VERB NAME@MARKETPLACE"

	model    func(url string) (args, env []string) // points it at the mock
	headless []string                              // runs the prompt with nobody to ask
	allow    func(tools []string) []string         // lets it use these tools, skills, hooks and the shell unasked

	toolName          func(plugin, server, tool string) string
	skills, subagents listing // commands count as skills

	shell    func(command string) call
	delegate func(subagent string) call
}

// A call names an offered tool by the end of its name.
type call struct {
	tool string
	args args
}

type args map[string]any

var agents = []*agent{claude, codex, copilot}

var claude = &agent{
	name:    "claude",
	program: "@anthropic-ai/claude-code-*/claude",
	install: "install",
	model: func(url string) (args, env []string) {
		return nil, []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=mock", "ENABLE_TOOL_SEARCH=false"}
	},
	headless: []string{"-p", prompt},
	allow: func(tools []string) []string {
		return append([]string{"--allowedTools", "Bash", "Skill", "Agent"}, tools...)
	},
	toolName: func(plugin, server, tool string) string {
		return fmt.Sprintf("mcp__plugin_%s_%s__%s", plugin, server, tool)
	},
	skills:    listing{`(?s)skills are available for use with the Skill tool:\n(.*)`, `(?m)^- ([\w.-]+:\S*[^\s:])(?::|$)`},
	subagents: listing{`(?s)Available agent types(.*?)When you launch multiple`, `(?m)^- (\S+:.+?): `},
	shell:     func(command string) call { return call{"Bash", args{"command": command}} },
	delegate: func(subagent string) call {
		return call{"Agent", args{"subagent_type": subagent, "description": "Work", "prompt": "Work."}}
	},
}

var codex = &agent{
	name:    "codex",
	program: "@openai/codex-*/vendor/*/bin/codex",
	install: "add",
	model: func(url string) (args, env []string) {
		return []string{
			"-c", "model=mock", "-c", "model_provider=m",
			"-c", `model_providers.m={name="m",base_url="` + url + `/v1",wire_api="responses"}`,
			"-c", "mcp_optional_startup_grace_ms=60000", // or a loaded machine's servers miss the first turn
		}, nil
	},
	headless: []string{"exec", "--skip-git-repo-check", prompt},
	allow: func([]string) []string {
		return []string{"--dangerously-bypass-approvals-and-sandbox", "--dangerously-bypass-hook-trust"}
	},
	toolName: func(_, server, tool string) string {
		return "mcp__" + strings.ReplaceAll(server, "-", "_") + "__" + tool
	},
	skills:    listing{`(?s)### Available skills\n(.*?)</skills_instructions>`, `(?m)^- (\S+:.+?): `},
	subagents: listing{`(?s)Available roles:(.*)`, `(?m)^(\S+): \{`},
	shell:     func(command string) call { return call{"exec_command", args{"cmd": command}} },
	delegate: func(subagent string) call {
		return call{"spawn_agent", args{"agent_type": subagent, "message": "Work."}}
	},
}

var copilot = &agent{
	name:    "copilot",
	program: "@github/copilot-*/copilot",
	install: "install",
	model: func(url string) (args, env []string) {
		// The test's home lies in the temporary folder, which Copilot would read unasked.
		return []string{"--disallow-temp-dir"},
			[]string{"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_MODEL=gpt-4.1"}
	},
	headless:  []string{"-p", prompt},
	allow:     func([]string) []string { return []string{"--allow-all-tools"} },
	toolName:  func(_, server, tool string) string { return server + "-" + tool },
	skills:    listing{`(?s)<available_skills>\n(.*?)</available_skills>`, `<name>(.+?)</name>`},
	subagents: listing{`(?s)User-provided custom agents:(.*)`, `(?m)^- \*\*(\S+:.+?)\*\*`},
	shell:     func(command string) call { return call{"bash", args{"command": command, "description": "Run"}} },
	delegate: func(subagent string) call {
		return call{"task", args{"agent_type": subagent, "name": "work", "description": "Work", "prompt": "Work."}}
	},
}
