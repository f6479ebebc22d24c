package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// An option is one row of a picker. Its label and note may be foreign text.
type option struct{ value, label, note string }

// A picker is a page that asks for one of some options.
type picker struct {
	*ui
	*filter
	title   string
	all     []option
	list    *widget.List[option]
	current string
	choose  func(value string) tea.Cmd
}

func (u *ui) pick(title string, options []option, current string, choose func(value string) tea.Cmd) {
	p := &picker{ui: u, title: style.Clean(title), all: options, current: current, choose: choose}
	p.list = widget.NewList(func(o option) string { return o.value })
	p.filter = newFilter(u.Theme, "part of a name", p.narrow)
	p.narrow()
	p.list.Select(current)
	u.Open(p)
}

func (p *picker) narrow() tea.Cmd {
	p.list.Set(slices.DeleteFunc(slices.Clone(p.all), func(o option) bool { return !hasWords(o.label+" "+o.note, p.query()) }))
	return nil
}

func (p *picker) Actions() []keys.Action {
	chosen, has := p.list.Current()
	choose := keys.Open.As("choose", "choose this one").Runs(func() tea.Cmd {
		p.Close(p)
		return p.choose(chosen.value)
	}).Unless(!has, "Nothing matches; esc clears the filter.")
	if p.Typing() {
		return append([]keys.Action{choose}, p.typingActions(p.list)...)
	}
	return slices.Concat([]keys.Action{choose, p.startAction(), p.clearAction(), p.BackAction(p)}, keys.Movement(p.list))
}

func (p *picker) Caption(width int) string { return p.line(width) }

func (p *picker) Lines(width, height int) []string {
	t := p.Theme
	options := p.list.Items()
	columns := table{widest(options, func(o option) string { return o.label }, 1, width*2/3)}
	return append([]string{" " + t.Bold.Render(p.title), ""}, p.list.View(height-2, func(i int) widget.Row {
		var s rowStatus
		if options[i].value == p.current {
			s.mark = t.Good.Render(t.Check)
		}
		text := columns.line(t, style.Clean(options[i].label), t.Dim.Render(style.Clean(options[i].note)))
		return p.drawRow(lookOf(p.list, i), s, text, width)
	})...)
}
