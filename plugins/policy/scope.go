package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/words"
)

// Scope is a plugin, one of its servers, or one of that server's tools.
type Scope struct {
	Plugin string `json:"plugin,omitempty"`
	Server string `json:"server,omitempty"`
	Tool   string `json:"tool,omitempty"`
}

// Everything is the scope of the rule for every plugin that has none of its own.
var Everything = Scope{Plugin: "*"}

// parseScope reads PLUGIN[/SERVER[/TOOL]]. A tool's name may hold slashes, and
// so may that of one of the given servers; the longest that fits is meant.
func parseScope(text string, servers ...string) (Scope, error) {
	parts := strings.SplitN(text, "/", 3)
	if slices.Contains(parts, "") {
		return Scope{}, fmt.Errorf("%q is not PLUGIN, PLUGIN/SERVER or PLUGIN/SERVER/TOOL", text)
	}
	plugin, rest, _ := strings.Cut(text, "/")
	server, _, _ := strings.Cut(rest, "/")
	for _, name := range servers {
		if len(name) > len(server) && (rest == name || strings.HasPrefix(rest, name+"/") && rest != name+"/") {
			server = name
		}
	}
	return Scope{plugin, server, strings.TrimPrefix(rest[len(server):], "/")}, nil
}

func (s Scope) String() string {
	parts := []string{s.Plugin, s.Server, s.Tool}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "/")
}

// Quoted is s as one word of a shell command, whatever the server and its tool are called.
func (s Scope) Quoted() string { return words.Quote(s.String()) }
