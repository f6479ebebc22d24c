package install

import (
	"cmp"
	"slices"

	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/words"
)

// switchDifferences says what a lockfile turns on or off. What comes on is risky, as when it is installed.
func switchDifferences(old, next store.Switches) []Difference {
	var list []Difference
	note := func(what string, wasOff, isOff []string) {
		for _, name := range without(wasOff, isOff) {
			list = append(list, Difference{Sign: Changed, What: "turns on", Detail: what + name, Risky: true})
		}
		for _, name := range without(isOff, wasOff) {
			list = append(list, Difference{Sign: Changed, What: "turns off", Detail: what + name})
		}
	}
	whole := func(s store.Switches) []string { return store.WithMember(nil, "the plugin", s.Disabled) }
	note("", whole(old), whole(next))
	note("the server ", old.OffServers, next.OffServers)
	note("the skill ", old.OffSkills, next.OffSkills)
	if !slices.Equal(old.Agents, next.Agents) {
		list = append(list, Difference{Sign: Changed, What: "goes to", Detail: cmp.Or(words.List(next.Agents, "and"), "every agent")})
	}
	return list
}

// ruleDifferences lists restrictions that come or go. One that goes is risky.
func ruleDifferences(sign Sign, plugin string, rules []store.Rule) []Difference {
	var list []Difference
	for _, r := range rules {
		scope := policy.Scope{Plugin: plugin, Server: r.Server, Tool: r.Tool}
		list = append(list, Difference{Sign: sign, What: "rule", Detail: r.Rule + " " + scope.String(), Risky: sign == Gone})
	}
	return list
}

func without[T comparable](these, those []T) []T {
	return slices.DeleteFunc(slices.Clone(these), func(item T) bool { return slices.Contains(those, item) })
}
