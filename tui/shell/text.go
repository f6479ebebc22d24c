package shell

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// A TextPage scrolls one text: a skill, a tool's schema, the help.
type TextPage struct {
	shell  *Shell
	title  string
	pager  pager
	source string // what y copies
	extras []keys.Action
}

type pager interface {
	keys.Scroller
	View(width, height int) []string
	Position() string
}

// OpenText shows a page. Source is its text as y copies it, or "" for none.
func (s *Shell) OpenText(title, source string, text Layout, extras ...keys.Action) *TextPage {
	return s.openPage(title, source, widget.NewPager(text), extras)
}

// OpenFile shows a foreign text of any size, line by line.
func (s *Shell) OpenFile(title, text string, extras ...keys.Action) *TextPage {
	wrap := func(line string, width int) []string { return Verbatim(style.Reveal(line))(width) }
	return s.openPage(title, text, widget.NewLongText(text, wrap), extras)
}

func (s *Shell) openPage(title, source string, text pager, extras []keys.Action) *TextPage {
	p := &TextPage{shell: s, title: style.Clean(title), pager: text, source: source, extras: extras}
	s.Open(p)
	return p
}

// Actions implements Page.
func (p *TextPage) Actions() []keys.Action {
	back := p.shell.BackAction(p)
	copyAll := keys.Copy.Runs(func() tea.Cmd { return p.shell.CopyText("the text", p.source) }).Unless(p.source == "", "There is nothing to copy here.")
	return slices.Concat([]keys.Action{back, keys.Quit.As("back", "go back").Runs(back.Run)}, p.extras, []keys.Action{copyAll}, keys.Movement(p.pager))
}

// Lines implements Page.
func (p *TextPage) Lines(width, height int) []string {
	text := Indented(p.pager.View(width-1, height-2))
	title := p.shell.Theme.Spread(" "+p.shell.Theme.Bold.Render(p.title), p.shell.Theme.Dim.Render(p.pager.Position()), width)
	return append([]string{title, ""}, text...)
}

// Verbatim lays out a foreign text line by line.
func Verbatim(text string) Layout {
	return func(width int) []string { return style.Wrap(strings.Join(style.CleanLines(text), "\n"), width) }
}

// Indented moves lines one cell off the edge.
func Indented(lines []string) []string {
	for i := range lines {
		lines[i] = " " + lines[i]
	}
	return lines
}
