package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/report"
)

func (a *app) policy() *cobra.Command {
	var inProject *bool
	cmd := &cobra.Command{
		Use:   "policy ['*'|PLUGIN[/SERVER[/TOOL]] [RULE]]",
		Short: "List or set the rules for tool calls",
		Long: `List or set the rules for tool calls. RULE is allow, ask-writes (ask unless the
tool claims to be read-only), ask, deny, or default, which removes a rule. The
narrowest rule wins; '*' is every plugin that has none of its own. With no rule,
a connected agent's own approval is enough, and other clients get ask-writes.
With a scope and no rule, it shows the rule in effect for each tool there.`,
		Example: `  plugrack policy '*' ask-writes
  plugrack policy github allow
  plugrack policy github/api/delete_repository deny`,
		Args:              takes(0, 2),
		ValidArgsFunction: a.completes(scopes, oneOf("allow", "ask-writes", "ask", "deny", "default")),
		RunE: a.run(func(ctx context.Context, args []string) error {
			if len(args) == 0 {
				rules, err := a.manager.Policy.Rules()
				return showList(a, rules, err, a.printRules)
			}
			scope, err := a.manager.Policy.ParseScope(args[0])
			if err != nil {
				return usageError{err}
			}
			if len(args) == 1 && scope == policy.Everything {
				return a.showDefaultRule()
			}
			if len(args) == 1 {
				return a.showDecisions(scope)
			}
			rule, err := policy.ParseRule(args[1])
			if err != nil {
				return usageError{err}
			}
			if *inProject {
				notices, err := a.manager.Project.SetRule(ctx, scope, rule)
				return a.conclude(notices, err, "this project's rule for %s is now %s", scope, rule)
			}
			notices, err := a.manager.Policy.SetRule(scope, rule)
			return a.conclude(notices, err, "the rule for %s is now %s", scope, rule)
		}),
	}
	inProject = projectFlag(cmd)
	return cmd
}

func scopes(m *plugins.Manager, args []string, typed string) []string {
	list := installed(pluginName, serverRefs)(m, args, typed)
	for _, ref := range list {
		if plugin, server, _ := strings.Cut(ref, "/"); server != "" && strings.HasPrefix(typed, ref+"/") {
			tools, _ := m.Policy.ServerTools(plugin, server)
			list = append(list, each(tools, func(t policy.ServerTool) string { return ref + "/" + t.Name })...)
		}
	}
	return list
}

func (a *app) ruleCell(rule policy.Rule) cell {
	switch rule {
	case policy.Allow:
		return styled(string(rule), a.out.Good)
	case policy.Deny:
		return styled(string(rule), a.out.Bad)
	default:
		return styled(string(rule), a.out.Warn)
	}
}

const withNoRule = "With none, a connected agent's own approval is enough; for other clients, each tool that does not claim to be read-only asks."

func (a *app) showDefaultRule() error {
	setting, err := a.manager.Policy.DefaultRule()
	if err != nil {
		return err
	}
	rules := []policy.Setting{setting}
	if setting.Rule == policy.Inherit {
		rules = rules[:0]
	}
	a.show(rules, func() { a.printRules(rules) })
	return nil
}

func (a *app) printRules(rules []policy.Setting) {
	if len(rules) == 0 {
		a.hint("No rule is set. " + withNoRule)
	}
	t := a.out.table("SCOPE", "RULE", "HOLDS")
	for _, entry := range rules {
		var holds cell
		if entry.Definition != "" {
			holds = plain("until the tool's definition changes")
		}
		if entry.Migrated {
			holds = plain("since the upgrade; " + fault.DropDefaultRule.Of().Command())
		}
		t.add(plain(entry.String()), a.ruleCell(entry.Rule), holds)
	}
	t.print()
}

// A decision is the rule in effect for one tool.
type decision struct {
	policy.Scope
	policy.Decision
	ReadOnly bool `json:"readOnly"`
}

func (a *app) showDecisions(scope policy.Scope) error {
	servers := []string{scope.Server}
	if scope.Server == "" {
		reports, err := a.manager.Reports.List(scope.Plugin)
		if err != nil {
			return err
		}
		servers = each(reports[0].MCPServers, func(s report.Server) string { return s.Name })
	}
	decisions := []decision{}
	for _, server := range servers {
		tools, err := a.manager.Policy.ServerTools(scope.Plugin, server)
		if err != nil {
			return err
		}
		for _, tool := range tools {
			if scope.Tool == "" || scope.Tool == tool.Name {
				at := policy.Scope{Plugin: scope.Plugin, Server: server, Tool: tool.Name}
				decisions = append(decisions, decision{at, tool.Decision, tool.ReadOnly})
			}
		}
	}
	a.show(decisions, func() {
		if len(decisions) == 0 {
			a.hint("No tool of %s is known. plugrack status %s lists its servers' tools.", scope, scope.Plugin)
		}
		t := a.out.table("TOOL", "RULE", "BY")
		for _, d := range decisions {
			t.add(plain(d.String()), a.ruleCell(d.Rule), plain(string(d.Basis)))
		}
		t.print()
		if slices.ContainsFunc(decisions, func(d decision) bool { return d.Basis == policy.ByDefault }) {
			a.hint("The default is for other clients and for call. A connected agent's own approval is enough.")
		}
	})
	return nil
}
