package gateway

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/safefile"
)

// Rule says what becomes of a tool call.
type Rule string

// The rules. Setting Inherit removes a scope's own rule.
const (
	Allow   Rule = "allow"
	Ask     Rule = "ask"
	Deny    Rule = "deny"
	Inherit Rule = "default"
)

// ParseRule reads a rule as a user types it.
func ParseRule(text string) (Rule, error) {
	if rule := Rule(text); slices.Contains([]Rule{Allow, Ask, Deny, Inherit}, rule) {
		return rule, nil
	}
	return "", fmt.Errorf("%q is not a rule; use allow, ask, deny or default", text)
}

// Scope is a plugin, one of its servers, or one of that server's tools.
type Scope struct {
	Plugin string `json:"plugin,omitempty"`
	Server string `json:"server,omitempty"`
	Tool   string `json:"tool,omitempty"`
}

// ParseScope reads PLUGIN[/SERVER[/TOOL]]. A tool's name may hold slashes.
func ParseScope(text string) (Scope, error) {
	parts := strings.SplitN(text, "/", 3)
	if slices.Contains(parts, "") {
		return Scope{}, fmt.Errorf("%q is not PLUGIN, PLUGIN/SERVER or PLUGIN/SERVER/TOOL", text)
	}
	parts = append(parts, "", "")
	return Scope{Plugin: parts[0], Server: parts[1], Tool: parts[2]}, nil
}

func (s Scope) String() string {
	parts := []string{s.Plugin, s.Server, s.Tool}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "/")
}

// Entry is a rule that the user has set.
type Entry struct {
	Scope
	Rule Rule `json:"rule"`
	// Definition is set by the answer "always this tool": the rule holds while the tool has this digest.
	Definition string `json:"definition,omitempty"`
}

// Rules are one plugin's entries.
type Rules []Entry

// Basis says why a rule applies to a tool, in words that can follow "by".
type Basis string

// The grounds for a decision.
const (
	ByTool     Basis = "tool rule"
	ByServer   Basis = "server rule"
	ByPlugin   Basis = "plugin rule"
	ByReadOnly Basis = "read-only claim"
	ByChange   Basis = "changed definition"
	ByDefault  Basis = "default"
)

// Decision is the rule in effect for a tool.
type Decision struct {
	Rule  Rule  `json:"rule"`
	Basis Basis `json:"basis"`
}

// Decide applies the narrowest rule. With none, only a tool that claims to be read-only runs unasked.
func (rules Rules) Decide(server string, tool Tool) Decision {
	wider := Decision{Ask, ByDefault}
	if tool.ReadOnly {
		wider = Decision{Allow, ByReadOnly}
	}
	if e, ok := rules.find("", ""); ok {
		wider = Decision{e.Rule, ByPlugin}
	}
	if e, ok := rules.find(server, ""); ok {
		wider = Decision{e.Rule, ByServer}
	}
	e, ok := rules.find(server, tool.Name)
	switch {
	case ok && (e.Definition == "" || e.Definition == tool.Digest()):
		return Decision{e.Rule, ByTool}
	case ok && wider.Rule != Deny:
		// Even if it now claims to be read-only: the user has not seen this tool.
		return Decision{Ask, ByChange}
	}
	return wider
}

func (rules Rules) find(server, tool string) (Entry, bool) {
	i := slices.IndexFunc(rules, func(e Entry) bool { return e.Server == server && e.Tool == tool })
	if i < 0 {
		// A server may ignore case, so another spelling does not escape a restriction.
		i = slices.IndexFunc(rules, func(e Entry) bool {
			return e.Server == server && e.Rule != Allow && strings.EqualFold(e.Tool, tool)
		})
	}
	if i < 0 {
		return Entry{}, false
	}
	return rules[i], true
}

// Policy is where one plugin's rules are kept. Nothing is cached, so a change
// holds at once in every process.
type Policy struct {
	Plugin string
	// Dir is a private folder that belongs to the plugin's name and origin.
	Dir string
}

const rulesFormat = 1

type rulesFile struct {
	Format int   `json:"format"`
	Rules  Rules `json:"rules"`
}

// UnmarshalJSON refuses what would otherwise read as fewer rules than the user set.
func (f *rulesFile) UnmarshalJSON(data []byte) error {
	type plain rulesFile
	if err := json.Unmarshal(data, (*plain)(f)); err != nil {
		return err
	}
	if f.Format != rulesFormat {
		return fmt.Errorf("it has format %d, and this plugrack reads format %d", f.Format, rulesFormat)
	}
	for _, e := range f.Rules {
		if e.Rule != Allow && e.Rule != Ask && e.Rule != Deny {
			return fmt.Errorf("%q is not allow, ask or deny", e.Rule)
		}
	}
	return nil
}

func (p Policy) path() string { return filepath.Join(p.Dir, "rules.json") }

// Rules returns the plugin's entries, widest first.
func (p Policy) Rules() (Rules, error) {
	file, err := safefile.ReadJSON[rulesFile](p.path())
	for i := range file.Rules {
		file.Rules[i].Plugin = p.Plugin
	}
	return file.Rules, err
}

// Set gives a rule to a tool, to a server (tool is empty) or to the plugin (both are).
func (p Policy) Set(server, tool string, rule Rule) error {
	if _, err := ParseRule(string(rule)); err != nil {
		return err
	}
	return p.put(Entry{Scope: Scope{Server: server, Tool: tool}, Rule: rule})
}

func (p Policy) put(entry Entry) error {
	return safefile.Update(p.path(), func(file *rulesFile) error {
		file.Format = rulesFormat
		file.Rules = slices.DeleteFunc(file.Rules, entry.replaces)
		if entry.Rule != Inherit {
			file.Rules = append(file.Rules, entry)
		}
		slices.SortFunc(file.Rules, func(a, b Entry) int {
			return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Tool, b.Tool))
		})
		return nil
	})
}

// replaces reports whether old must go when e is set. Allowing a whole server
// takes its "always this tool" answers along, or they would ask again once they lapsed.
func (e Entry) replaces(old Entry) bool {
	if e.Server == old.Server && e.Tool == old.Tool {
		return true
	}
	return e.Rule == Allow && e.Tool == "" && old.Definition != "" && (e.Server == "" || e.Server == old.Server)
}
