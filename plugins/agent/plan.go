package agent

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// A planned view is what one agent should have of one plugin.
type planned struct {
	plugin Plugin
	spec   view.Spec
	// withheld is set if the plugin is not for this agent, or nothing in it is.
	withheld bool
	aliases  map[string]string // of its servers, on or off
	skills   []string          // their names in an agent that has one list of them
	notes    []string
}

// plan works out the views of one set. earlier gives the names that they have had.
func (h *hub) plan(home Home, c config, set Set, earlier map[string]Delivery) []*planned {
	profile := home.Agent.profile()
	own := FindSkills([]Home{home}, "").without(c.leaving)
	views := make([]*planned, len(set.Plugins))
	for i, p := range set.Plugins {
		share := p.Share(home.Agent, own)
		v := &planned{plugin: p, withheld: !p.For(home.Agent) || p.Err == nil && share.Empty(), aliases: map[string]string{}}
		v.spec = view.Spec{
			Dialect: &profile.Dialect, Plugin: p.Name, KeepName: profile.twoNames && !p.Renamed,
			Version: p.Version, PackageDigest: p.Digest, Package: p.Package.For(profile.Format), Entry: p.Entry, Files: p.Files, Modules: p.Modules,
			Store: h.options.Store, Launcher: h.options.Launcher.Path(), Data: p.Data, Settings: p.Settings,
			Skills: share.Skills, Parts: share.Parts,
		}
		if set.Project != nil {
			v.spec.Project = set.Project.Key
		}
		for _, server := range share.Servers {
			s := view.Server{Server: server, Alias: server.Name, Direct: slices.Contains(p.Direct, server.Name)}
			if key := p.Shared[server.Name]; key != "" && key == sharedKey(server, p.Files) && !s.Direct {
				s.Shared = key
			}
			v.spec.Servers = append(v.spec.Servers, s)
		}
		views[i] = v
	}
	nameViews(views, profile.nameCharacters, earlier)
	if profile.oneViewList {
		qualifyViews(views, set.Name, c.taken)
	}
	if profile.oneSkillList {
		nameSkills(views, c.skills, earlier)
	}
	if profile.oneServerList {
		nameServers(views, c.servers, earlier)
	}
	return views
}

// sharedKey disregards that an agent starts a server in its plugin, unless the server names a file there.
func sharedKey(server manifest.Server, files fs.FS) string {
	inPackage := func(arg string) bool {
		_, err := fs.Stat(files, path.Clean(arg[strings.IndexByte(arg, '=')+1:]))
		return err == nil
	}
	server.StartsInRoot = server.StartsInRoot && slices.ContainsFunc(server.Args, inPackage)
	return server.SharedKey()
}

// options returns the plain settings that have a value, in the types that the manifest gives them.
func (v *planned) options() map[string]option {
	options := map[string]option{}
	for _, setting := range v.spec.Package.UserConfig {
		text := v.plugin.Settings[setting.Key]
		if text == "" {
			continue
		}
		o := option{value: text, isDefault: v.plugin.Values[setting.Key] == ""}
		if number, err := strconv.ParseFloat(text, 64); err == nil && setting.Type == "number" && number-number == 0 { // JSON has no NaN or infinity
			o.value = number
		}
		if flag, err := strconv.ParseBool(text); err == nil && setting.Type == "boolean" {
			o.value = flag
		}
		options[setting.Key] = o
	}
	return options
}
