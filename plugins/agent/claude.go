package agent

import "github.com/plugrack/plugrack/plugins/manifest"

var claude = profile{
	title:        "Claude Code",
	homeVariable: "CLAUDE_CONFIG_DIR",
	parts: map[manifest.PartKind]string{
		manifest.PartCommands:     "",
		manifest.PartAgents:       "",
		manifest.PartHooks:        "",
		manifest.PartLSP:          "",
		manifest.PartOutputStyles: "",
	},
	projectSkills: []string{".claude/skills"},
}
