package manifest

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/plugrack/plugrack/plugins/internal/lists"
	"github.com/plugrack/plugrack/plugins/internal/paths"
)

// Manifest is one of a package's manifests.
type Manifest struct {
	Path    string `json:"path"`
	Format  Format `json:"format"`
	Name    string `json:"name,omitempty"`
	Version string `json:"version,omitempty"`
}

// Reading is what one agent gets from a package.
type Reading struct {
	Skills  []Skill  `json:"skills,omitempty"`
	Servers []Server `json:"servers,omitempty"`
	Parts   []Part   `json:"parts,omitempty"`
}

// For returns the plugin as the agent of a format gets it. An agent with a manifest of its own
// gets that one's skills, servers and hooks, and any other gets the main manifest's.
// The result shares its lists with p.
func (p *Plugin) For(format Format) *Plugin {
	agent, known := rulesOf(format)
	if !known {
		return p
	}
	q := *p
	q.Readings = nil
	if own, ok := p.ownManifest(agent); ok && (!agent.readsPortable || p.Format != FormatAgentPlugins) {
		q.Format = own.Format
		q.ManifestPath = own.Path
		q.Version = cmp.Or(own.Version, p.Version)
	}
	if reading, differs := p.Readings[format]; differs {
		q.Skills = reading.Skills
		q.Servers = reading.Servers
		q.Parts = reading.Parts
	}
	// The user's switch is by name, so it cannot hold off one agent's server alone.
	if slices.ContainsFunc(q.Servers, func(s Server) bool { return s.Off }) {
		off := p.OffServers()
		q.Servers = slices.DeleteFunc(slices.Clone(q.Servers), func(s Server) bool { return s.Off && !slices.Contains(off, s.Name) })
	}
	if agent.startsInRoot {
		q.Servers = slices.Clone(q.Servers)
		for i := range q.Servers {
			q.Servers[i].startInRoot()
		}
	}
	return &q
}

// OwnManifest returns the path of the vendor manifest that was written for the agent of a format, or "".
func (p *Plugin) OwnManifest(format Format) string {
	agent, _ := rulesOf(format)
	own, _ := p.ownManifest(agent)
	return own.Path
}

// OwnName returns the name in the manifest that the agent of a format reads, or "".
func (p *Plugin) OwnName(format Format) string {
	agent, _ := rulesOf(format)
	own, _ := p.ownManifest(agent)
	return own.Name
}

func (p *Plugin) ownManifest(agent agentRules) (Manifest, bool) {
	for _, name := range agent.manifests {
		for _, m := range p.Manifests {
			if m.Path == name && m.Format == agent.format {
				return m, true
			}
		}
	}
	return Manifest{}, false
}

// AllSkills returns each skill that some agent gets. Two may have one name.
func (p *Plugin) AllSkills() []Skill {
	return union(p, p.Skills, func(r Reading) []Skill { return r.Skills }, func(s Skill) string { return s.Path })
}

// AllServers returns each server that some agent gets. Two may have one name.
func (p *Plugin) AllServers() []Server {
	return union(p, p.Servers, func(r Reading) []Server { return r.Servers }, func(s Server) string { return s.Path + "\x00" + s.Name })
}

// OffServers names the servers that the plugin ships turned off for every agent.
func (p *Plugin) OffServers() []string {
	var off []string
	on := map[string]bool{}
	for _, s := range p.AllServers() {
		if s.Off {
			off = append(off, s.Name)
		} else {
			on[s.Name] = true
		}
	}
	return slices.DeleteFunc(lists.Union(off), func(name string) bool { return on[name] })
}

// AllParts returns each part that some agent gets.
func (p *Plugin) AllParts() []Part {
	return union(p, p.Parts, func(r Reading) []Part { return r.Parts }, Part.key)
}

// union adds to main what only a reading has.
func union[T any](p *Plugin, main []T, of func(Reading) []T, key func(T) string) []T {
	if len(p.Readings) == 0 {
		return main
	}
	all := slices.Clone(main)
	seen := map[string]bool{}
	for _, item := range main {
		seen[key(item)] = true
	}
	for _, agent := range agents {
		for _, item := range of(p.Readings[agent.format]) {
			if !seen[key(item)] {
				seen[key(item)] = true
				all = append(all, item)
			}
		}
	}
	return all
}

