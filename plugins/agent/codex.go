package agent

import "github.com/plugrack/plugrack/plugins/manifest"

var codex = profile{
	title:        "Codex",
	homeVariable: "CODEX_HOME",
	parts: map[manifest.PartKind]string{
		manifest.PartCommands: "commands become skills",
		manifest.PartHooks:    "hooks wait for your review in Codex",
	},
	sharedSkills:  true,
	projectSkills: []string{".agents/skills", ".codex/skills"},
}
