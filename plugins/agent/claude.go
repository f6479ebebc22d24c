package agent

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/conffile"
	"github.com/plugrack/plugrack/plugins/internal/disk"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

var claude = profile{
	Dialect: view.Dialect{
		Agent:      string(Claude),
		Title:      "Claude Code",
		Format:     manifest.FormatClaude,
		Manifests:  []string{".claude-plugin/plugin.json"},
		ToolPrefix: view.ClaudeToolPrefix,
		Variables:  manifest.FormatClaude.FolderVariables(),
	},
	route: &marketplace{
		file:          settingsFile,
		keys:          settingsKeys{},
		projectFiles:  []string{".claude/settings.json", ".claude/settings.local.json"},
		firstTreeWins: true,
		dir:           inStoreDir,
		views:         "views",
		tilde:         true,
		dataDir: func(set, name string) string {
			return filepath.Join("plugins", "data", strings.ReplaceAll(name, ".", "-")+"-"+set)
		},
		takesOptions: true,
		extend:       correctClaudeRecords,
	},
	home:         ".claude",
	homeVariable: "CLAUDE_CONFIG_DIR",
	parts: map[manifest.PartKind]string{
		manifest.PartCommands:     "",
		manifest.PartAgents:       "",
		manifest.PartHooks:        "",
		manifest.PartLSP:          "",
		manifest.PartOutputStyles: "",
		manifest.PartMonitors:     "",
		manifest.PartChannels:     "",
		manifest.PartWorkflows:    "",
		manifest.PartThemes:       "",
		manifest.PartSettings:     "",
		manifest.PartBin:          "",
	},
	projectSkills:  []string{".claude/skills"},
	nameCharacters: "-_.",
	twoNames:       true,
}

// ClaudeStateFile returns the path of Claude's .claude.json, which lies beside its default home and inside any other.
func ClaudeStateFile(home Home) string {
	const file = ".claude.json"
	if home.Override {
		return home.Path(file)
	}
	return filepath.Join(filepath.Dir(home.Dir), file)
}

// correctClaudeRecords mends what Claude's sessions have noted of the marketplace. It would
// look in a former folder for one more session, and list what is gone as broken.
func correctClaudeRecords(at site, dir string, offers []builtView) error {
	type known map[string]struct{ InstallLocation string }
	moved := dir == ""
	err := conffile.Update(at.home.Path("plugins", "known_marketplaces.json"), func(file known) ([]conffile.Edit, error) {
		entry, listed := file[at.set]
		switch {
		case !listed || disk.SameFolder(entry.InstallLocation, dir):
			return nil, nil
		case dir == "":
			return []conffile.Edit{conffile.Delete(at.set)}, nil
		}
		moved = true
		return []conffile.Edit{conffile.Set(dir, at.set, "source", "path"), conffile.Set(dir, at.set, "installLocation")}, nil
	})
	kept := map[string]bool{}
	for _, o := range offers {
		kept[at.id(o.name)] = !moved
	}
	type installed struct{ Plugins map[string]json.RawMessage }
	err = errors.Join(err, conffile.Update(at.home.Path("plugins", "installed_plugins.json"), func(file installed) ([]conffile.Edit, error) {
		var edits []conffile.Edit
		for id := range file.Plugins {
			if strings.HasSuffix(id, at.id("")) && !kept[id] {
				edits = append(edits, conffile.Delete("plugins", id))
			}
		}
		return edits, nil
	}))
	if moved {
		err = errors.Join(err, os.RemoveAll(at.home.Path("plugins", "cache", at.set)))
		clearClaudeState(at, dir == "")
	}
	return err
}

// clearClaudeState takes views off Claude's list of uninstalled plugins and, when leaving, out of its counts.
func clearClaudeState(at site, leaving bool) {
	type state struct {
		DeclinedPlugins []string
		PluginUsage     map[string]json.RawMessage
	}
	isView := func(id string) bool { return strings.HasSuffix(id, at.id("")) }
	// A file that cannot be read declines nothing.
	_ = conffile.Update(ClaudeStateFile(at.home), func(s state) ([]conffile.Edit, error) {
		var edits []conffile.Edit
		if slices.ContainsFunc(s.DeclinedPlugins, isView) {
			edits = append(edits, conffile.Set(slices.DeleteFunc(s.DeclinedPlugins, isView), "declinedPlugins"))
		}
		for id := range s.PluginUsage {
			if leaving && isView(id) {
				edits = append(edits, conffile.Delete("pluginUsage", id))
			}
		}
		return edits, nil
	})
}
