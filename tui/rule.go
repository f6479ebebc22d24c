package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/gateway"
	"github.com/plugrack/plugrack/tui/style"
)

// ruleAction sets the rule of plugins, servers or tools. It holds at once in running gateways.
func (m *model) ruleAction(scopes ...gateway.Scope) action {
	return keyRule.runs(func() tea.Cmd {
		return m.promptly(func(context.Context) (followUp, error) {
			rules, err := m.manager.Rules(scopes[0].Plugin)
			current := gateway.Inherit
			if entry := find(rules, func(e *gateway.Entry) bool { return e.Scope == scopes[0] }); entry != nil {
				current = entry.Rule
			}
			return effect(func() { m.pickRule(scopes, current) }), err
		})
	})
}

func (m *model) pickRule(scopes []gateway.Scope, current gateway.Rule) {
	which := scopes[0].String()
	if len(scopes) > 1 {
		which = style.Count(len(scopes), "tool")
	}
	m.pick("Calls to "+which, []option{
		{string(gateway.Allow), "allow", "run them; the agent's own prompt still applies"},
		{string(gateway.Ask), "ask", "wait for your answer each time"},
		{string(gateway.Deny), "deny", "refuse them"},
		{string(gateway.Inherit), "default", "follow the wider rule; with none, ask unless read-only"},
	}, string(current), func(rule string) tea.Cmd {
		return m.change("setting the rule", nil, "The rule for "+which+" is now "+rule+".",
			forEach(scopes, func(_ context.Context, scope gateway.Scope) ([]plugins.Notice, error) {
				return m.manager.SetRule(scope, gateway.Rule(rule))
			}))
	})
}
