package agent

import (
	"os"
	"path"
	"slices"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/conffile"
	"github.com/plugrack/plugrack/plugins/internal/hook"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

var qwen = profile{
	Dialect: view.Dialect{
		Agent:        string(Qwen),
		Title:        "Qwen Code",
		Format:       manifest.FormatGemini,
		AdaptServer:  adaptForQwen,
		ToolPrefix:   func(_, server string) string { return "mcp__" + server + "__" },
		LiteralText:  true,
		StrictSkills: true,
		Convert: &view.Conversion{
			Extension: &view.Extension{
				Manifest: "qwen-extension.json",
				Unwanted: []string{".qwen-extension-install.json", ".env", "plugin.json", "workflows"},
			},
			CommandFile: qwenCommand,
			Tools: hook.Tools{MCP: "mcp__", BuiltIn: map[string]hook.Tool{
				"run_shell_command": hook.Like("Bash"),
				"monitor":           hook.Like("Bash", "Monitor"),
				"read_file":         hook.Like("Read"),
				"write_file":        hook.Like("Write"),
				"edit":              hook.Like("Edit", "MultiEdit"),
				"glob":              hook.Like("Glob"),
				"list_directory":    hook.Like("LS", "Glob"),
				"grep_search":       hook.Like("Grep"),
				"web_fetch":         hook.Like("WebFetch"),
				"web_search":        hook.Like("WebSearch"),
				"todo_write":        hook.Like("TodoWrite"),
				"skill":             hook.Like("Skill"),
				"agent":             hook.Like("Agent", "Task"),
			}},
			Events: sameEvents("PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "SessionStart", "SessionEnd",
				"Stop", "StopFailure", "SubagentStart", "SubagentStop", "PreCompact", "PostCompact", "Notification", "PermissionRequest"),
		},
	},
	route:          &extensions{manifests: []string{"qwen-extension.json", "plugin.json"}, forget: correctQwenRecords},
	home:           ".qwen",
	homeVariable:   "QWEN_HOME",
	parts:          map[manifest.PartKind]string{manifest.PartCommands: "", manifest.PartAgents: "", manifest.PartHooks: ""},
	userSkills:     []string{sharedSkills},
	projectSkills:  []string{".qwen/skills", sharedSkills},
	nameCharacters: "-_.",
	oneViewList:    true,
	oneServerList:  true,
}

// adaptForQwen goes by the field, where others go by "type": to Qwen, "url" means SSE.
func adaptForQwen(entry *view.ServerEntry, server manifest.Server) error {
	if entry.URL != "" && server.Transport == manifest.TransportHTTP {
		entry.HTTPURL = entry.URL
		entry.URL = ""
	}
	return nil
}

func qwenCommand(c view.Command) (string, []byte, error) {
	c.Body = c.ExtensionPrompt()
	return path.Join("commands", c.Plugin, c.Name+".md"), c.Markdown(), nil
}

// correctQwenRecords drops Qwen's copy of the switches, which would hold for a later extension of the same name.
func correctQwenRecords(home Home, gone []string) {
	type state struct {
		Extensions map[string]struct{ Name string }
	}
	for _, name := range []string{"state.json", "state.previous.json"} {
		file := home.Path("extension-store", name)
		info, err := os.Stat(file)
		if err != nil {
			continue
		}
		// Qwen mends a file that cannot be read.
		_ = conffile.Update(file, func(s state) ([]conffile.Edit, error) {
			var edits []conffile.Edit
			for id, extension := range s.Extensions {
				if slices.Contains(gone, extension.Name) {
					edits = append(edits, conffile.Delete("extensions", id))
				}
			}
			return edits, nil
		})
		// Keep the time: Qwen trusts the newer of this file and its switches, and does not start on a tie.
		_ = os.Chtimes(file, time.Time{}, info.ModTime())
	}
}
