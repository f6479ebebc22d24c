package agent

import (
	"path"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/plugrack/plugrack/plugins/internal/hook"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

var gemini = profile{
	Dialect: view.Dialect{
		Agent:        string(Gemini),
		Title:        "Gemini CLI",
		Format:       manifest.FormatGemini,
		AdaptServer:  adaptForGemini,
		ToolPrefix:   func(_, server string) string { return "mcp_" + server + "_" },
		LiteralText:  true,
		StrictSkills: true,
		Convert: &view.Conversion{
			Extension: &view.Extension{
				Manifest:  "gemini-extension.json",
				Unwanted:  []string{".gemini-extension-install.json", ".env"},
				OwnEvents: []string{"BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent", "BeforeModel", "AfterModel", "BeforeToolSelection", "PreCompress"},
			},
			CommandFile: geminiCommand,
			MaxToolName: 63,
			Tools: hook.Tools{MCP: "mcp_", BuiltIn: map[string]hook.Tool{
				"run_shell_command": hook.Like("Bash"),
				"read_file":         hook.Like("Read"),
				"read_many_files":   hook.Like("Read"),
				"write_file":        hook.Like("Write"),
				"replace":           hook.Like("Edit", "MultiEdit"),
				"glob":              hook.Like("Glob").With("dir_path", "path"),
				"list_directory":    hook.Like("LS", "Glob").With("dir_path", "path"),
				"grep_search":       hook.Like("Grep").With("dir_path", "path"),
				"web_fetch":         hook.Like("WebFetch"),
				"google_web_search": hook.Like("WebSearch"),
				"write_todos":       hook.Like("TodoWrite"),
				"activate_skill":    hook.Like("Skill").With("name", "skill"),
				"invoke_agent":      hook.Like("Agent", "Task").With("agent_name", "subagent_type"),
			}},
			Events: map[string]string{
				"PreToolUse": "BeforeTool", "PostToolUse": "AfterTool", "UserPromptSubmit": "BeforeAgent", "Stop": "AfterAgent",
				"SessionStart": "SessionStart", "SessionEnd": "SessionEnd", "Notification": "Notification", "PreCompact": "PreCompress",
			},
			CannotBlock:    []string{"PreCompact"},
			ListsAllSkills: true,
		},
	},
	route:          &extensions{manifests: []string{"gemini-extension.json"}},
	home:           ".gemini",
	homeVariable:   "GEMINI_CLI_HOME",
	belowVariable:  ".gemini",
	parts:          map[manifest.PartKind]string{manifest.PartCommands: "", manifest.PartAgents: "", manifest.PartHooks: ""},
	userSkills:     []string{sharedSkills},
	projectSkills:  []string{sharedSkills, ".gemini/skills"},
	nameCharacters: "-",
	oneViewList:    true,
	oneServerList:  true,
	oneSkillList:   true,
}

// adaptForGemini passes on the variables that a server needs, which Gemini would take for secrets and drop.
func adaptForGemini(entry *view.ServerEntry, server manifest.Server) error {
	if entry.URL != "" {
		return nil
	}
	names := slices.Clone(networkVariables)
	for _, v := range server.Variables() {
		if !v.Setting {
			names = append(names, v.Name)
		}
	}
	for _, name := range names {
		entry.Env[passPrefix+name] = "${" + name + ":-}"
	}
	return nil
}

func geminiCommand(c view.Command) (string, []byte, error) {
	data, err := toml.Marshal(map[string]string{"description": c.Description, "prompt": c.ExtensionPrompt()})
	return path.Join("commands", c.Plugin, c.Name+".toml"), data, err
}
