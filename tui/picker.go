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
	title   string
	list    *widget.List[option]
	current string
	choose  func(value string) tea.Cmd
}

func (u *ui) pick(title string, options []option, current string, choose func(value string) tea.Cmd) {
	p := &picker{u, style.Clean(title), widget.NewList(func(o option) string { return o.value }), current, choose}
	p.list.Set(options)
	p.list.Select(current)
	u.Open(p)
}

func (p *picker) Actions() []keys.Action {
	return slices.Concat([]keys.Action{
		keys.Open.As("choose", "choose this one").Runs(func() tea.Cmd {
			chosen, _ := p.list.Current()
			p.Close(p)
			return p.choose(chosen.value)
		}),
		p.BackAction(p),
	}, keys.Movement(p.list))
}

func (p *picker) Lines(width, height int) []string {
	t := p.Theme
	options := p.list.Items()
	columns := table{widest(options, func(o option) string { return o.label }, 1, width/2)}
	return append([]string{" " + t.Bold.Render(p.title), ""}, p.list.View(height-2, func(i int) widget.Row {
		var s rowStatus
		if options[i].value == p.current {
			s.mark = t.Good.Render(t.Check)
		}
		text := columns.line(t, style.Clean(options[i].label), t.Dim.Render(style.Clean(options[i].note)))
		return p.drawRow(lookOf(p.list, i), s, text, width)
	})...)
}
