package agent

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/plugrack/plugrack/plugins/internal/disk"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

var codex = profile{
	Dialect: view.Dialect{
		Agent:          string(Codex),
		Title:          "Codex",
		Format:         manifest.FormatCodex,
		Manifests:      []string{".codex-plugin/plugin.json", ".claude-plugin/plugin.json"},
		Portable:       true,
		AdaptServer:    adaptForCodex,
		ToolPrefix:     func(_, server string) string { return "mcp__" + strings.ReplaceAll(server, "-", "_") + "__" },
		Variables:      manifest.FormatCodex.FolderVariables(),
		LiteralText:    true,
		NestedSkills:   view.InAnyFolder,
		SkillPolicy:    "agents/openai.yaml",
		CommandSkills:  ".codex-plugin/migrated-command-skills",
		ExportSubagent: codexSubagent,
		Hooks:          view.HookDialect{Lacks: []string{"http", "prompt", "agent"}, ShellOnly: true, IgnoresIf: true},
	},
	route: &marketplace{
		file:         "config.toml",
		keys:         codexKeys{},
		projectFiles: []string{".codex/config.toml"},
		readMore:     func(_ Home, c *config) { c.servers["codex_apps"] = "" },
		dir:          inStoreDir,
		// Its list of skills has a budget, and it shortens their paths only under plugins/cache.
		views:         "plugins/cache/views",
		versionFolder: codexVersion,
		dataDir:       func(set, name string) string { return filepath.Join("plugins", "data", name+"-"+set) },
		extend: func(at site, _ string, offers []builtView) error {
			if at.set != UserSet {
				return linkCodexCache(at, offers)
			}
			return errors.Join(linkCodexCache(at, offers), copyCodexSubagents(at, at.home.Path("agents"), offers))
		},
		enterMore: copyCodexSubagentsTo,
	},
	home:         ".codex",
	homeVariable: "CODEX_HOME",
	trusts:       codexTrusts,
	parts: map[manifest.PartKind]string{
		manifest.PartCommands: "commands become skills",
		manifest.PartAgents:   "agents become Codex's own subagents",
		manifest.PartHooks:    "hooks wait for your review in Codex",
		manifest.PartApps:     "apps need a ChatGPT login, and do not pass the gateway",
	},
	userSkills:     []string{sharedSkills},
	projectSkills:  []string{".agents/skills", ".codex/skills"},
	nameCharacters: "-_.",
	oneServerList:  true,
	ownLimits:      true,
}

// codexVersion is the name that Codex would give its copy. Under any other it installs the plugin anew.
func codexVersion(spec *view.Spec) string {
	switch {
	case spec.ManifestVersion() != "":
		return spec.ManifestVersion()
	case spec.ReadsPortable():
		return "1.0.0"
	}
	return "local"
}

// linkCodexCache puts links where Codex would put its copies: it runs only what is in its cache.
func linkCodexCache(at site, offers []builtView) error {
	cache := at.home.Path("plugins", "cache", at.set)
	offered := map[string]bool{}
	var failures []error
	for _, o := range offers {
		offered[o.name] = true
		failures = append(failures, disk.SetLink(filepath.Join(cache, o.name), o.folder.Dir))
	}
	failures = append(failures, disk.KeepOnly(cache, func(name string) bool { return offered[name] }))
	disk.RemoveEmpty(cache)
	return errors.Join(failures...)
}

func codexSubagent(a view.Subagent) ([]byte, error) {
	file := struct {
		Name         string `toml:"name"`
		Description  string `toml:"description"`
		Sandbox      string `toml:"sandbox_mode,omitempty"`
		Instructions string `toml:"developer_instructions,multiline"`
	}{Name: a.Name, Description: a.Description, Instructions: a.Instructions}
	if a.ReadOnly {
		file.Sandbox = "read-only"
	}
	return toml.Marshal(file)
}

// copyCodexSubagents keeps the files named PLUGIN@SET.*.toml in step; all others there are the user's.
func copyCodexSubagents(at site, dir string, offers []builtView) error {
	wanted := map[string]bool{}
	var failures []error
	for _, o := range offers {
		for _, file := range o.subagents {
			name := at.id(o.name) + "." + file
			wanted[name] = o.on
			if !o.on || !o.fresh && disk.Exists(filepath.Join(dir, name)) {
				continue
			}
			data, err := os.ReadFile(filepath.Join(o.folder.Root(), view.SubagentDir, file))
			if err == nil {
				err = writeChanged(filepath.Join(dir, name), data)
			}
			failures = append(failures, err)
		}
	}
	failures = append(failures, disk.KeepOnly(dir, func(name string) bool { return wanted[name] || !strings.Contains(name, at.id("")+".") }))
	return errors.Join(failures...)
}
