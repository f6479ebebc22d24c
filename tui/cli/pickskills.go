package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/report"
)

var someSkills = choice{"s", "skills", "choose some of its skills, and no other part"}

// errSomeSkills is the answer someSkills, which calls for another plan.
var errSomeSkills = errors.New("only some skills are wanted")

// installSomeSkills asks for some of a plan's skills, and reviews those in its place.
func (a *app) installSomeSkills(ctx context.Context, whole *install.Plan, o install.ApplyOptions) error {
	choices := whole.SkillChoices()
	t := a.err.table("SKILL", "DESCRIPTION")
	for _, skill := range choices {
		t.add(plain(skill.Name), plain(skill.Description))
	}
	t.print()
	for {
		a.err.write("Which ones? Names, with spaces between them: ")
		line, _ := a.readLine(ctx) // the end of input is no answer
		chosen, err := skillsNamed(choices, strings.Fields(strings.ReplaceAll(line, ",", " ")))
		switch {
		case err != nil:
			a.warn(err.Error())
		case len(chosen) == 0:
			return cmp.Or(ctx.Err(), errDeclined)
		default:
			return a.carryOut(ctx, func(ctx context.Context) (*install.Plan, error) {
				return a.manager.Install.PlanSkills(ctx, whole, chosen)
			}, o)
		}
	}
}

func skillsNamed(skills []report.Skill, names []string) ([]report.Skill, error) {
	var known []string
	for _, skill := range skills {
		known = append(known, skill.Name)
	}
	var named []report.Skill
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fault.NotAmong("it", "skill", name, known)
		}
		named = append(named, skills[i])
	}
	return named, nil
}
