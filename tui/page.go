package tui

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// A textPage scrolls one text: a skill, a diff, a tool's schema, the help.
type textPage struct {
	m      *model
	title  string
	pager  pager
	source string // what y copies
	extras []action
	review *dialog // that waits behind the page, or nil
}

type pager interface {
	scroller
	View(width, height int) []string
	Position() string
}

// openText shows a page. Source is its text as y copies it, or "" for none.
func (m *model) openText(title, source string, text layout, extras ...action) *textPage {
	return m.openPage(title, source, widget.NewPager(text), extras)
}

// openFile shows a foreign text of any size, line by line.
func (m *model) openFile(title, text string, extras ...action) *textPage {
	wrap := func(line string, width int) []string { return verbatim(line)(width) }
	return m.openPage(title, text, widget.NewLongText(text, wrap), extras)
}

func (m *model) openDiff(title, diff string, extras ...action) *textPage {
	wrap := func(line string, width int) []string { return style.Break(m.theme.Diff(line), width) }
	return m.openPage(title, diff, widget.NewLongText(cmp.Or(diff, "No file differs."), wrap), extras)
}

func (m *model) openPage(title, source string, text pager, extras []action) *textPage {
	p := &textPage{m: m, title: style.Clean(title), pager: text, source: source, extras: extras}
	m.open(p)
	return p
}

// reading reports whether the page in front shows the files of a review.
func (m *model) reading(review *dialog) bool {
	page, ok := m.front().(*textPage)
	return ok && page.review == review
}

func (p *textPage) back() {
	p.m.close(p)
	p.m.resume(p.review)
}

func (p *textPage) actions() []action {
	leave := []action{keyBack.does(p.back), keyQuit.as("back", "go back").does(p.back)}
	copyAll := keyCopy
	if p.review != nil {
		// Here y is meant for the review, so it leads there and does not copy.
		leave[0].label, copyAll = "back to the review", keyCopyField
		leave = append(leave, keyYes.as("", "go back to the review").does(p.back).quiet())
	}
	copyAll = copyAll.runs(func() tea.Cmd { return p.m.copyText("the text", p.source) }).unless(p.source == "", "There is nothing to copy here.")
	return slices.Concat(leave, p.extras, []action{copyAll}, movement(p.pager))
}

func (p *textPage) lines(width, height int) []string {
	text := indented(p.pager.View(width-1, height-2))
	title := p.m.theme.Spread(" "+p.m.theme.Bold.Render(p.title), p.m.theme.Dim.Render(p.pager.Position()), width)
	return append([]string{title, ""}, text...)
}

// verbatim lays out a foreign text line by line.
func verbatim(text string) layout {
	return func(width int) []string { return style.Wrap(strings.Join(style.CleanLines(text), "\n"), width) }
}

func indented(lines []string) []string {
	for i := range lines {
		lines[i] = " " + lines[i]
	}
	return lines
}
