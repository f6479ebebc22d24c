package agent

import (
	"encoding/json"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/conffile"
)

// A config is what an agent's own files say.
type config struct {
	marketplaces map[string]string         // the source of each, as written
	plugins      map[string]Switch         // by name@marketplace
	options      map[string]map[string]any // by name@marketplace
	servers      map[string]string         // the user's own and the built-in ones, each with its URL if it has one
	keys         []string                  // those of plugrack's top-level keys that it has
	leaving      []string                  // see alter.Entries.Leaving
	taken        []string                  // the names that no view may have, in an agent that has one list of plugins
	skills       []string                  // the same for skills
}

// Switch is how an agent's files have a plugin.
type Switch struct {
	On      bool
	File    string // the one that decides
	implied bool   // the plugin has a table with no switch in it
}

// NativeCopy is a plugin that an agent runs without plugrack.
type NativeCopy struct {
	ID   string // name@marketplace
	File string // the one that turns it on
}

// nativeCopies returns the plugins that are on and come from no set of plugrack's, by name.
func (c config) nativeCopies() map[string][]NativeCopy {
	copies := map[string][]NativeCopy{}
	for id, s := range c.plugins {
		if name, from, _ := strings.Cut(id, "@"); s.On && !IsSet(from) {
			copies[name] = append(copies[name], NativeCopy{ID: id, File: s.File})
		}
	}
	return copies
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
