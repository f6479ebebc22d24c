package view

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// The places that all agents know.
const (
	commonManifest   = ".claude-plugin/plugin.json"
	portableManifest = "plugin.json"
)

// A manifestFile is the manifest that the agent will read.
type manifestFile struct {
	path   string
	fields rawjson.Fields
	read   rawjson.Fields // as the package has it; nil if it is generated
	entry  rawjson.Fields // the catalog's fields

	portable bool // it is an Agent Plugins manifest
	own      bool // it is in the agent's own format, so the agent finds the parts as the loader did
}

// openManifest picks the manifest as the agent would, or starts one.
func (b *builder) openManifest() error {
	m := &b.manifest
	b.name = b.Name
	b.ownName = b.Package.Name
	_ = json.Unmarshal(b.Entry, &m.entry) // there may be none
	candidates := b.Dialect.Manifests
	if b.Dialect.Portable && b.isPortable() {
		m.portable = b.ReadsPortable()
		if m.portable {
			candidates = []string{portableManifest}
		} else {
			b.leaveOut(portableManifest)
		}
	}
	i := slices.IndexFunc(candidates, b.exists)
	if i < 0 {
		m.path = commonManifest
		m.fields = b.generatedManifest()
		return nil
	}
	m.path = candidates[i]
	m.own = m.portable || m.path == b.Package.OwnManifest(b.Dialect.Format)
	var err error
	m.read, err = b.readObject(m.path)
	m.fields = maps.Clone(m.read)
	if given := m.read.Text("name"); given != "" && consistsOf(given, "-_.") {
		b.ownName = given
		if b.KeepName {
			b.name = given
		}
	}
	return err
}

func (b *builder) isPortable() bool {
	root, _ := b.readObject(portableManifest) // most packages have none
	return strings.Contains(root.Text("$schema"), "agent-plugins.org")
}

// ReadsPortable reports whether the agent gets an Agent Plugins manifest, which it does if it loses nothing by that.
// Under one, it starts the gateway in the view, where that cannot tell the project. So with servers it must also gain something.
func (s *Spec) ReadsPortable() bool {
	return s.Dialect.Portable && s.Package.Format == manifest.FormatAgentPlugins &&
		!slices.ContainsFunc(s.Servers, func(server Server) bool { return !server.Portable }) &&
		!slices.ContainsFunc(s.Skills, func(skill manifest.Skill) bool { return path.Dir(skill.Path) != skillsDir }) &&
		!slices.ContainsFunc(s.Parts, func(p manifest.Part) bool {
			return s.Dialect.PortableDir == "" || !strings.HasPrefix(p.Path, s.Dialect.PortableDir)
		}) &&
		(len(s.Servers) == 0 || s.hasVendorsParts())
}

func (s *Spec) hasVendorsParts() bool {
	if s.Files == nil { // an estimate has none
		return false
	}
	if s.Dialect.PortableDir != "" {
		_, err := fs.Stat(s.Files, path.Clean(s.Dialect.PortableDir))
		return err == nil
	}
	root, _ := s.readObject(portableManifest) // it has been loaded before
	return root["extensions"] != nil
}

func (s *Spec) readObject(name string) (rawjson.Fields, error) {
	text, err := s.read(name)
	if err != nil {
		return nil, err
	}
	fields := rawjson.Fields{}
	err = json.Unmarshal(text, &fields)
	return fields, err
}

func (b *builder) generatedManifest() rawjson.Fields {
	fields := rawjson.Fields{}
	if b.Package.Description != "" {
		fields["description"] = encode(b.Package.Description)
	}
	return fields
}

// finds reports whether the agent finds the parts of a manifest's field without help.
func (m *manifestFile) finds(field string) bool { return m.own && m.entry[field] == nil }

// The fields of a catalog's entry that are no part of a manifest, or that this package lays over it anyway.
var entryOnlyFields = []string{
	"name", "source", "strict", "category", "tags", "policy", "version", "author",
	"skills", "commands", "agents", "outputStyles", "hooks", "mcpServers", "lspServers",
}

// closeManifest writes the manifest, unless the package's own will do.
func (b *builder) closeManifest() {
	m := &b.manifest
	if m.fields == nil {
		m.fields = rawjson.Fields{}
	}
	for field, value := range m.entry {
		if m.fields[field] == nil && !m.portable && !slices.Contains(entryOnlyFields, field) {
			m.fields[field] = value
		}
	}
	// The install has resolved them, and Claude would look for them in other marketplaces.
	delete(m.fields, "dependencies")
	m.set("name", b.name)
	m.set("version", b.ManifestVersion())
	if m.read == nil || !maps.EqualFunc(m.read, m.fields, slices.Equal) || !b.isClean(m.path) {
		b.writeJSON(m.path, m.fields)
	}
}

func (m *manifestFile) set(field, text string) {
	switch {
	case text == "":
		delete(m.fields, field)
	case m.fields.Text(field) != text:
		m.fields[field] = encode(text)
	}
}

// manifestPath returns the path in the package that a manifest's entry names.
func manifestPath(text string) string { return path.Clean(manifest.ExpandPaths(text, ".", "")) }

// pathsIn reads a field that is a path or a list of them.
func pathsIn(o rawjson.Fields, field string) []string {
	var list []string
	if json.Unmarshal(o[field], &list) != nil && o.Text(field) != "" {
		return []string{o.Text(field)}
	}
	return list
}
