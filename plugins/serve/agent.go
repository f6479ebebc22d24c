package serve

import "github.com/plugrack/plugrack/plugins/manifest"

// A client is how a connected agent runs a plugin's servers. The zero value is any other client.
type client struct {
	format manifest.Format
	// folders are the variables by which it names the plugin's root and data folders.
	folders []string
	// ownLimits is set if it applies a server's time limits itself, and lets its user change them.
	ownLimits bool
}

var connectedAgents = map[string]client{
	"claude": {
		format:  manifest.FormatClaude,
		folders: []string{"CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"},
	},
	"codex": {
		format:    manifest.FormatCodex,
		folders:   []string{"CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "PLUGIN_ROOT", "PLUGIN_DATA"},
		ownLimits: true,
	},
	"copilot": {
		format:  manifest.FormatCopilot,
		folders: []string{"CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "COPILOT_PLUGIN_ROOT", "COPILOT_PLUGIN_DATA", "PLUGIN_ROOT"},
	},
}
