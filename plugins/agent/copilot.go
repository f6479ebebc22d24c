package agent

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/plugins/manifest"
)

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

	toolPrefix:    func(_, server string) string { return server + "-" },
	oneServerList: true,
	adapt:         adaptForCopilot,

	readConfig: readCopilotConfig,
	settings:   settingsFile,
	install:    "install",
	// Its own uninstall would leave the key, and fails once the plugin has left the marketplace.
	unregister: []string{"marketplace", "remove", marketplaceName, "--force"},
}

func adaptForCopilot(entry *serverEntry, _ manifest.Server) error {
	if entry.URL == "" {
		entry.Cwd = "." // or it would start the server in the view, not in the project
	}
	return nil
}

func readCopilotConfig(home string) (config, error) {
	c, err := readSettings(filepath.Join(home, settingsFile))
	if err != nil {
		return config{}, err
	}
	// Copilot runs without a server list that it cannot read, so nothing in such a list can collide.
	var file struct {
		Servers map[string]json.RawMessage `json:"mcpServers"`
	}
	_ = readJSONC(filepath.Join(home, "mcp-config.json"), &file)
	c.servers = append(slices.Collect(maps.Keys(file.Servers)), "github-mcp-server")

	// A plugin installed straight from a repository has no key in the settings.
	var state struct {
		InstalledPlugins []struct {
			Name, Marketplace string
			Enabled           bool
		}
	}
	_ = readJSONC(filepath.Join(home, "config.json"), &state) // it serves only for a warning
	for _, plugin := range state.InstalledPlugins {
		if plugin.Marketplace == "" {
			c.plugins[plugin.Name] = plugin.Enabled
		}
	}
	return c, nil
}
