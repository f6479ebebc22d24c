package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

const (
	fileListFrom = 99 // columns
	matchContext = 2  // lines above a match
)

// diffPage scrolls the changes to many files, beside a list of them.
type diffPage struct {
	*ui
	*filter
	title  string
	diff   *diffText
	text   *widget.LongText
	list   *widget.List[diffFile]
	extras []keys.Action
	review *shell.Dialog // that waits behind the page, or nil

	at      int // the line that a search goes on from
	noMatch bool
}

func newDiffPage(u *ui, title string, diff *diffText) *diffPage {
	p := &diffPage{ui: u, title: style.Clean(title), diff: diff}
	p.text = widget.NewLongText(diff.text, p.layOutLine)
	p.list = widget.NewList(diffFile.title)
	p.list.Set(diff.files)
	p.filter = newFilter(u.Theme, "text or a file's name", func() tea.Cmd {
		p.showMatch(diff.search.Next(p.query(), p.at))
		return nil
	})
	return p
}

func (p *diffPage) From() *shell.Dialog { return p.review }

func (p *diffPage) Page() int { return p.text.Page() }

func (p *diffPage) Move(rows int) {
	p.text.Move(rows)
	p.follow(p.text.Top())
}

// follow puts the list's cursor on the file of a line.
func (p *diffPage) follow(line int) {
	p.at = line
	p.list.Move(p.diff.fileAt(line) - p.list.Index())
}

func (p *diffPage) goToFile(i int) {
	p.text.GoTo(p.diff.files[i].line)
	p.follow(p.diff.files[i].line)
}

func (p *diffPage) showMatch(line int, found bool) {
	p.noMatch = !found
	if found && p.query() != "" {
		p.text.GoTo(line - matchContext)
		p.follow(line)
	}
}

func (p *diffPage) pickFile() {
	options := make([]option, len(p.diff.files))
	for i, file := range p.diff.files {
		options[i] = option{value: strconv.Itoa(i), label: string(file.Sign) + " " + file.title(), note: file.role.Name}
	}
	p.pick("Go to a file", options, strconv.Itoa(p.list.Index()), func(value string) tea.Cmd {
		i, _ := strconv.Atoi(value)
		p.goToFile(i)
		return nil
	})
}

func (p *diffPage) back() {
	p.Close(p)
	p.Resume(p.review)
}

func (p *diffPage) Actions() []keys.Action {
	if p.Typing() {
		done := keys.Open.As("done", "keep the search").Does(func() { p.focused = false })
		return append([]keys.Action{done}, p.typingActions(p)...)
	}
	leave := []keys.Action{
		keys.Back.As("clear", "clear the search").Runs(p.Clear).Unless(p.query() == "", nothingBehind),
		keys.Back.Does(p.back),
		keys.Quit.As("back", "go back").Does(p.back),
	}
	copyAll := keys.Copy
	if p.review != nil {
		// Here y is meant for the review, so it leads there and does not copy.
		leave[1].Label = "back to the review"
		leave = append(leave, keys.Yes.As("", "go back to the review").Does(p.back).Quiet())
		copyAll = keys.CopyField
	}
	file := p.list.Index()
	search := p.diff.search
	return slices.Concat(leave, p.extras,
		keys.UnlessAll(p.query() == "", "There is no search; / starts one.",
			keys.NextMatch.Does(func() { p.showMatch(search.Next(p.query(), p.at+1)) }),
			keys.LastMatch.Does(func() { p.showMatch(search.Previous(p.query(), p.at)) })),
		keys.UnlessAll(len(p.diff.files) == 0, "No file differs.",
			keys.NextFile.Does(func() { p.goToFile(file + 1) }).Unless(file == len(p.diff.files)-1, "This is the last file."),
			keys.LastFile.Does(func() { p.goToFile(max(file-1, 0)) }),
			keys.PickFile.Does(p.pickFile),
			keys.Search.Does(func() { p.focused = true }),
			copyAll.Runs(func() tea.Cmd { return p.CopyText("the diff", p.diff.unified()) })),
		keys.Movement(p))
}

