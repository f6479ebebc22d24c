package tui

import (
	"cmp"
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/skills"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// skillFlow lists skills, and opens their text.
type skillFlow struct {
	*ui
	service  *skills.Service
	installs *installFlow
}

// skillsPage lists the skills in effect in the current folder, and who shadows whom.
type skillsPage struct {
	*listing[skills.Skill]
	skills *skillFlow
}

func (f *skillFlow) openSkills() {
	if _, open := f.Front().(*skillsPage); !open {
		f.Open(&skillsPage{newListing(f.ui, f.service.List,
			func(s skills.Skill) string { return s.Ref + s.Path },
			func(s skills.Skill) string { return s.Ref + " " + s.Description }), f})
	}
}

func (p *skillsPage) Actions() []keys.Action {
	if p.Typing() {
		return p.typingActions(p.list)
	}
	skill, has := p.list.Current()
	return slices.Concat(keys.UnlessAll(!has, "No skill is under the cursor.",
		keys.Open.As("read", "read the skill").Runs(func() tea.Cmd { return p.skills.openSkill(skill.Ref) }),
		p.skills.installs.switchAction([]string{skill.Plugin}, []string{skill.Ref}, skill.State == activity.Off).
			Unless(skill.Plugin == "", "It is no plugin's, so plugrack leaves it alone."),
	), []keys.Action{p.startAction(), p.clearAction(), p.BackAction(p)}, keys.Movement(p.list))
}

func (p *skillsPage) Lines(width, height int) []string {
	t := p.Theme
	shown := p.list.Items()
	title := " " + t.Bold.Render("Skills in effect here")
	if len(shown) == 0 {
		return p.emptyLines(title, "This project, your home and the installed plugins have no skill.", width)
	}
	owner := func(s skills.Skill) string { return cmp.Or(s.Plugin, string(s.Scope)) }
	columns := table{widest(p.all, func(s skills.Skill) string { return s.Name }, 5, width/3), widest(p.all, owner, 4, width/5)}
	lines := []string{title, columns.header(t, "SKILL", "FROM", "DESCRIPTION")}
	return append(lines, p.list.View(height-len(lines), func(i int) widget.Row {
		skill := shown[i]
		s := p.stateStatus(skill.State, ready, skill.Error)
		if skill.ShadowedBy != "" {
			s.problem = "shadowed by " + skill.ShadowedBy
		}
		name := highlightWords(t, style.Clean(skill.Name), p.query(), t.Plain)
		return p.drawRow(lookOf(p.list, i), s, columns.line(t, name, t.Dim.Render(owner(skill)), style.Clean(skill.Description)), width)
	})...)
}

func (p *skillsPage) Caption(width int) string {
	return cmp.Or(p.line(width), p.Theme.Dim.Render("A project's skill beats your own, which beats a plugin's"))
}

func (f *skillFlow) openSkill(ref string) tea.Cmd {
	return f.Blocking(func(context.Context) (shell.FollowUp, error) {
		text, err := f.service.Text(ref)
		return shell.Effect(func() { f.OpenFile(ref, text) }), err
	})
}

// openOfferedSkill shows a skill of a plugin that is not installed, which may take a download.
func (f *skillFlow) openOfferedSkill(target string, skill *report.Skill) tea.Cmd {
	j := &shell.Job{Verb: "reading", Rows: shell.RowsOf(entryRow, target), Passive: true}
	j.Do = func(ctx context.Context) (shell.FollowUp, error) {
		text, err := f.service.OfferedText(ctx, target, skill.Name)
		if err != nil {
			return nil, err
		}
		return f.OfferPage(skill.Ref, j, func() { f.OpenFile(skill.Ref, text) }), nil
	}
	return f.Start(j)
}
