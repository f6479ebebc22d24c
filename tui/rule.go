package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/tui/style"
)

// ruleAction sets the rule of plugins, servers or tools. It holds at once in running gateways.
func (m *model) ruleAction(scopes ...policy.Scope) action {
	return keyRule.runs(func() tea.Cmd {
		return m.promptly(func(context.Context) (followUp, error) {
			rules, err := m.manager.Policy.Rules(scopes[0].Plugin)
			current := policy.Inherit
			if entry := find(rules, func(e *policy.Setting) bool { return e.Scope == scopes[0] }); entry != nil {
				current = entry.Rule
			}
			return effect(func() { m.pickRule(scopes, current) }), err
		})
	})
}

func (m *model) pickRule(scopes []policy.Scope, current policy.Rule) {
	which := scopes[0].String()
	if len(scopes) > 1 {
		which = style.Count(len(scopes), "tool")
	}
	m.pick("Calls to "+which, []option{
		{string(policy.Allow), "allow", "run them; the agent's own prompt still applies"},
		{string(policy.Ask), "ask", "wait for your answer each time"},
		{string(policy.Deny), "deny", "refuse them"},
		{string(policy.Inherit), "default", "follow the wider rule; with none, ask unless read-only"},
	}, string(current), func(rule string) tea.Cmd {
		return m.change("setting the rule", nil, "The rule for "+which+" is now "+rule+".",
			forEach(scopes, func(_ context.Context, scope policy.Scope) ([]fault.Notice, error) {
				return m.manager.Policy.SetRule(scope, policy.Rule(rule))
			}))
	})
}
