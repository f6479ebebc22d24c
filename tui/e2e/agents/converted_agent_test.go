package agents

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// A convertedAgent reads none of the vendors' formats, so it has no native side to compare with.
type convertedAgent struct {
	*agent
	// files set it up for the mock, where its environment cannot.
	files func(url string) files
	// command runs one of a plugin's commands headless.
	command func(name, args string) []string
	// find makes a server's tool callable, where it offers those on search.
	find func(tool string) call
	// invoke calls a tool that it has found, where that goes through another tool.
	invoke func(tool string) call
	skill  func(r request, name string) call
	write  func(file string) call
	read   func(file string) call
}

var convertedAgents = []*convertedAgent{openCode, gemini, qwen, pi}

var openCode = &convertedAgent{
	agent: &agent{
		name:    "opencode",
		program: "opencode-linux-*/bin/opencode",
		model: func(url string) options {
			provider := `{"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "` + url + `/v1", "apiKey": "x"}, "models": {"m": {}}}`
			return options{env: []string{
				`OPENCODE_CONFIG_CONTENT={"model": "mock/m", "provider": {"mock": ` + provider + `}}`, "npm_config_offline=true",
				"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1",
			}}
		},
		headless: []string{"run", "--title", "t", prompt},
		allow:    func([]string) []string { return []string{"--auto"} },
		toolName: func(_, server, tool string) string { return server + "_" + tool },
		shell:    func(command string) call { return call{"bash", args{"command": command, "description": "Run"}} },
		delegate: func(subagent string) call {
			return call{"task", args{"subagent_type": subagent, "description": "Work", "prompt": "Work."}}
		},
	},
	// It would try npm at each start, and wait a minute for a lock that the last try has left.
	files: func(string) files {
		return files{
			".config/opencode/node_modules/.keep": "",
			".config/opencode/package-lock.json":  `{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}`,
		}
	},
	command: func(name, args string) []string { return []string{"run", "--title", "t", "--command", name, args} },
	write:   func(file string) call { return call{"write", args{"filePath": file, "content": "x"}} },
	read:    func(file string) call { return call{"read", args{"filePath": file}} },
}

var gemini = &convertedAgent{
	agent: &agent{
		name:    "gemini",
		program: "@google/gemini-cli/bundle/gemini.js",
		model: func(url string) options {
			return options{
				args: []string{"-m", "gemini-2.5-flash"},
				env:  []string{"GEMINI_API_KEY=x", "GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true"},
			}
		},
		headless: []string{"-p", prompt},
		allow:    yolo,
		toolName: func(_, server, tool string) string { return "mcp_" + server + "_" + tool },
		shell:    runShellCommand,
		delegate: func(subagent string) call {
			return call{"invoke_agent", args{"agent_name": subagent, "prompt": "Work."}}
		},
	},
	files:   func(string) files { return files{".gemini/settings.json": signedIn("gemini-api-key")} },
	command: slashCommand,
	skill:   func(_ request, name string) call { return call{"activate_skill", args{"name": name}} },
	write:   writeFile,
	read:    readFile,
}

var qwen = &convertedAgent{
	agent: &agent{
		name:    "qwen",
		program: "@qwen-code/qwen-code/cli-entry.js",
		model: func(url string) options {
			return options{env: []string{"OPENAI_API_KEY=x", "OPENAI_BASE_URL=" + url + "/v1", "OPENAI_MODEL=qwen3-coder-plus", "QWEN_CODE_NO_RELAUNCH=true"}}
		},
		headless: []string{"-p", prompt},
		allow:    yolo,
		toolName: func(_, server, tool string) string { return "mcp__" + server + "__" + tool },
		shell:    runShellCommand,
		delegate: func(subagent string) call {
			return call{"agent", args{"subagent_type": subagent, "description": "Work", "prompt": "Work.", "run_in_background": false}}
		},
	},
	files:   func(string) files { return files{".qwen/settings.json": signedIn("openai")} },
	command: slashCommand,
	find:    func(tool string) call { return call{"tool_search", args{"query": "select:" + tool}} },
	invoke:  func(tool string) call { return call{"tool_call", args{"name": tool, "arguments": args{}}} },
	skill:   func(_ request, name string) call { return call{"skill", args{"skill": "kit:" + name}} },
	write:   writeFile,
	read:    readFile,
}

