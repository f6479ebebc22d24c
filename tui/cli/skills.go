package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins"
)

func (a *app) skills() *cobra.Command {
	return &cobra.Command{
		Use: "skills [REF]", Aliases: []string{"skill"},
		Short: "List the skills in effect here, or print one's text",
		Args:  takes(0, 1),
		ValidArgsFunction: a.completes(func(m *plugins.Manager, _ []string, _ string) []string {
			skills, _ := m.Skills()
			return each(skills, func(s plugins.Skill) string { return s.Ref })
		}),
		RunE: a.run(func(_ context.Context, args []string) error {
			if len(args) == 1 {
				return a.showSkill(args[0])
			}
			skills, err := a.manager.Skills()
			if err == nil {
				a.show(skills, func() { a.printSkills(skills) })
			}
			return err
		}),
	}
}

func (a *app) printSkills(skills []plugins.Skill) {
	if len(skills) == 0 {
		a.hint("No skill is in effect here.")
	}
	t := a.out.table("SKILL", "STATE", "TOKENS", "DESCRIPTION")
	for _, skill := range skills {
		state := a.out.State(string(skill.State))
		t.add(plain(skill.Ref), styled(state.Word, state.Style), plain(strconv.Itoa(skill.Tokens)), plain(skill.Description))
		if skill.ShadowedBy != "" {
			t.note("shadowed by " + skill.ShadowedBy)
		} else {
			t.note(skill.Error)
		}
	}
	t.print()
}

func (a *app) showSkill(ref string) error {
	skill, err := a.manager.FindSkill(ref)
	if err != nil {
		return err
	}
	text, err := a.manager.SkillText(ref)
	if err != nil {
		return err
	}
	a.show(struct {
		plugins.Skill
		Text string `json:"text"`
	}{skill, text}, func() { a.out.foreign(text) })
	return nil
}
