package agent

import "github.com/plugrack/plugrack/plugins/manifest"

var copilot = profile{
	title:        "Copilot",
	homeVariable: "COPILOT_HOME",
	parts: map[manifest.PartKind]string{
		manifest.PartCommands: "",
		manifest.PartAgents:   "",
		manifest.PartHooks:    "",
		manifest.PartLSP:      "",
	},
	sharedSkills:  true,
	projectSkills: []string{".github/skills", ".agents/skills", ".claude/skills"},
}
