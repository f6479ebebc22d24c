package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/conffile"
	"github.com/plugrack/plugrack/plugins/words"
)

type claudeSettings struct {
	ExtraKnownMarketplaces knownMarketplaces
	EnabledPlugins         map[string]json.RawMessage
	// StrictKnownMarketplaces, in an administrator's file, lists the only marketplaces that may be added.
	StrictKnownMarketplaces []json.RawMessage

	Permissions    struct{ Allow, Ask, Deny []string }
	Hooks          map[string][]struct{ Matcher string }
	SkillOverrides map[string]json.RawMessage
}

// claudeState is what Claude keeps in .claude.json.
type claudeState struct {
	MCPServers map[string]table
	Projects   map[string]struct {
		MCPServers         map[string]json.RawMessage
		DisabledMCPServers []string
	}
}

type claudeInstall struct{ Scope, InstallPath, GitCommitSha string }

func claudeStateFile(home Home) string {
	const file = ".claude.json"
	if home.Override {
		return filepath.Join(home.Dir, file)
	}
	return filepath.Join(filepath.Dir(home.Dir), file)
}

func readClaudesSetup(r *setupReader) error {
	settings, err := conffile.Read[claudeSettings](r.inHome(settingsFile))
	if err != nil {
		return err
	}
	state, err := conffile.Read[claudeState](claudeStateFile(r.home))
	if err != nil {
		return err
	}
	r.projects = slices.Sorted(maps.Keys(state.Projects))
	if err := errors.Join(readClaudesMarketplaces(r, settings), readClaudesPlugins(r)); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(state.MCPServers)) {
		n := r.server(claudeStateFile(r.home), state.MCPServers[name], "mcpServers", name)
		n.refuseOthers(state.MCPServers[name])
		r.Natives = append(r.Natives, n)
	}
	nameClaudesProjectServers(r, state)
	carryClaudesRules(r, settings, state)
	applyManagedSettings(r)
	return nil
}

// nameClaudesProjectServers lists the servers that were added for one folder, as "claude mcp add" does by default.
func nameClaudesProjectServers(r *setupReader, state claudeState) {
	folders := map[string][]string{}
	for _, root := range r.projects {
		for name := range state.Projects[root].MCPServers {
			folders[name] = append(folders[name], abbreviate(root))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		r.Natives = append(r.Natives, Native{
			Agent: r.Agent, Kind: NativeServer, Name: name, ID: name, Stays: "it was added for " + words.Some(folders[name]) + " alone",
		})
	}
}

func readClaudesMarketplaces(r *setupReader, settings claudeSettings) error {
	known, err := conffile.Read[knownMarketplaces](r.inHome("plugins", "known_marketplaces.json"))
	all := knownMarketplaces{}
	maps.Copy(all, known)
	maps.Copy(all, settings.ExtraKnownMarketplaces)
	r.addKnownMarketplaces(all)
	r.addClones(subfolders(r.inHome("plugins", "marketplaces"))...)
	return err
}

func readClaudesPlugins(r *setupReader) error {
	type record struct{ Plugins map[string][]claudeInstall }
	installed, err := conffile.Read[record](r.inHome("plugins", "installed_plugins.json"))
	if err != nil {
		return err
	}
	// On macOS they are in the keychain, and this file is absent.
	type credentials struct{ PluginSecrets map[string]table }
	secrets, err := conffile.Read[credentials](r.inHome(".credentials.json"))
	if err != nil {
		return fmt.Errorf("%s cannot be read; mend it, or log in to Claude Code again", r.inHome(".credentials.json")) // the cause may quote it
	}
	ids := slices.AppendSeq(slices.Collect(maps.Keys(installed.Plugins)), maps.Keys(r.config.plugins))
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		installs := installed.Plugins[id]
		n := r.plugin(id)
		if i := slices.IndexFunc(installs, func(in claudeInstall) bool { return in.Scope == "user" }); i >= 0 {
			n.Dir = installs[i].InstallPath
			n.Commit = installs[i].GitCommitSha
		}
		switch {
		case slices.ContainsFunc(installs, func(in claudeInstall) bool { return in.Scope == "managed" }):
			n.stay(managed)
		case n.Marketplace == "builtin" || n.Off && n.Dir == "": // a project's is named with that project
			continue
		}
		n.Data = r.inHome("plugins", "data", strings.NewReplacer("@", "-", ".", "-").Replace(id))
		n.Options = optionTexts(r.config.options[id], secrets.PluginSecrets[id])
		r.Natives = append(r.Natives, n)
	}
	return nil
}

// optionTexts spells values as Claude passes them to a hook.
func optionTexts(tables ...table) map[string]string {
	texts := map[string]string{}
	for _, options := range tables {
		for key, value := range options {
			texts[key] = optionText(value)
		}
	}
	return texts
}

func optionText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = optionText(item)
		}
		return strings.Join(items, ",")
	}
	text, _ := json.Marshal(value) // it was decoded from JSON
	return string(text)
}

const managed = "an administrator's settings decide on it"

// applyManagedSettings keeps all in place if Claude would refuse plugrack's marketplace.
func applyManagedSettings(r *setupReader) {
	dir := "/etc/claude-code"
	if runtime.GOOS == "darwin" {
		dir = "/Library/Application Support/ClaudeCode"
	}
	files := []string{filepath.Join(dir, "managed-settings.json")}
	more, _ := os.ReadDir(filepath.Join(dir, "managed-settings.d")) // few machines have it
	for _, entry := range more {
		files = append(files, filepath.Join(dir, "managed-settings.d", entry.Name()))
	}
	for _, file := range files {
		policy, _ := conffile.Read[claudeSettings](file) // one that the user cannot read, Claude cannot either
		for i := range r.Natives {
			n := &r.Natives[i]
			if policy.StrictKnownMarketplaces != nil {
				n.stay("%s allows only the marketplaces that it lists", file)
			}
			if policy.EnabledPlugins[n.ID] != nil {
				n.stay(managed)
			}
			policy.carryRules(n, file, false)
		}
	}
}
