package tui

import (
	"context"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// someSkillsAction leaves the review of a whole plugin for a list of its skills, and then reviews those that are ticked.
func (f *installFlow) someSkillsAction(whole *install.Plan) keys.Action {
	return keys.SomeSkills.Does(func() {
		whole.Close()
		name := whole.Changes[0].Name
		f.Open(newSkillTicks(f.ui, name, whole.SkillChoices(), func(ticked []report.Skill) tea.Cmd {
			return f.planInstall("fetching", shell.RowsOf(pluginRow, name), func(ctx context.Context, set *install.Service) (*install.Plan, error) {
				return set.PlanSkills(ctx, whole, ticked)
			})
		}))
	})
}

// skillTicks is the page on which some of a plugin's skills are chosen.
type skillTicks struct {
	*filter
	*ui
	plugin string
	all    []report.Skill
	list   *widget.List[report.Skill]
	choose func([]report.Skill) tea.Cmd
}

func newSkillTicks(u *ui, plugin string, skills []report.Skill, choose func([]report.Skill) tea.Cmd) *skillTicks {
	p := &skillTicks{ui: u, plugin: plugin, all: skills, choose: choose, list: widget.NewList(func(s report.Skill) string { return s.Name })}
	p.filter = newFilter(u.Theme, "a name or a description", p.narrow)
	p.list.Set(skills)
	return p
}

func (p *skillTicks) narrow() tea.Cmd {
	p.list.Set(slices.DeleteFunc(slices.Clone(p.all), func(s report.Skill) bool { return !hasWords(s.Name+" "+s.Description, p.query()) }))
	return nil
}

func (p *skillTicks) Actions() []keys.Action {
	if p.Typing() {
		return p.typingActions(p.list)
	}
	const none = "Nothing matches; esc clears the filter."
	chosen := targets(p.list, p.all)
	return slices.Concat([]keys.Action{
		keys.Switch.As("tick", "tick or untick it").Does(p.list.ToggleMark).Unless(len(p.list.Items()) == 0, none),
		keys.Open.As("review", "review the ticked skills, or else this one").Runs(func() tea.Cmd {
			p.Close(p)
			return p.choose(chosen)
		}).Unless(len(chosen) == 0, none),
		p.startAction(), p.clearAction(), p.BackAction(p),
	}, keys.Movement(p.list))
}

func (p *skillTicks) Caption(width int) string {
	count := fmt.Sprintf("%d of %d ticked", len(p.list.Marked(p.all)), len(p.all))
	return p.Theme.Spread(p.line(width-len(count)-2), p.Theme.Dim.Render(count), width)
}

func (p *skillTicks) Lines(width, height int) []string {
	t := p.Theme
	skills := p.list.Items()
	columns := table{3, widest(p.all, func(s report.Skill) string { return s.Name }, 1, width/2)}
	title := " " + t.Bold.Render("Which skills of "+style.Clean(p.plugin)+"?") + t.Dim.Render(" No other part is installed.")
	return append([]string{title, ""}, p.list.View(height-2, func(i int) widget.Row {
		box := "[ ]"
		if p.list.IsMarked(skills[i]) {
			box = "[x]"
		}
		text := columns.line(t, box, style.Clean(skills[i].Name), t.Dim.Render(style.Clean(skills[i].Description)))
		return p.drawRow(rowLook{current: i == p.list.Index()}, rowStatus{}, text, width)
	})...)
}
