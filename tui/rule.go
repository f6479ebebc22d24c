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
	queue   policy.Queue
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

func (f *policyFlow) defaultRuleAction() keys.Action {
	return keys.DefaultRule.Runs(func() tea.Cmd {
		return f.Blocking(func(context.Context) (shell.FollowUp, error) {
			setting, err := f.service.DefaultRule()
			return shell.Effect(func() { f.pickRule([]policy.Scope{policy.Everything}, setting.Rule) }), err
		})
	})
}

// offerOnStart points to the rule that an upgrade has set, until the user has dropped or kept it.
func (f *policyFlow) offerOnStart() tea.Cmd {
	return f.Background(func(context.Context) (shell.FollowUp, error) {
		if setting, _ := f.service.DefaultRule(); !setting.Migrated { // reading the store reports its faults
			return nil, nil
		}
		return f.Saying("Write tools still ask twice; " + f.wordFix(fault.DropDefaultRule.Of()) + "."), nil
	})
}

func (f *policyFlow) pickRule(scopes []policy.Scope, current policy.Rule) {
	which := scopes[0].String()
	if len(scopes) > 1 {
		which = words.Count(len(scopes), "tool")
	}
	inherited := "follow the wider rule; with none, leave it to the agent"
	if scopes[0] == policy.Everything {
		which = "every plugin"
		inherited = "no rule: a connected agent's own prompt is enough"
	}
	f.pick("Calls to "+which, []option{
		{string(policy.Allow), "allow", "run them; the agent's own prompt still applies"},
		{string(policy.AskWrites), "ask-writes", "ask, unless the tool claims to be read-only"},
		{string(policy.Ask), "ask", "wait for your answer each time"},
		{string(policy.Deny), "deny", "refuse them"},
		{string(policy.Inherit), "default", inherited},
	}, string(current), func(rule string) tea.Cmd {
		return f.change("setting the rule", nil, "The rule for "+which+" is now "+rule+".",
			forEach(scopes, func(_ context.Context, scope policy.Scope) ([]fault.Notice, error) {
				return f.service.SetRule(scope, policy.Rule(rule))
			}))
	})
}
