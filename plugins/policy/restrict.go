package policy

import (
	"errors"
	"slices"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Restrictions returns those of p's rules that may travel in a lockfile: all but the ones that allow.
// A rule that the user has set for [Everything] counts as the plugin's own, if that has none.
func (s *Service) Restrictions(state *store.State, p *store.Plugin) ([]store.Rule, error) {
	rules, err := s.RuleFile(p).Read()
	if _, own := rules.find("", ""); !own && state.DefaultRule != "" && !state.DefaultRuleMigrated {
		rules = slices.Insert(rules, 0, Setting{Rule: Rule(state.DefaultRule)})
	}
	var restrictions []store.Rule
	for _, setting := range rules {
		if setting.Rule != Allow {
			restrictions = append(restrictions, store.Rule{Server: setting.Server, Tool: setting.Tool, Rule: string(setting.Rule)})
		}
	}
	return restrictions, err
}

// CheckRestrictions fails unless each of a lockfile's rules restricts.
func CheckRestrictions(restrictions []store.Rule) error {
	for _, r := range restrictions {
		if !Rule(r.Rule).stricter(Allow) {
			return fault.Invalid.Errorf("a lockfile's rule is deny, ask or ask-writes, and not %q; remove it", r.Rule)
		}
		if r.Server == "" && r.Tool != "" {
			return fault.Invalid.Errorf(`the rule for the tool %q lacks its "server"`, r.Tool)
		}
	}
	return nil
}

// Lacking returns the restrictions that p does not have, but for those that would loosen a rule that is in effect.
func (s *Service) Lacking(state *store.State, p *store.Plugin, restrictions []store.Rule) ([]store.Rule, error) {
	if len(restrictions) == 0 {
		return nil, nil
	}
	rules, err := s.RuleFile(p).Read()
	return slices.DeleteFunc(slices.Clone(restrictions), func(r store.Rule) bool {
		own, isSet := rules.find(r.Server, r.Tool)
		return isSet && own.Rule == Rule(r.Rule) || rules.inEffect(r.Server, r.Tool, Rule(state.DefaultRule)).stricter(Rule(r.Rule))
	}), err
}

// Restrict gives p the restrictions that it is [Service.Lacking].
func (s *Service) Restrict(state *store.State, p *store.Plugin, restrictions []store.Rule) error {
	lacking, err := s.Lacking(state, p, restrictions)
	for _, r := range lacking {
		err = errors.Join(err, s.RuleFile(p).Set(r.Server, r.Tool, Rule(r.Rule)))
	}
	return err
}

// inEffect is the narrowest rule over a tool, a server (tool is empty) or the plugin (both are).
func (rules Rules) inEffect(server, tool string, everything Rule) Rule {
	for _, scope := range []Scope{{Server: server, Tool: tool}, {Server: server}, {}} {
		if setting, ok := rules.find(scope.Server, scope.Tool); ok {
			return setting.Rule
		}
	}
	return everything
}

// AllowAll leaves p's tool calls to each agent's own prompt.
func (s *Service) AllowAll(p *store.Plugin) error { return s.setRule(p, "", "", Allow) }

func rulesOf(restrictions []store.Rule) Rules {
	rules := make(Rules, len(restrictions))
	for i, r := range restrictions {
		rules[i] = Setting{Scope: Scope{Server: r.Server, Tool: r.Tool}, Rule: Rule(r.Rule)}
	}
	return rules
}
