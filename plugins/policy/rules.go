package policy

import (
	"fmt"
	"slices"
	"strings"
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

// Setting is a rule that the user has set.
type Setting struct {
	Scope
	Rule Rule `json:"rule"`
	// Definition is set by the answer "always this tool": the rule holds while the tool has this digest.
	Definition string `json:"definition,omitempty"`
}

// Rules are one plugin's entries.
type Rules []Setting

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
