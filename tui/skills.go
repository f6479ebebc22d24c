package tui

import (
	"cmp"
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/skills"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// skillsPage lists the skills in effect in the current folder, and who shadows whom.
type skillsPage struct{ *listing[skills.Skill] }

func (m *model) openSkills() {
	if _, open := m.front().(*skillsPage); !open {
		m.open(&skillsPage{newListing(m, m.manager.Skills.List,
			func(s skills.Skill) string { return s.Ref + s.Path },
			func(s skills.Skill) string { return s.Ref + " " + s.Description })})
	}
}

func (p *skillsPage) actions() []action {
	if p.typing() {
		return p.typingActions(p.list)
	}
	m := p.m
	skill, has := p.list.Current()
	return slices.Concat(unlessAll(!has, "No skill is under the cursor.",
		keyOpen.as("read", "read the skill").runs(func() tea.Cmd { return m.openSkill(skill.Ref) }),
		m.switchAction([]string{skill.Plugin}, []string{skill.Ref}, skill.State == activity.Off).
			unless(skill.Plugin == "", "It is no plugin's, so plugrack leaves it alone."),
	), []action{p.startAction(), p.clearAction(), m.backAction(p)}, movement(p.list))
}

func (p *skillsPage) lines(width, height int) []string {
	m, t, shown := p.m, p.m.theme, p.list.Items()
	title := " " + t.Bold.Render("Skills in effect here")
	if len(shown) == 0 {
		return p.emptyLines(title, "This project, your home and the installed plugins have no skill.", width)
	}
	owner := func(s skills.Skill) string { return cmp.Or(s.Plugin, string(s.Scope)) }
	columns := table{widest(p.all, func(s skills.Skill) string { return s.Name }, 5, width/3), widest(p.all, owner, 4, width/5)}
	lines := []string{title, columns.header(t, "SKILL", "FROM", "DESCRIPTION")}
	return append(lines, p.list.View(height-len(lines), func(i int) widget.Row {
		skill := shown[i]
		s := m.inState(skill.State, ready, skill.Error)
		if skill.ShadowedBy != "" {
			s.trouble = "shadowed by " + skill.ShadowedBy
		}
		name := highlightWords(t, style.Clean(skill.Name), p.query(), t.Plain)
		return m.drawRow(lookOf(p.list, i), s, columns.line(t, name, t.Dim.Render(owner(skill)), style.Clean(skill.Description)), width)
	})...)
}

func (p *skillsPage) caption(width int) string {
	return cmp.Or(p.line(width), p.m.theme.Dim.Render("A project's skill beats your own, which beats a plugin's"))
}

func (m *model) openSkill(ref string) tea.Cmd {
	return m.promptly(func(context.Context) (followUp, error) {
		text, err := m.manager.Skills.Text(ref)
		return effect(func() { m.openFile(ref, text) }), err
	})
}

// openOfferedSkill shows a skill of a plugin that is not installed, which may take a download.
func (m *model) openOfferedSkill(target string, skill *report.Skill) tea.Cmd {
	j := &job{verb: "reading", rows: rowsOf(entryRow, target), passive: true}
	j.do = func(ctx context.Context) (followUp, error) {
		text, err := m.manager.Skills.OfferedText(ctx, target, skill.Name)
		if err != nil {
			return nil, err
		}
		return m.offerPage(skill.Ref, j.askedAt, func() { m.openFile(skill.Ref, text) }), nil
	}
	return m.start(j)
}
