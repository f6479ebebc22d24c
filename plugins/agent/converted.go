package agent

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/conffile"
	"github.com/plugrack/plugrack/plugins/internal/disk"
	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// storedViews is the common part of the routes that keep their views in the store, and write nothing into a project.
type storedViews struct{}

const viewsName = "views"

func (storedViews) viewsDir(at site) string           { return at.inStore(at.set, viewsName) }
func (storedViews) leaf(*view.Spec) string            { return "" }
func (storedViews) projectFile() string               { return "" }
func (storedViews) isPreconfigured(site, config) bool { return false }

// check fails if another store serves the agent. In these routes, a set's source is its store's path.
func (storedViews) check(at site, c config) error {
	other := c.marketplaces[at.set]
	if other == "" || other == at.formerStore || disk.SameFolder(other, at.store) || !disk.Exists(recordPath(other, at.home.Agent)) {
		return nil
	}
	return fault.NameTaken.Errorf("%s already gets plugins from %s; disconnect it from that store first", at.home.Agent, other)
}

// removeEmptyUp removes dir and the folders above it while they are empty, short of the user's home.
func removeEmptyUp(dir string) {
	for home := paths.InHome(""); dir != home; dir = filepath.Dir(dir) {
		disk.RemoveEmpty(dir)
		if _, inHome := paths.Inside(home, filepath.Dir(dir)); disk.Exists(dir) || !inHome {
			return
		}
	}
}

// addOwnServers notes the user's servers in the files of an agent's home. It passes over a damaged file.
func (c config) addOwnServers(home Home, files ...string) {
	type servers map[string]struct {
		URL, HTTPURL string
		Command      json.RawMessage
	}
	type list struct{ MCPServers, MCP servers }
	for _, name := range files {
		file, _ := conffile.Read[list](home.Path(name))
		for _, servers := range []servers{file.MCPServers, file.MCP} {
			for name, server := range servers {
				// An entry with neither only adjusts a server, which may be a plugin's.
				if url := server.URL + server.HTTPURL; url != "" || server.Command != nil {
					c.servers[name] = url
				}
			}
		}
	}
}

// callTimeout is the limit for an agent that has a short one of its own. It leaves time for a question.
func callTimeout(server manifest.Server) time.Duration {
	const margin = 5 * time.Minute
	return max(server.ToolTimeout, margin) + margin
}

// passPrefix hides a variable's name from an agent that strips a server's environment of what looks secret.
const passPrefix = "PLUGRACK_PASS_"

// RestoreEnvironment gives the variables that a launch line has passed on their own names again.
func RestoreEnvironment() {
	for _, pair := range os.Environ() {
		hidden, value, _ := strings.Cut(pair, "=")
		name, passed := strings.CutPrefix(hidden, passPrefix)
		if !passed {
			continue
		}
		_ = os.Unsetenv(hidden)
		if value != "" {
			_ = os.Setenv(name, value)
		}
	}
}

func (v *planned) serverName(name string) string {
	if v.spec.Dialect.Convert == nil {
		return name
	}
	return plainServerName(name)
}

// plainServerName has no underscore, at which some agents split a tool's full name, and leaves room for the tool.
func plainServerName(name string) string {
	const longest = 30
	name = manifest.MakeName(name)
	return strings.TrimRight(name[:min(len(name), longest)], "-")
}

// nameSkills renames a newcomer's skill in an agent that would lose one of two skills of one name.
func nameSkills(views []*planned, others []string, earlier map[string]Delivery) {
	taken := map[string]bool{}
	for _, name := range others {
		taken[name] = true
	}
	for _, newcomers := range []bool{false, true} {
		for _, v := range views {
			for _, skill := range v.spec.Skills {
				hadName := slices.Contains(earlier[v.plugin.Name].Skills, skill.Name)
				if !v.withheld && !v.plugin.Off && hadName != newcomers {
					v.nameSkill(skill.Name, taken)
				}
			}
		}
	}
}

func (v *planned) nameSkill(name string, taken map[string]bool) {
	alias := name
	if taken[name] {
		alias = numbered(manifest.MakeName(v.plugin.Name+"-"+name), func(name string) bool { return !taken[name] })
		if v.spec.SkillNames == nil {
			v.spec.SkillNames = map[string]string{}
		}
		v.spec.SkillNames[name] = alias
		v.notes = append(v.notes, "skill "+name+" is called "+alias+", since another has its name")
	}
	taken[alias] = true
	v.skills = append(v.skills, alias)
	slices.Sort(v.skills)
}

// qualifyViews adds the set's name to a view's where it may not be the only one, in an agent that has one list of them.
func qualifyViews(views []*planned, set string, taken []string) {
	for _, v := range views {
		name := strings.TrimSuffix(v.spec.Name, "-"+set)
		if set != UserSet || slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(other, name) }) {
			name += "-" + set
		}
		v.spec.Name = name
	}
}

// sameEvents lists the events of Claude's that an agent reports under their own names.
func sameEvents(names ...string) map[string]string {
	events := map[string]string{}
	for _, name := range names {
		events[name] = name
	}
	return events
}
