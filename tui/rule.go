package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
)

// policyFlow sets the rules for tool calls, and answers the calls that wait.
type policyFlow struct {
	*ui
	service *policy.Service
}

// ruleAction sets the rule of plugins, servers or tools. It holds at once in running gateways.
func (f *policyFlow) ruleAction(scopes ...policy.Scope) keys.Action {
	return keys.Rule.Runs(func() tea.Cmd {
		return f.Blocking(func(context.Context) (shell.FollowUp, error) {
			rules, err := f.service.Rules(scopes[0].Plugin)
			current := policy.Inherit
			if entry := find(rules, func(e *policy.Setting) bool { return e.Scope == scopes[0] }); entry != nil {
				current = entry.Rule
			}
			return shell.Effect(func() { f.pickRule(scopes, current) }), err
		})
	})
}

func (f *policyFlow) pickRule(scopes []policy.Scope, current policy.Rule) {
	which := scopes[0].String()
	if len(scopes) > 1 {
		which = words.Count(len(scopes), "tool")
	}
	f.pick("Calls to "+which, []option{
		{string(policy.Allow), "allow", "run them; the agent's own prompt still applies"},
		{string(policy.Ask), "ask", "wait for your answer each time"},
		{string(policy.Deny), "deny", "refuse them"},
		{string(policy.Inherit), "default", "follow the wider rule; with none, ask unless read-only"},
	}, string(current), func(rule string) tea.Cmd {
		return f.change("setting the rule", nil, "The rule for "+which+" is now "+rule+".",
			forEach(scopes, func(_ context.Context, scope policy.Scope) ([]fault.Notice, error) {
				return f.service.SetRule(scope, policy.Rule(rule))
			}))
	})
}
