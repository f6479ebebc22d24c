package agent

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/plugrack/plugrack/plugins/internal/disk"
)

// A syncDepth is whether a sync checks the projects that have not changed.
type syncDepth bool

const (
	checkAll syncDepth = false
	// skipUnchanged passes over each project whose inputs are as at its last sync, so that a change costs the same however many there are.
	skipUnchanged syncDepth = true
)

func (s *syncRun) syncProject(ctx context.Context, c config, set Set) error {
	if set.Err != nil {
		return set.Err
	}
	c.servers = s.takenServers(c, set)
	c.skills = s.takenSkills(set)
	known := s.set(set.Name)
	inputs := inputsOf(set, c, s.viewIDs(set.Project.Off), s.hub.options.Launcher.Path())
	if s.depth == skipUnchanged && known.Inputs == inputs && s.route.registered(s.hub.site(s.record, set.Name), c) {
		return nil
	}
	known.Inputs = ""
	err := s.syncSet(ctx, c, set)
	if err == nil && !slices.ContainsFunc(set.Plugins, func(p Plugin) bool { return known.Views[p.Name].Problem.Exists() }) {
		known.Inputs = inputs
	}
	return err
}

func inputsOf(set Set, c config, off []string, launcher string) string {
	natives := map[string]bool{}
	for _, name := range c.taken {
		natives[name] = c.plugins[name].On
	}
	inputs, _ := json.Marshal(struct {
		Plugins  []Plugin
		Roots    []string
		Servers  map[string]string
		Skills   []string
		Natives  map[string]bool
		Off      []string
		Launcher string
	}{set.Plugins, slices.DeleteFunc(slices.Clone(set.Project.Roots), func(root string) bool { return !disk.Exists(root) }), c.servers, c.skills, natives, off, launcher})
	return fmt.Sprintf("%x", sha256.Sum256(inputs))
}

// takenServers returns the user's own servers, and those names of a project's servers that the user's plugins hold there.
func (r *record) takenServers(c config, set Set) map[string]string {
	wanted := map[string]bool{}
	for _, p := range set.Plugins {
		wanted[serverList{}.key(p.Name)] = true
		for _, server := range p.Package.AllServers() {
			wanted[serverList{}.key(server.Name)] = true
			wanted[serverList{}.key(plainServerName(server.Name))] = true
		}
	}
	taken := map[string]string{}
	maps.Copy(taken, c.servers)
	for plugin, d := range r.set(UserSet).Views {
		if !d.Active() || slices.Contains(set.Project.Off[UserSet], plugin) {
			continue
		}
		for _, name := range d.Servers {
			if wanted[serverList{}.key(name)] {
				taken[name] = ""
			}
		}
	}
	return taken
}

// takenSkills returns those names of a project's skills that the user's plugins hold there.
func (r *record) takenSkills(set Set) []string {
	wanted := map[string]bool{}
	for _, p := range set.Plugins {
		for _, skill := range p.Package.AllSkills() {
			wanted[skill.Name] = true
		}
	}
	var taken []string
	for plugin, d := range r.set(UserSet).Views {
		if d.Active() && !slices.Contains(set.Project.Off[UserSet], plugin) {
			taken = append(taken, d.Skills...)
		}
	}
	slices.Sort(taken)
	return slices.DeleteFunc(taken, func(name string) bool { return !wanted[name] })
}
