package policy

import (
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/fault"
)

// Rule says what becomes of a tool call.
type Rule string

// The rules. Setting Inherit removes a scope's own rule.
const (
	Allow     Rule = "allow"
	AskWrites Rule = "ask-writes" // ask, unless the tool claims to be read-only
	Ask       Rule = "ask"
	Deny      Rule = "deny"
	Inherit   Rule = "default"
)

var loosestToStrictest = []Rule{Allow, AskWrites, Ask, Deny}

// stricter reports whether r lets fewer calls run unasked than other does. The order is allow, ask-writes, ask, deny.
func (r Rule) stricter(other Rule) bool {
	return slices.Index(loosestToStrictest, r) > slices.Index(loosestToStrictest, other)
}

// ParseRule reads a rule as a user types it.
func ParseRule(text string) (Rule, error) {
	rule := Rule(text)
	if rule != Inherit && !slices.Contains(loosestToStrictest, rule) {
		return "", fault.Invalid.Errorf("%q is not a rule; use allow, ask-writes, ask, deny or default", text)
	}
	return rule, nil
}

// Setting is a rule that the user has set.
type Setting struct {
	Scope
	Rule Rule `json:"rule"`
	// Definition is set by the answer "always this tool": the rule holds while the tool has this digest.
	Definition string `json:"definition,omitempty"`
	// Migrated is set on a rule for [Everything] that an upgrade has set, so that nothing got looser unasked.
	Migrated bool `json:"migrated,omitempty"`
	// Project is the root of the repository whose lockfile has the rule.
	Project string `json:"project,omitempty"`
}

// Rules are one plugin's entries.
type Rules []Setting

// Basis says why a rule applies to a tool, in words that can follow "by".
type Basis string

// The grounds for a decision.
const (
	ByTool       Basis = "tool rule"
	ByServer     Basis = "server rule"
	ByPlugin     Basis = "plugin rule"
	ByEverything Basis = "rule for every plugin"
	ByProject    Basis = "project rule"
	ByAgent      Basis = "the agent's own check"
	ByReadOnly   Basis = "read-only claim"
	ByChange     Basis = "changed definition"
	ByDefault    Basis = "default"
)

// Decision is what becomes of a call of one tool. Its rule is Allow, Ask or Deny.
type Decision struct {
	Rule  Rule  `json:"rule"`
	Basis Basis `json:"basis"`
}

func decisionOf(rule Rule, basis Basis, tool Tool) Decision {
	switch {
	case rule != AskWrites:
		return Decision{rule, basis}
	case tool.ReadOnly:
		return Decision{Allow, ByReadOnly}
	default:
		return Decision{Ask, basis}
	}
}

// decide applies the narrowest rule, or else the one for every plugin. With neither, the decision is zero.
func (rules Rules) decide(server string, tool Tool, everything Rule) Decision {
	var wider Decision
	if everything != "" {
		wider = decisionOf(everything, ByEverything, tool)
	}
	if e, ok := rules.find("", ""); ok {
		wider = decisionOf(e.Rule, ByPlugin, tool)
	}
	if e, ok := rules.find(server, ""); ok {
		wider = decisionOf(e.Rule, ByServer, tool)
	}
	e, ok := rules.find(server, tool.Name)
	switch {
	case ok && tool.Name != "" && (e.Definition == "" || e.Definition == tool.Digest()):
		return decisionOf(e.Rule, ByTool, tool)
	case ok && tool.Name != "" && wider.Rule != Deny:
		// Even if it now claims to be read-only: the user has not seen this tool.
		return Decision{Ask, ByChange}
	}
	return wider
}

func (rules Rules) find(server, tool string) (Setting, bool) {
	i := slices.IndexFunc(rules, func(e Setting) bool { return e.Server == server && e.Tool == tool })
	if i < 0 {
		// A server may ignore case, so another spelling does not escape a restriction.
		i = slices.IndexFunc(rules, func(e Setting) bool {
			return e.Server == server && e.Rule != Allow && strings.EqualFold(e.Tool, tool)
		})
	}
	if i < 0 {
		return Setting{}, false
	}
	return rules[i], true
}
