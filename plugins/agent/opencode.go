package agent

import (
	_ "embed"

	"github.com/plugrack/plugrack/plugins/internal/hook"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

//go:embed scripts/opencode.js
var openCodeScript string

var openCode = profile{
	Dialect: view.Dialect{
		Agent: string(OpenCode),
		Title: "OpenCode",
		AdaptServer: func(entry *view.ServerEntry, server manifest.Server) error {
			entry.Timeout = callTimeout(server).Milliseconds()
			return nil
		},
		ToolPrefix:   func(_, server string) string { return server + "_" },
		LiteralText:  true,
		StrictSkills: true,
		Convert: &view.Conversion{
			MaxToolName: 64,
			Tools: hook.Tools{BuiltIn: map[string]hook.Tool{
				"bash":        hook.Like("Bash"),
				"read":        hook.Like("Read").With("filePath", "file_path"),
				"write":       hook.Like("Write").With("filePath", "file_path"),
				"edit":        hook.Like("Edit", "MultiEdit").With("filePath", "file_path").With("oldString", "old_string").With("newString", "new_string"),
				"apply_patch": hook.Like("Edit", "Write").With("patchText", "new_string"),
				"glob":        hook.Like("Glob"),
				"grep":        hook.Like("Grep"),
				"webfetch":    hook.Like("WebFetch"),
				"websearch":   hook.Like("WebSearch"),
				"todowrite":   hook.Like("TodoWrite"),
				"skill":       hook.Like("Skill").With("name", "skill"),
				"task":        hook.Like("Agent", "Task"),
			}},
			Events:         sameEvents("PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart", "Stop", "PreCompact"),
			CannotBlock:    []string{"Stop", "PreCompact"},
			DeepSkills:     true,
			ListsAllSkills: true,
		},
	},
	route:          &script{dir: "plugins", adapter: openCodeScript, serverFiles: []string{"config.json", "opencode.json", "opencode.jsonc"}},
	home:           ".config/opencode",
	homeVariable:   "XDG_CONFIG_HOME",
	belowVariable:  "opencode",
	parts:          map[manifest.PartKind]string{manifest.PartCommands: "", manifest.PartAgents: "", manifest.PartHooks: ""},
	userSkills:     []string{sharedSkills, ".claude/skills"},
	projectSkills:  []string{".opencode/skills", sharedSkills, ".claude/skills"},
	nameCharacters: "-_.",
	oneServerList:  true,
	oneSkillList:   true,
}
