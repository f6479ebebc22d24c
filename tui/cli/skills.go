package cli

import (
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/skills"
)

func (a *app) skills() *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use: "skills [REF]", Aliases: []string{"skill"},
		Short: "List the skills in effect here, or print one's text",
		Args:  takes(0, 1),
		ValidArgsFunction: a.completes(func(m *plugins.Manager, _ []string, _ string) []string {
			all, _ := m.Skills.List()
			return each(all, func(s skills.Skill) string { return s.Ref })
		}),
		RunE: a.run(func(ctx context.Context, args []string) error {
			switch {
			case from != "" && len(args) == 0:
				return usageError{errors.New("--from needs a skill's name; plugrack info " + from + " lists them")}
			case from != "":
				return a.showOfferedSkill(ctx, from, args[0])
			case len(args) == 1:
				return a.showSkill(args[0])
			}
			skills, err := a.manager.Skills.List()
			return showList(a, skills, err, a.printSkills)
		}),
	}
	cmd.Flags().StringVar(&from, "from", "", "read the skill from this `TARGET`, installed or not")
	return cmd
}

func (a *app) printSkills(skills []skills.Skill) {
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
	skill, err := a.manager.Skills.Find(ref)
	if err != nil {
		return err
	}
	text, err := a.manager.Skills.Text(ref)
	if err != nil {
		return err
	}
	a.show(struct {
		skills.Skill
		Text string `json:"text"`
	}{skill, text}, func() { a.out.foreign(text) })
	return nil
}

func (a *app) showOfferedSkill(ctx context.Context, target, name string) error {
	text, err := downloading(ctx, a, func(ctx context.Context) (string, error) { return a.manager.Skills.OfferedText(ctx, target, name) })
	if err == nil {
		a.show(map[string]string{"name": name, "text": text}, func() { a.out.foreign(text) })
	}
	return err
}
