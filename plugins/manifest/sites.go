package manifest

import (
	"path"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// SiteKind is a kind of place in which servers are declared.
type SiteKind string

// The kinds of site.
const (
	SiteFile     SiteKind = "file"     // a JSON file of servers, wrapped or bare
	SiteManifest SiteKind = "manifest" // a manifest's field: servers, paths, or a list of those
	SiteEntry    SiteKind = "entry"    // the same field of the catalog entry
	SiteAgent    SiteKind = "agent"    // a key of an agent's front matter
	SiteBundle   SiteKind = "bundle"   // an .mcpb or .dxt archive, by its path or URL
)

// ServerSite is a place from which some agent may start a server, whether or not the loader took one from it.
type ServerSite struct {
	Kind  SiteKind `json:"kind"`
	Path  string   `json:"path,omitempty"`
	Field string   `json:"field,omitempty"`
}

const serversField = "mcpServers"

// agentServerKeys are Copilot's and Claude's spelling in an agent's front matter.
var agentServerKeys = []string{"mcp-servers", serversField}

func isBundle(written string) bool {
	written, _, _ = strings.Cut(written, "?")
	ext := strings.ToLower(path.Ext(written))
	return ext == ".mcpb" || ext == ".dxt"
}

func (l *loader) findServerSites() {
	for _, d := range l.existing([]string{vendorMCP, githubMCP, portableMCP}) {
		l.addSite(ServerSite{Kind: SiteFile, Path: d.path})
	}
	for _, m := range l.plugin.Manifests {
		l.addDeclaredSites(SiteManifest, l.vendors[m.Path])
	}
	l.addDeclaredSites(SiteEntry, l.entry)
}

// addSite reports whether the site is new.
func (l *loader) addSite(site ServerSite) bool {
	if l.sites[site] {
		return false
	}
	l.sites[site] = true
	l.plugin.ServerSites = append(l.plugin.ServerSites, site)
	return true
}

func (l *loader) addDeclaredSites(kind SiteKind, d document) {
	if !d.fields[serversField].Given() {
		return
	}
	l.addSite(ServerSite{Kind: kind, Path: d.path, Field: serversField})
	for v := range d.fields[serversField].Items() {
		if v.Kind() != textfile.String {
			continue
		}
		name, err := packagePath(v.Text())
		switch {
		case isBundle(v.Text()):
			l.addBundle(d, v, name)
		case err == nil && l.has(name):
			l.addSite(ServerSite{Kind: SiteFile, Path: name})
		}
	}
}

func (l *loader) addBundle(d document, v textfile.Value, name string) {
	if name == "" || strings.Contains(v.Text(), "://") {
		name = v.Text()
	}
	if l.addSite(ServerSite{Kind: SiteBundle, Path: name}) {
		l.addGap(GapBundle, name)
		l.report(SeverityError, CodeUnsupportedBundle, d.at(v),
			"%q is an MCP bundle, which is not supported; unpack it, and declare its server in %s", v.Text(), vendorMCP)
	}
}

func (l *loader) addAgentSites(file string, fields map[string]field) {
	for _, key := range agentServerKeys {
		if f := fields[key]; f.given() {
			l.addSite(ServerSite{Kind: SiteAgent, Path: file, Field: key})
			l.report(SeverityWarning, CodeUnlistedServer, place{path: file, line: f.line},
				"the servers under %q are not loaded, as they would bypass the rules and the log; declare them in %s", key, vendorMCP)
		}
	}
}
