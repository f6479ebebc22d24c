package agent

import (
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/plugins/internal/conffile"
	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

var copilot = profile{
	Dialect: view.Dialect{
		Agent:        string(Copilot),
		Title:        "Copilot",
		Format:       manifest.FormatCopilot,
		Manifests:    []string{".plugin/plugin.json", "plugin.json", ".github/plugin/plugin.json", ".claude-plugin/plugin.json"},
		Portable:     true,
		PortableDir:  "com.github.copilot/",
		ServerFiles:  []string{".github/mcp.json"},
		AdaptServer:  adaptForCopilot,
		ToolPrefix:   func(_, server string) string { return server + "-" },
		GrantPrefix:  func(_, server string) string { return server + "/" },
		Variables:    manifest.FormatCopilot.FolderVariables(),
		LiteralText:  true,
		StrictSkills: true,
		NestedSkills: view.OutsideSkills,
		FlatCommands: true,
		Hooks: view.HookDialect{
			CamelCase: true, Lacks: []string{"prompt", "agent", "mcp_tool"},
			NoEmptyMatcher: true, ShellOnly: true, IgnoresIf: true, StartsInRoot: true, TopLevelContext: true,
		},
	},
	route: &marketplace{
		file: settingsFile,
		keys: settingsKeys{},
		projectFiles: []string{
			".claude/settings.json", ".claude/settings.local.json", ".github/copilot/settings.json", ".github/copilot/settings.local.json",
		},
		readMore: readCopilotFiles,
		// Anywhere else, or through a link, it denies a skill its own references and scripts.
		dir:     func(at site) string { return at.home.Path("installed-plugins", at.set) },
		views:   "views",
		tilde:   true,
		dataDir: func(set, name string) string { return filepath.Join("plugin-data", set, name) },
	},
	// That mode reads only the records in config.json, and one of ours there would fail "copilot plugin update --all".
	caveat:       "editors that run copilot --acp will not see plugrack's plugins",
	home:         ".copilot",
	homeVariable: "COPILOT_HOME",
	trusts:       copilotTrusts,
	parts: map[manifest.PartKind]string{
		manifest.PartCommands:   "",
		manifest.PartAgents:     "",
		manifest.PartHooks:      "",
		manifest.PartLSP:        "",
		manifest.PartExtensions: "extensions run inside Copilot, and do not pass the gateway",
	},
	userSkills:     []string{sharedSkills},
	projectSkills:  []string{".github/skills", ".agents/skills", ".claude/skills"},
	nameCharacters: "-.",
	oneServerList:  true,
}

// copilotState is the part of Copilot's config.json that matters for delivery.
type copilotState struct {
	TrustedFolders   []string
	InstalledPlugins []struct {
		Name, Marketplace string
		Enabled           bool
	}
}

func adaptForCopilot(entry *view.ServerEntry, _ manifest.Server) error {
	if entry.URL == "" {
		entry.Cwd = "." // or the gateway would start in the view, and not know the project
	}
	return nil
}

func copilotTrusts(home Home, root string) bool {
	file, _ := conffile.Read[copilotState](home.Path("config.json"))
	return slices.ContainsFunc(file.TrustedFolders, func(dir string) bool {
		_, trusted := paths.Inside(dir, root)
		return trusted
	})
}

// readCopilotFiles passes over a damaged file, as Copilot does.
func readCopilotFiles(home Home, c *config) {
	type serverList struct {
		MCPServers map[string]struct{ URL string }
	}
	list, _ := conffile.Read[serverList](home.Path("mcp-config.json"))
	c.servers["github-mcp-server"] = ""
	for name, server := range list.MCPServers {
		c.servers[name] = server.URL
	}

	// A plugin installed straight from a repository has no key in the settings.
	path := home.Path("config.json")
	file, _ := conffile.Read[copilotState](path)
	for _, plugin := range file.InstalledPlugins {
		if plugin.Marketplace == "" {
			c.plugins[plugin.Name] = Switch{On: plugin.Enabled, File: path}
		}
	}
}
