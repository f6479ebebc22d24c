package shell

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// A TextPage scrolls one text: a skill, a diff, a tool's schema, the help.
type TextPage struct {
	shell  *Shell
	title  string
	pager  pager
	source string // what y copies
	extras []keys.Action
	Review *Dialog // that waits behind the page, or nil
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
	wrap := func(line string, width int) []string { return Verbatim(line)(width) }
	return s.openPage(title, text, widget.NewLongText(text, wrap), extras)
}

// OpenDiff shows a unified diff.
func (s *Shell) OpenDiff(title, diff string, extras ...keys.Action) *TextPage {
	wrap := func(line string, width int) []string { return style.Break(s.Theme.Diff(line), width) }
	return s.openPage(title, diff, widget.NewLongText(cmp.Or(diff, "No file differs."), wrap), extras)
}

func (s *Shell) openPage(title, source string, text pager, extras []keys.Action) *TextPage {
	p := &TextPage{shell: s, title: style.Clean(title), pager: text, source: source, extras: extras}
	s.Open(p)
	return p
}

// reading reports whether the page in front shows the files of a review.
func (s *Shell) reading(review *Dialog) bool {
	page, ok := s.Front().(*TextPage)
	return ok && page.Review == review
}

func (p *TextPage) back() {
	p.shell.Close(p)
	p.shell.resume(p.Review)
}

// Actions implements Page.
func (p *TextPage) Actions() []keys.Action {
	leave := []keys.Action{keys.Back.Does(p.back), keys.Quit.As("back", "go back").Does(p.back)}
	copyAll := keys.Copy
	if p.Review != nil {
		// Here y is meant for the review, so it leads there and does not copy.
		leave[0].Label = "back to the review"
		copyAll = keys.CopyField
		leave = append(leave, keys.Yes.As("", "go back to the review").Does(p.back).Quiet())
	}
	copyAll = copyAll.Runs(func() tea.Cmd { return p.shell.CopyText("the text", p.source) }).Unless(p.source == "", "There is nothing to copy here.")
	return slices.Concat(leave, p.extras, []keys.Action{copyAll}, keys.Movement(p.pager))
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