func (p *diffPage) layOutLine(line string, width int) []string {
	t := p.Theme
	title, isHeading := strings.CutPrefix(line, headingMark)
	if !isHeading {
		// Unmarked, the rest of a long line would pass for a line of its own, with whatever sign it starts with.
		pieces := style.Break(t.Diff(line), width-1)
		for i := 1; i < len(pieces); i++ {
			pieces[i] = t.Dim.Render(t.Ellipsis) + pieces[i]
		}
		return pieces
	}
	return style.Break([]string{t.Title.Render(title + " " + strings.Repeat(t.Rule, max(width-style.Width(title)-1, 0)))}, width)
}

func (p *diffPage) Lines(width, height int) []string {
	t := p.Theme
	listWidth := 0
	if width >= fileListFrom && len(p.diff.files) > 0 {
		listWidth = min(width*3/10, 56)
	}
	lines := shell.Indented(p.text.View(width-listWidth-2, height-2))
	for i, line := range lines {
		lines[i] = p.markMatch(line)
	}
	if listWidth > 0 {
		lines = p.beside(p.fileList(listWidth, height-2), lines, listWidth, height-2)
	}
	title := t.Spread(" "+t.Bold.Render(p.title), t.Dim.Render(p.text.Position()), width)
	return append([]string{title, ""}, lines...)
}

func (p *diffPage) beside(left, right []string, leftWidth, height int) []string {
	lines := make([]string, height)
	copy(lines, left)
	for i := range lines {
		lines[i] = p.Theme.Fit(lines[i], leftWidth) + p.Theme.Dim.Render(p.Theme.Divider)
		if i < len(right) {
			lines[i] += right[i]
		}
	}
	return lines
}

// markMatch shows the search's first match in a row in reverse video.
func (p *diffPage) markMatch(row string) string {
	phrase := strings.ToLower(p.query())
	if phrase == "" {
		return row
	}
	before, _, found := strings.Cut(strings.ToLower(ansi.Strip(row)), phrase)
	if !found {
		return row
	}
	from := style.Width(before)
	to := from + style.Width(phrase)
	return ansi.Cut(row, 0, from) + p.Theme.Selected.Render(ansi.Strip(ansi.Cut(row, from, to))) + ansi.Cut(row, to, style.Width(row))
}

func (p *diffPage) fileList(width, height int) []string {
	t := p.Theme
	files := p.diff.files
	return p.list.View(height, func(i int) widget.Row {
		file := files[i]
		status := rowStatus{mark: p.presenter(0).Sign(file.Sign)}
		// The end of a path tells more than its start.
		path := style.Clean(file.Path)
		if excess := style.Width(path) - (width - gutter - 1); excess > 0 {
			path = ansi.TruncateLeft(path, excess+1, t.Ellipsis)
		}
		if file.role.Power {
			path = t.Warn.Render(path)
		}
		row := p.drawRow(lookOf(p.list, i), status, path, width-1)
		if p.diff.plugins > 1 && (i == 0 || files[i-1].plugin != file.plugin) {
			row.Above = p.heading(i == 0, style.Clean(file.plugin), 0)
		}
		return row
	})
}

func (p *diffPage) Caption(width int) string {
	t := p.Theme
	file, ok := p.list.Current()
	if !ok {
		return ""
	}
	place := t.Dim.Render(fmt.Sprintf("file %d/%d", p.list.Index()+1, len(p.diff.files)))
	if p.noMatch {
		place = t.Warn.Render("no match")
	}
	if p.Typing() {
		return t.Spread(p.line(width-style.Width(place)-2), place, width)
	}
	about := file.title()
	if file.role.Name != "" {
		about += t.Dim.Render(", " + file.role.Name)
	}
	if p.query() != "" {
		about = t.Accent.Render("/") + " " + p.query() + "   " + about
	}
	return t.Spread(about, place, width)
}
