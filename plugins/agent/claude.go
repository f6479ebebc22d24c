package agent

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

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
	forget:     forgetDeclined,
}

// forgetDeclined takes views off Claude's list of uninstalled plugins, which its CLI has no command to clear.
func forgetDeclined(home Home) error {
	const stateFile, declinedKey = ".claude.json", "declinedPlugins"
	path := filepath.Join(filepath.Dir(home.Dir), stateFile)
	if home.Override {
		path = filepath.Join(home.Dir, stateFile)
	}
	data, err := readOptional(path)
	if err != nil {
		return err
	}
	doc, err := hujson.Parse(data)
	declined := member(asObject(&doc), declinedKey)
	if err != nil || declined == nil {
		return nil //nolint:nilerr // a file that Claude cannot read declines nothing
	}
	list, _ := declined.Value.(*hujson.Array)
	if list == nil || !slices.ContainsFunc(list.Elements, namesView) {
		return nil
	}
	if list.Elements = slices.DeleteFunc(list.Elements, namesView); len(list.Elements) == 0 {
		dropMembers(asObject(&doc), func(key string) bool { return key == declinedKey })
	}
	return rewriteFile(path, doc.Pack())
}

func namesView(v hujson.Value) bool { return strings.HasSuffix(stringOf(v), pluginID("")) }