var pi = &convertedAgent{
	agent: &agent{
		name:    "pi",
		program: "@earendil-works/pi-coding-agent/dist/bundle/cli.js",
		model: func(string) options {
			return options{args: []string{"--model", "mock/m"}, env: []string{"PI_OFFLINE=1"}}
		},
		headless: []string{"-p", prompt},
		allow:    func([]string) []string { return nil },
		toolName: func(_, server, tool string) string { return "mcp__" + server + "__" + tool },
		shell:    func(command string) call { return call{"bash", args{"command": command}} },
	},
	files: func(url string) files {
		provider := `{"baseUrl": "` + url + `/v1", "api": "openai-completions", "apiKey": "x", "models": [{"id": "m"}]}`
		return files{".pi/agent/models.json": `{"providers": {"mock": ` + provider + `}}`}
	},
	command: slashCommand,
	find:    func(tool string) call { return call{"tool_search", args{"query": tool}} },
	skill: func(r request, name string) call {
		return call{"read", args{"path": regexp.MustCompile(`/[^<>\s]+/` + name + `/SKILL.md`).FindString(r.text)}}
	},
	write: func(file string) call { return call{"write", args{"path": file, "content": "x"}} },
	read:  func(file string) call { return call{"read", args{"path": file}} },
}

func yolo([]string) []string                  { return []string{"--yolo"} }
func slashCommand(name, args string) []string { return []string{"-p", "/" + name + " " + args} }
func runShellCommand(command string) call     { return call{"run_shell_command", args{"command": command}} }
func writeFile(file string) call              { return call{"write_file", args{"file_path": file, "content": "x"}} }
func readFile(file string) call               { return call{"read_file", args{"file_path": file}} }

func signedIn(kind string) string {
	return `{"security": {"auth": {"selectedType": "` + kind + `"}}, "privacy": {"usageStatisticsEnabled": false}}`
}

// newConvertedHome has these agents on its PATH, with the Node that they need.
func newConvertedHome(t testing.TB) *home {
	t.Helper()
	node := harness.OptIn(t, "PLUGRACK_TEST_NODE")
	h := newHome(t)
	if err := os.Symlink(node, filepath.Join(h.Bin, "node")); err != nil {
		t.Fatal(err)
	}
	h.Setenv("NODE_COMPILE_CACHE=" + filepath.Join(harness.SharedDir(), "node"))
	for _, a := range convertedAgents {
		h.addProgram(a.agent)
	}
	return h
}

// A convertedSession is a session that knows how its agent reaches a server's tools.
type convertedSession struct {
	*session
	row *convertedAgent
}

func (h *home) startConverted(a *convertedAgent, commandLine ...string) convertedSession {
	h.T.Helper()
	s, cmd := h.prepareConverted(a, commandLine)
	s.process = harness.Start(h.T, cmd)
	s.await()
	return s
}

func (h *home) prepareConverted(a *convertedAgent, commandLine []string) (convertedSession, *exec.Cmd) {
	s, cmd := h.prepare(a.agent, commandLine)
	harness.WriteFiles(h.T, h.Home, a.files(s.model.url))
	return convertedSession{s, a}, cmd
}

// useServer calls a server's tool, and returns its result or "" if the agent does not offer it.
func (s convertedSession) useServer(server, tool string) string {
	s.t.Helper()
	name := s.agent.toolName("", server, tool)
	if s.row.find != nil && len(s.toolsEnding(name)) == 0 {
		s.call(s.row.find(name))
	}
	switch {
	case len(s.toolsEnding(name)) > 0:
		return s.use(name)
	case s.row.invoke != nil:
		return s.call(s.row.invoke(name))
	}
	return ""
}
