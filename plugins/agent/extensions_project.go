package agent

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/conffile"
)

// enablement is the file in which the agent keeps where each extension is on.
type enablement map[string]overrides

// overrides are folders that end in a slash, with "*" to take in those below and "!" for off. The last that fits wins.
type overrides struct {
	Overrides []string `json:"overrides"`
}

const offEverywhere = "!/*"

func enablementPath(home Home) string {
	return filepath.Join(extensionsDir(home), "extension-enablement.json")
}

// at returns the rule that decides for a folder, or "".
func (o overrides) at(dir string) string {
	dir = strings.TrimSuffix(dir, "/") + "/"
	for _, rule := range slices.Backward(o.Overrides) {
		folder, below := strings.CutSuffix(strings.TrimPrefix(rule, "!"), "*")
		if dir == folder || below && strings.HasPrefix(dir, folder) {
			return rule
		}
	}
	return ""
}

// editRules gives each of these extensions the rules that edit returns.
func editRules(home Home, names []string, edit func(name string, rules []string) []string) error {
	return conffile.Update(enablementPath(home), func(file enablement) ([]conffile.Edit, error) {
		var edits []conffile.Edit
		for _, name := range names {
			before, listed := file[name]
			switch after := edit(name, slices.Clone(before.Overrides)); {
			case len(after) == 0 && listed:
				edits = append(edits, conffile.Delete(name))
			case !slices.Equal(before.Overrides, after):
				edits = append(edits, conffile.Set(after, name, "overrides"))
			}
		}
		return edits, nil
	})
}

// turnOffEverywhere readies a project's views, which the agent finds in every folder.
func turnOffEverywhere(home Home, names map[string]bool) error {
	return editRules(home, slices.Sorted(maps.Keys(names)), func(_ string, rules []string) []string {
		if slices.Contains(rules, offEverywhere) {
			return rules
		}
		return slices.Insert(rules, 0, offEverywhere)
	})
}

// enter writes nothing into the work tree: the agent keeps its switches in its home, by path.
func (r *extensions) enter(at site, tree workTree, before localSwitches) (localSwitches, error) {
	wanted := tree.switches(at)
	linked := map[string]bool{}
	ids := map[string]string{}
	for _, e := range listExtensions(at.home) {
		if e.set != "" {
			ids[e.name] = site{set: e.set}.id(e.name)
			linked[ids[e.name]] = true
		}
	}
	maps.DeleteFunc(wanted, func(id string, _ bool) bool { return !linked[id] })
	here := strings.TrimSuffix(tree.Root, "/") + "/*"
	isHere := func(rule string) bool { return strings.TrimPrefix(rule, "!") == here }
	return wanted, editRules(at.home, slices.Sorted(maps.Keys(ids)), func(name string, rules []string) []string {
		on, isWanted := wanted[ids[name]]
		last, known := before[ids[name]]
		switch {
		case !isWanted && !known, isWanted && known && last == on && slices.ContainsFunc(rules, isHere): // the user may have turned it since
			return rules
		case !isWanted:
			return slices.DeleteFunc(rules, isHere)
		case on:
			return withRule(slices.DeleteFunc(rules, isHere), here)
		}
		return withRule(slices.DeleteFunc(rules, isHere), "!"+here)
	})
}

// withRule puts a rule before those for the folders below its own, such as a work tree inside another.
func withRule(rules []string, rule string) []string {
	folder := strings.Trim(rule, "!*")
	i := slices.IndexFunc(rules, func(other string) bool { return strings.HasPrefix(strings.TrimPrefix(other, "!"), folder) })
	if i < 0 {
		i = len(rules)
	}
	return slices.Insert(rules, i, rule)
}
