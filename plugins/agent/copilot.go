package agent

import (
	"encoding/json"
	"maps"
	"os"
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
		entry.Cwd = "${PWD}" // or it would start the server in the view, not in the project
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
	direct, _ := os.ReadDir(filepath.Join(home, "installed-plugins", "_direct"))
	for _, entry := range direct {
		for _, place := range []string{"plugin.json", ".claude-plugin/plugin.json", ".github/plugin/plugin.json"} {
			var plugin struct{ Name string }
			if readJSONC(filepath.Join(home, "installed-plugins", "_direct", entry.Name(), place), &plugin) == nil && plugin.Name != "" {
				c.plugins[plugin.Name] = true
			}
		}
	}
	return c, nil
}
