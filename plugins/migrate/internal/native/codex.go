package native

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/alter"
	"github.com/plugrack/plugrack/plugins/internal/conffile"
	"github.com/plugrack/plugrack/plugins/internal/disk"
	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/manifest"
)

type codexSetup struct {
	Marketplaces map[string]struct {
		Type        string `toml:"source_type"`
		Source, Ref string
		Sparse      []string `toml:"sparse_paths"`
	}
	Plugins  map[string]table
	Servers  map[string]table `toml:"mcp_servers"`
	Projects map[string]table
	Hooks    struct {
		State map[string]struct{ Enabled *bool }
	}
	Skills struct{ Config []codexSkillRule }
}

// A codexSkillRule names a skill, or gives the path of its file.
type codexSkillRule struct {
	Name, Path string
	Enabled    bool
}

// codexServerSettings are those of a server's entry that Codex also takes for a plugin's server.
var codexServerSettings = []string{"enabled_tools", "disabled_tools", "default_tools_approval_mode", "tools", "startup_timeout_sec", "tool_timeout_sec"}

func readCodexSetup(r *reader) error {
	file := r.home.Path("config.toml")
	setup, err := conffile.Read[codexSetup](file)
	if err != nil {
		return err
	}
	r.projects = slices.Collect(maps.Keys(setup.Projects))
	setup.readMarketplaces(r)
	for _, id := range slices.Sorted(maps.Keys(setup.Plugins)) {
		if n := setup.plugin(r, file, id); n.Dir != "" { // Codex runs only what is in its cache
			r.Copies = append(r.Copies, n)
			r.addClones(n.Dir)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(setup.Servers)) {
		r.Copies = append(r.Copies, codexServer(r, file, name, setup.Servers[name]))
	}
	r.each(Skill, func(n *Copy) {
		for _, rule := range setup.Skills.Config {
			if !rule.Enabled && (rule.Name == n.Name || disk.SameFolder(rule.folder(), n.Dir)) {
				n.refuse("it is turned off in %s", paths.Abbreviate(file))
			}
		}
	})
	return nil
}

func (rule codexSkillRule) folder() string {
	return strings.TrimSuffix(paths.ExpandHome(rule.Path), "/"+manifest.SkillFile)
}

func (s codexSetup) readMarketplaces(r *reader) {
	for _, name := range slices.Sorted(maps.Keys(s.Marketplaces)) {
		from := s.Marketplaces[name]
		m := Marketplace{Name: name, Origin: Origin{Source: from.Source, Ref: from.Ref}, Sparse: from.Sparse}
		if from.Type == "local" && strings.HasPrefix(name, "openai-") {
			m.BuiltIn = true
			m.Stays = "it comes with Codex's app, which keeps it up to date"
		}
		r.Marketplaces = append(r.Marketplaces, m)
	}
	r.Marketplaces = append(r.Marketplaces,
		Marketplace{Name: "openai-curated", Origin: Origin{Source: "openai/plugins"}, BuiltIn: true},
		Marketplace{Name: "openai-curated-remote", BuiltIn: true, Stays: "OpenAI serves it to your ChatGPT account"})
	// Codex finds the user's personal catalog by itself.
	if personal, _ := conffile.Read[struct{ Name string }](paths.InHome(".agents/plugins/marketplace.json")); personal.Name != "" {
		r.Marketplaces = append(r.Marketplaces, Marketplace{Name: personal.Name, Origin: Origin{Source: paths.InHome("")}})
	}
	r.addClones(append(subfolders(r.home.Path(".tmp", "marketplaces")), r.home.Path(".tmp", "plugins"))...)
}

func (s codexSetup) plugin(r *reader, file, id string) Copy {
	n := r.plugin(id)
	n.Dir = latest(subfolders(r.home.Path("plugins", "cache", n.Marketplace, n.Name)))
	n.Data = r.home.Path("plugins", "data", n.Name+"-"+n.Marketplace)

	settings := maps.Clone(s.Plugins[id])
	delete(settings, "enabled")
	n.carryTable(file, settings, "plugins", n.successor())
	// A hook's switch is carried. Its review is the user's to give again.
	for _, hook := range slices.Sorted(maps.Keys(s.Hooks.State)) {
		on := s.Hooks.State[hook].Enabled
		if place, found := strings.CutPrefix(hook, id+":"); found && on != nil && !*on {
			n.carryTable(file, table{"enabled": false}, "hooks", "state", n.successor()+":"+place)
		}
	}
	for _, rule := range s.Skills.Config {
		if folder, within := paths.Inside(n.Dir, rule.folder()); within && !rule.Enabled {
			n.OffSkills = append(n.OffSkills, folder)
		}
	}
	return n
}

// carryTable puts each of these settings under key.
func (n *Copy) carryTable(file string, settings table, key ...string) {
	alter.EachLeaf(key, settings, func(key []string, value any) {
		n.Carry = append(n.Carry, alter.Alteration{File: file, Key: key, Value: value})
	})
}

func latest(dirs []string) (newest string) {
	var newestInfo os.FileInfo
	for _, path := range dirs {
		if info, err := os.Stat(path); err == nil && (newestInfo == nil || info.ModTime().After(newestInfo.ModTime())) {
			newest = path
			newestInfo = info
		}
	}
	return newest
}

func codexServer(r *reader, file, name string, entry table) Copy {
	n := r.server(file, entry, "mcp_servers", name)
	n.refuseOthers(entry, append([]string{"enabled", "env_vars", "http_headers", "env_http_headers", "bearer_token_env_var"}, codexServerSettings...)...)
	if entry["enabled"] == false {
		n.refuse("it is turned off")
	}
	env := map[string]string{}
	passed, _ := entry["env_vars"].([]any)
	for _, variable := range passed {
		name, isName := variable.(string)
		if !isName {
			n.refuse("it takes a variable from another machine")
		}
		env[name] = "${" + name + ":-}"
	}
	maps.Copy(env, n.Server.Env)
	n.Server.Env = env
	n.Server.Headers = codexHeaders(entry)
	if filepath.IsAbs(n.Server.Cwd) {
		n.Server.Dir = n.Server.Cwd
	}

	settings := table{}
	for _, field := range codexServerSettings {
		if entry[field] != nil {
			settings[field] = entry[field]
		}
	}
	n.carryTable(file, settings, "plugins", n.successor(), "mcp_servers", name)
	return n
}

func codexHeaders(entry table) map[string]string {
	headers := map[string]string{}
	literal, _ := entry["http_headers"].(table)
	for header, value := range literal {
		headers[header] = optionText(value)
	}
	variables, _ := entry["env_http_headers"].(table)
	for header, variable := range variables {
		headers[header] = "${" + optionText(variable) + "}"
	}
	if variable := optionText(entry["bearer_token_env_var"]); variable != "" {
		headers["Authorization"] = "Bearer ${" + variable + "}"
	}
	return headers
}
