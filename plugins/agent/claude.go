package agent

import (
	"path/filepath"

	"github.com/plugrack/plugrack/plugins/manifest"
)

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

	toolPrefix: func(plugin, server string) string { return "mcp__plugin_" + plugin + "_" + server + "__" },
	adapt:      func(*serverEntry, manifest.Server) error { return nil }, // views are in its own format

	readConfig: func(home string) (config, error) { return readSettings(filepath.Join(home, settingsFile)) },
	settings:   settingsFile,
	install:    "install",
	uninstall:  "uninstall",
	unregister: []string{"marketplace", "remove", marketplaceName},
}
