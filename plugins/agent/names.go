package agent

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// nameViews gives each view its plugin's name, unless the agent would refuse a character in it.
func nameViews(views []*planned, allowed string, earlier map[string]Delivery) {
	refused := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(allowed, r)
	}
	taken := map[string]bool{}
	for _, v := range views {
		if !strings.ContainsFunc(v.plugin.Name, refused) {
			v.spec.Name = v.plugin.Name
			taken[strings.ToLower(v.spec.Name)] = true
		}
	}
	for _, v := range views {
		if v.spec.Name != "" {
			continue
		}
		v.spec.Name = earlier[v.plugin.Name].Name
		if v.spec.Name == "" || taken[v.spec.Name] {
			v.spec.Name = numbered(manifest.MakeName(v.plugin.Name), func(name string) bool { return !taken[name] })
		}
		taken[v.spec.Name] = true
		v.notes = append(v.notes, "the plugin is called "+v.spec.Name)
	}
}

func numbered(name string, free func(string) bool) string {
	candidate := name
	for n := 2; !free(candidate); n++ {
		candidate = name + "-" + strconv.Itoa(n)
	}
	return candidate
}

// nameSkills renames a newcomer's skill in an agent that would lose one of two skills of one name.
func nameSkills(views []*planned, others []string, earlier map[string]Delivery) {
	taken := map[string]bool{}
	for _, name := range others {
		taken[name] = true
	}
	for _, newcomers := range []bool{false, true} {
		for _, v := range views {
			for _, skill := range v.spec.Skills {
				hadName := slices.Contains(earlier[v.plugin.Name].Skills, skill.Name)
				if !v.withheld && !v.plugin.Off && hadName != newcomers {
					v.nameSkill(skill.Name, taken)
				}
			}
		}
	}
}

func (v *planned) nameSkill(name string, taken map[string]bool) {
	alias := name
	if taken[name] {
		alias = numbered(manifest.MakeName(v.plugin.Name+"-"+name), func(name string) bool { return !taken[name] })
		if v.spec.SkillNames == nil {
			v.spec.SkillNames = map[string]string{}
		}
		v.spec.SkillNames[name] = alias
		v.notes = append(v.notes, "skill "+name+" is called "+alias+", since another has its name")
	}
	taken[alias] = true
	v.skills = append(v.skills, alias)
	slices.Sort(v.skills)
}

// qualifyViews adds the set's name to a view's where it may not be the only one, in an agent that has one list of them.
func qualifyViews(views []*planned, set string, taken []string) {
	for _, v := range views {
		name := strings.TrimSuffix(v.spec.Name, "-"+set)
		if set != UserSet || slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(other, name) }) {
			name += "-" + set
		}
		v.spec.Name = name
	}
}
