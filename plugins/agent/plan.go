package agent

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/plugrack/plugrack/plugins/internal/gateway"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// viewFormat is part of every hash. Raise it when the same inputs should give another view.
const viewFormat = 1

// A view is all that one agent's copy of one plugin is made from.
type view struct {
	agent   Name
	name    string
	plugin  Plugin
	share   Share
	servers map[string]serverEntry
	notes   []string
}

func (v *view) hash() string {
	sum := sha256.New()
	p := v.plugin
	skills := make([]string, len(v.share.Skills))
	for i, skill := range v.share.Skills {
		skills[i] = skill.Path
	}
	_ = json.NewEncoder(sum).Encode([]any{viewFormat, v.name, p.Version, p.Root, p.Data, p.Settings, skills, v.share.Parts, v.servers})
	return fmt.Sprintf("%x", sum.Sum(nil)[:6])
}

func (v *view) needsLauncher() bool { return len(v.servers) > 0 }

// The model APIs refuse a whole request over one tool name that is longer than this.
const maxToolName = 64

// A server's name is cut once it leaves its tools less than tightRoom, and then so as to leave them ampleRoom.
const (
	tightRoom     = 24
	ampleRoom     = 32
	minServerName = 4
)

// plan works out the views of an agent, and gives each plugin and server a name that is its alone.
func (h *Hub) plan(home Home, c config, plugins []Plugin) []*view {
	agent, profile := home.Agent, home.Agent.profile()
	own := FindSkills([]Home{home}, "")
	var views []*view
	uses := nameSet{}
	for _, p := range plugins {
		v := &view{agent: agent, plugin: p}
		if p.Err == nil {
			v.share = p.Share(agent, own)
		}
		if p.For(agent) && (p.Err != nil || !v.share.Empty()) {
			views = append(views, v)
		}
	}
	nameViews(views)

	taken := nameSet{}
	for _, name := range c.servers {
		uses.add(name)
		taken.add(name)
	}
	for _, v := range views {
		for _, server := range v.share.Servers {
			uses.add(v.plainName(server))
		}
	}
	for _, v := range views {
		if !profile.oneServerList {
			taken = nameSet{}
		}
		v.servers = map[string]serverEntry{}
		for _, server := range v.share.Servers {
			name := v.plainName(server)
			if profile.oneServerList && uses.count(name) > 1 {
				name = v.name + "-" + name
			}
			limit := v.room("") - tightRoom
			if len(name) > limit {
				limit = max(v.room("")-ampleRoom, minServerName)
			}
			if name = taken.claim(name, limit); name != server.Name {
				v.notes = append(v.notes, fmt.Sprintf("server %s is called %s", server.Name, name))
			}
			v.servers[name] = h.serverEntry(v, server, v.room(name))
		}
	}
	return views
}

// nameViews gives each view its plugin's name, in the lower case and hyphens that every agent takes.
func nameViews(views []*view) {
	taken := nameSet{}
	// Those that need no change go first, and so keep their names.
	for _, plain := range []bool{true, false} {
		for _, v := range views {
			name, limit := manifest.MakeName(v.plugin.Name), maxToolName
			if v.plugin.Err == nil && len(v.plugin.Package.Servers) > 0 && v.agent.profile().toolPrefix("p", "") != v.agent.profile().toolPrefix("", "") {
				limit = v.room("") - minServerName - gateway.MinToolName
			}
			if v.name != "" || plain != (name == v.plugin.Name && len(name) <= limit) {
				continue
			}
			if v.name = taken.claim(name, limit); v.name != v.plugin.Name {
				v.notes = append(v.notes, "the plugin is called "+v.name)
			}
		}
	}
}

// room is how long the name of a server's tool may be.
func (v *view) room(server string) int {
	return maxToolName - len(v.agent.profile().toolPrefix(v.name, server))
}

// plainName is a server's name in the characters of a tool's name.
func (v *view) plainName(server manifest.Server) string {
	if server.Transport == manifest.TransportOpenAPI && v.agent.profile().oneServerList {
		return v.name // "api" would tell a model nothing
	}
	words := strings.FieldsFunc(server.Name, func(r rune) bool {
		return r != '_' && r != '-' && (r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r))
	})
	return cmp.Or(strings.Join(words, "-"), "server")
}

// A nameSet counts names as Codex tells them apart, to which "a-b" and "a_b" are one.
type nameSet map[string]int

func (s nameSet) key(name string) string { return strings.ToLower(strings.ReplaceAll(name, "-", "_")) }
func (s nameSet) add(name string)        { s[s.key(name)]++ }
func (s nameSet) count(name string) int  { return s[s.key(name)] }

// claim takes name, cut to limit and numbered if it must be.
func (s nameSet) claim(name string, limit int) string {
	for n, suffix := 2, ""; ; n, suffix = n+1, strconv.Itoa(n) {
		candidate := name + suffix
		if len(candidate) > limit {
			candidate = cmp.Or(strings.TrimRight(name[:max(limit-len(suffix), 0)], "-_"), "s") + suffix
		}
		if s.count(candidate) == 0 {
			s.add(candidate)
			return candidate
		}
	}
}