// readForAgents keeps the readings that differ from the main one.
func (l *loader) readForAgents() {
	p := l.plugin
	if l.options.Strict {
		return
	}
	main := Reading{Skills: p.Skills, Servers: p.Servers, Parts: p.Parts}
	for _, agent := range agents {
		reading := l.readFor(agent, main)
		if reflect.DeepEqual(reading, main) {
			continue
		}
		if p.Readings == nil {
			p.Readings = map[Format]Reading{}
		}
		p.Readings[agent.format] = reading
	}
}

// agentReader reads a package for one agent. Its loader has that agent's manifest in the main one's place.
type agentReader struct {
	loader
	main  *loader
	rules agentRules
	own   bool // the manifest was written for this agent
}

func (l *loader) readFor(agent agentRules, main Reading) Reading {
	if agent.format == FormatGemini {
		return l.readForGemini(main)
	}
	r := &agentReader{loader: *l, main: l, rules: agent}
	r.secondary = true
	if own, ok := l.plugin.ownManifest(agent); ok {
		r.own = true
		r.vendor = l.vendors[own.Path]
		if !agent.readsPortable {
			r.portable = document{}
		}
	}
	return Reading{Skills: r.skills(), Servers: r.servers(), Parts: r.parts()}
}

func (r *agentReader) skills() []Skill {
	if r.portable.exists() || r.vendor.path == r.plugin.ManifestPath {
		return r.plugin.Skills
	}
	dirs := r.skillDirs()
	if r.rules.searchesSkillsDeeply {
		dirs = lists.Union(dirs, r.nestedSkillDirs())
	}
	// An empty list means none. Paths that lead nowhere do not.
	if listed := r.vendor.fields["skills"]; len(dirs) == 0 && len(listed.Texts()) > 0 {
		return r.plugin.Skills
	}
	return r.readSkills(dirs)
}

// nestedSkillDirs returns the main manifest's skills that lie anywhere under this manifest's skill folders.
func (r *agentReader) nestedSkillDirs() []string {
	roots := []string{skillsDir}
	if listed := r.vendor.fields["skills"]; listed.Given() {
		roots = listed.Texts()
	}
	var dirs []string
	for _, written := range roots {
		root, err := packagePath(written)
		for _, skill := range r.plugin.Skills {
			if err == nil && paths.Under(root, skill.Path) {
				dirs = append(dirs, skill.Path)
			}
		}
	}
	return dirs
}

func (r *agentReader) servers() []Server {
	if r.usesPortableMCP() || r.portable.exists() && !r.vendor.exists() {
		return r.plugin.Servers
	}
	configs := r.serverConfigs()
	if len(configs) == 0 && r.main.usesPortableMCP() {
		return r.plugin.Servers
	}
	if !r.main.usesPortableMCP() && slices.EqualFunc(configs, r.mainConfigs, definition.equal) {
		return r.plugin.Servers
	}
	return r.readServers(configs)
}

func (r *agentReader) serverConfigs() []definition {
	file := r.existing(r.rules.serverFiles)
	file = file[:min(len(file), 1)]
	switch {
	case !r.own:
		return lastOfEach(append(file, r.mainConfigs...))
	case r.rules.servers == manifestReplacesFile && r.vendor.fields[serversField].Given():
		return r.definitions(serversField)
	case r.rules.servers == fileReplacesManifest && len(file) > 0:
		return lastOfEach(append(file, r.declared(r.entry, serversField)...))
	}
	return lastOfEach(append(file, r.definitions(serversField)...))
}

func (r *agentReader) parts() []Part {
	var parts []Part
	for _, rule := range partRules {
		definitions, settled := r.nativeDefinitions(rule)
		if settled {
			parts = append(parts, r.readPartsOf(rule, definitions)...)
			continue
		}
		for _, part := range r.plugin.Parts {
			if part.Kind == rule.kind {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// nativeDefinitions returns where the agent itself would find parts of a kind.
// If that does not settle them, it is offered the main manifest's.
func (r *agentReader) nativeDefinitions(rule partRule) (_ []definition, settled bool) {
	places, native := r.rules.parts[rule.kind]
	ownField := r.own && r.vendor.fields[rule.field].Given()
	if !native && !ownField {
		return nil, false
	}
	if r.portable.exists() && r.rules.portableDir != "" {
		inside := slices.DeleteFunc(r.existing(rule.defaults), func(d definition) bool { return !paths.Under(r.rules.portableDir, d.path) })
		if len(inside) > 0 {
			return inside, true
		}
	}
	if !rule.config && r.declares(rule.field) || ownField && !r.rules.configsAdd {
		places = nil
	}
	found := r.definitions(rule.field, places...)
	return found, len(found) > 0 || ownField || r.own && rule.kind == PartHooks
}
