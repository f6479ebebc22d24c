package policy

import "cmp"

// An Owner is a plugin that declares a server, with its name for that server.
type Owner struct {
	Rules  RuleFile `json:"rules"`
	Server string   `json:"server"`
	// Project holds the restrictions of the project that the plugin is in.
	Project Rules `json:"-"`
}

// Scope returns the owner's name for one of the server's tools.
func (o Owner) Scope(tool string) Scope {
	return Scope{Plugin: o.Rules.Plugin, Server: o.Server, Tool: tool}
}

// A Guard says where the rules for one server are. It has an owner for each plugin that declares it, and at least one.
type Guard struct {
	Owners []Owner
	// Everything is the rule for an owner that has none of its own, or "".
	Everything Rule
	// Checked is set if each call has passed a connected agent's own permission check.
	Checked bool
}

// A Judge is a Guard's rules as they were at one moment.
type Judge struct {
	guard Guard
	rules []Rules // of each owner
}

// Read reads the owners' rules.
func (g Guard) Read() (Judge, error) {
	judge := Judge{guard: g}
	for _, owner := range g.Owners {
		rules, err := owner.Rules.Read()
		if err != nil {
			return Judge{}, err
		}
		judge.rules = append(judge.rules, rules)
	}
	return judge, nil
}

// A Ruling is a Decision with the owners that it comes from.
type Ruling struct {
	Decision
	Owners []Owner // at least one
}

// Decide takes the strictest of the owners' rules. With none at all, a call that a connected
// agent has checked runs, and any other asks unless its tool claims to be read-only.
// A project's rule counts only where it is stricter than all that.
func (j Judge) Decide(tool Tool) Ruling {
	var ruling Ruling
	for i, owner := range j.guard.Owners {
		decision := j.rules[i].decide(owner.Server, tool, j.guard.Everything)
		if decision.Rule.stricter(ruling.Rule) {
			ruling = Ruling{Decision: decision}
		}
		if decision.Rule == ruling.Rule {
			ruling.Owners = append(ruling.Owners, owner)
		}
	}
	fallback := decisionOf(AskWrites, ByDefault, tool)
	if j.guard.Checked {
		fallback = Decision{Allow, ByAgent}
	}
	ruling.Decision = cmp.Or(ruling.Decision, fallback)
	for _, owner := range j.guard.Owners {
		if rule := owner.Project.decide(owner.Server, tool, "").Rule; rule.stricter(ruling.Rule) {
			ruling = Ruling{Decision{rule, ByProject}, []Owner{owner}}
		}
	}
	return ruling
}
