package agent

import (
	_ "embed"
	"errors"
	"regexp"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/hook"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

//go:embed scripts/pi.js
var piScript string

var pi = profile{
	Dialect: view.Dialect{
		Agent:        string(Pi),
		Title:        "pi",
		AdaptServer:  adaptForPi,
		ToolPrefix:   func(_, server string) string { return "mcp__" + strings.ReplaceAll(server, "-", "_") + "__" },
		LiteralText:  true,
		StrictSkills: true,
		Convert: &view.Conversion{
			CommandFile: piCommand,
			Tools: hook.Tools{MCP: "mcp__", BuiltIn: map[string]hook.Tool{
				"bash":  hook.Like("Bash"),
				"read":  hook.Like("Read").With("path", "file_path"),
				"write": hook.Like("Write").With("path", "file_path"),
				"edit":  hook.Like("Edit", "MultiEdit").With("path", "file_path").With("oldText", "old_string").With("newText", "new_string"),
				"find":  hook.Like("Glob"),
				"grep":  hook.Like("Grep"),
				"ls":    hook.Like("LS"),
			}},
			Events: sameEvents("PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "SessionStart", "SessionEnd", "Stop", "PreCompact"),
		},
	},
	route:          &script{dir: "extensions", adapter: piScript, serverFiles: []string{"mcp.json"}},
	home:           ".pi/agent",
	homeVariable:   "PI_CODING_AGENT_DIR",
	parts:          map[manifest.PartKind]string{manifest.PartCommands: "", manifest.PartHooks: ""},
	userSkills:     []string{sharedSkills},
	projectSkills:  []string{".pi/skills", sharedSkills},
	nameCharacters: "-_.",
	oneServerList:  true,
	oneSkillList:   true,
	mayNotAsk:      true,
}

func adaptForPi(entry *view.ServerEntry, server manifest.Server) error {
	if entry.URL != "" && server.Transport == manifest.TransportSSE {
		return errors.New("SSE is not a transport of pi")
	}
	entry.Timeout = int64(callTimeout(server).Seconds())
	return nil
}

// piCommand makes up for what Claude does by itself: it runs !`commands`, and appends arguments that have no place.
func piCommand(c view.Command) (string, []byte, error) {
	if strings.Contains(c.Body, "!`") {
		c.Body = "First run each command that is written as !`command` below, and read its output in its place.\n\n" + c.Body
	}
	if !regexp.MustCompile(`\$(ARGUMENTS|[1-9])`).MatchString(c.Body) {
		c.Body += "\n$ARGUMENTS"
	}
	return ".plugrack/commands/" + c.Plugin + ":" + c.Name + ".md", c.Markdown(), nil
}
