package agent

import (
	"fmt"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// A serverList holds the server names in an agent that has one namespace for them all.
type serverList struct {
	holders map[string]claimant
	own     map[string]string // the URLs of the user's own servers
}

// key is a name as Codex tells it from others, to which "a-b" and "a_b" are one.
func (serverList) key(name string) string { return strings.ReplaceAll(name, "-", "_") }

// A claimant is one plugin's server.
type claimant struct {
	*view.Server
	view   *planned
	native string
	off    bool
}

// sameAs reports whether two servers may have one name.
func (c claimant) sameAs(other claimant) bool {
	if c.off || other.off {
		key := sharedKey(c.Server.Server, c.view.plugin.Files)
		return key != "" && key == sharedKey(other.Server.Server, other.view.plugin.Files)
	}
	return c.Shared != "" && c.Shared == other.Shared
}

func (l serverList) claim(c claimant, name string) bool {
	holder, taken := l.holders[l.key(name)]
	if url, isOwn := l.own[l.key(name)]; isOwn && (url == "" || url != c.URL) || taken && !holder.sameAs(c) {
		return false
	}
	if !taken || holder.off {
		l.holders[l.key(name)] = c
	}
	c.view.aliases[c.Name] = name
	return true
}

// nameServers renames only a newcomer, and then for good: the user's rules and settings go by the name.
func nameServers(views []*planned, own map[string]string, earlier map[string]Delivery) {
	list := serverList{holders: map[string]claimant{}, own: map[string]string{}}
	for name, url := range own {
		list.own[list.key(name)] = url
	}
	claimants := claimantsOf(views, earlier)
	for _, c := range claimants {
		if earlier[c.view.plugin.Name].Servers[c.Name] == c.native {
			list.claim(c, c.native)
		}
	}
	for _, c := range claimants {
		had := earlier[c.view.plugin.Name].Servers[c.Name]
		if holder, taken := list.holders[list.key(c.native)]; taken && holder.sameAs(c) {
			had = c.native
		}
		if had != "" && c.view.aliases[c.Name] == "" {
			list.claim(c, had)
		}
	}
	for _, c := range claimants {
		if c.view.aliases[c.Name] == "" && !list.claim(c, c.native) {
			numbered(c.view.serverName(c.view.spec.Name+"-"+c.native), func(name string) bool { return list.claim(c, name) })
		}
		c.Alias = c.view.aliases[c.Name]
		if _, isOwn := list.own[list.key(c.Alias)]; isOwn {
			c.view.notes = append(c.view.notes, fmt.Sprintf("you have server %s yourself, and your entry does not pass the gateway", c.Name))
		}
		if c.Alias != c.native {
			c.view.notes = append(c.view.notes, fmt.Sprintf("server %s is called %s, since another has its name", c.Name, c.Alias))
		}
	}
}

// claimantsOf also lists the servers that are off and have had a name, so that they find it free again.
func claimantsOf(views []*planned, earlier map[string]Delivery) []claimant {
	var claimants []claimant
	for _, v := range views {
		on := map[string]*view.Server{}
		for i, server := range v.spec.Servers {
			on[server.Name] = &v.spec.Servers[i]
		}
		for _, server := range v.spec.Package.Servers {
			c := claimant{Server: on[server.Name], view: v, native: server.Name, off: v.plugin.Off || v.withheld || on[server.Name] == nil}
			if c.Server == nil || v.withheld {
				if earlier[v.plugin.Name].Servers[server.Name] == "" {
					continue
				}
				c.Server = &view.Server{Server: server}
			}
			if server.BuiltIn() {
				c.native = v.spec.Name // "api" would tell a model nothing
			}
			c.native = v.serverName(c.native)
			claimants = append(claimants, c)
		}
	}
	return claimants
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
