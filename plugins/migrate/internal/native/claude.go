package native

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

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/conffile"
	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/words"
)

type claudeSettings struct {
	ExtraKnownMarketplaces knownMarketplaces
	EnabledPlugins         map[string]json.RawMessage
	PluginConfigs          map[string]struct{ Options table }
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

func readClaudeSetup(r *reader) error {
	settings, err := conffile.Read[claudeSettings](r.home.Path(settingsFile))
	if err != nil {
		return err
	}
	state, err := conffile.Read[claudeState](agent.ClaudeStateFile(r.home))
	if err != nil {
		return err
	}
	r.projects = slices.Sorted(maps.Keys(state.Projects))
	if err := errors.Join(readClaudeMarketplaces(r, settings), readClaudePlugins(r, settings)); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(state.MCPServers)) {
		n := r.server(agent.ClaudeStateFile(r.home), state.MCPServers[name], "mcpServers", name)
		n.refuseOthers(state.MCPServers[name])
		r.Copies = append(r.Copies, n)
	}
	nameClaudeProjectServers(r, state)
	carryClaudeRules(r, settings, state)
	applyManagedSettings(r)
	return nil
}

// nameClaudeProjectServers lists the servers that were added for one folder, as "claude mcp add" does by default.
func nameClaudeProjectServers(r *reader, state claudeState) {
	folders := map[string][]string{}
	for _, root := range r.projects {
		for name := range state.Projects[root].MCPServers {
			folders[name] = append(folders[name], paths.Abbreviate(root))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		r.Copies = append(r.Copies, Copy{
			Agent: r.Agent, Kind: Server, Name: name, ID: name, Stays: "it was added for " + words.Some(folders[name]) + " alone",
		})
	}
}

func readClaudeMarketplaces(r *reader, settings claudeSettings) error {
	known, err := conffile.Read[knownMarketplaces](r.home.Path("plugins", "known_marketplaces.json"))
	all := knownMarketplaces{}
	maps.Copy(all, known)
	maps.Copy(all, settings.ExtraKnownMarketplaces)
	r.addKnownMarketplaces(all)
	r.addClones(subfolders(r.home.Path("plugins", "marketplaces"))...)
	return err
}

func readClaudePlugins(r *reader, settings claudeSettings) error {
	type record struct{ Plugins map[string][]claudeInstall }
	installed, err := conffile.Read[record](r.home.Path("plugins", "installed_plugins.json"))
	if err != nil {
		return err
	}
	// On macOS they are in the keychain, and this file is absent.
	type credentials struct{ PluginSecrets map[string]table }
	secrets, err := conffile.Read[credentials](r.home.Path(".credentials.json"))
	if err != nil {
		return fmt.Errorf("%s cannot be read; mend it, or log in to Claude Code again", r.home.Path(".credentials.json")) // the cause may quote it
	}
	ids := slices.AppendSeq(slices.Collect(maps.Keys(installed.Plugins)), maps.Keys(r.switches))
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
			n.refuse(managedReason)
		case n.Marketplace == "builtin" || n.Off && n.Dir == "": // a project's is named with that project
			continue
		}
		n.Data = r.home.Path("plugins", "data", strings.NewReplacer("@", "-", ".", "-").Replace(id))
		n.Options = optionTexts(settings.PluginConfigs[id].Options, secrets.PluginSecrets[id])
		r.Copies = append(r.Copies, n)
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

const managedReason = "an administrator's settings decide on it"

// applyManagedSettings keeps all in place if Claude would refuse plugrack's marketplace.
func applyManagedSettings(r *reader) {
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
		for i := range r.Copies {
			n := &r.Copies[i]
			if policy.StrictKnownMarketplaces != nil {
				n.refuse("%s allows only the marketplaces that it lists", file)
			}
			if policy.EnabledPlugins[n.ID] != nil {
				n.refuse(managedReason)
			}
			policy.carryRules(n, file, false)
		}
	}
}
