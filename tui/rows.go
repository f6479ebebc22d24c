package tui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

const (
	gutter        = 5 // the columns before a row's name: mark, cursor and state
	columnGap     = 2
	problemIndent = "       "
)

// A rowLook says how a row stands out.
type rowLook struct{ current, marked bool }

func lookOf[T any](list *widget.List[T], i int) rowLook {
	return rowLook{current: i == list.Index(), marked: list.IsMarked(list.Items()[i])}
}

// drawRow puts the gutter before a row's text, and its problem below. The
// cursor is a glyph and reverse video, which show on any background.
func (u *ui) drawRow(look rowLook, s rowStatus, text string, width int) widget.Row {
	t := u.Theme
	mark := " "
	cursor := " "
	limit := 2
	problemStyle := t.Dim
	if look.marked {
		mark = t.Title.Render(t.Marked)
	}
	text = t.Cut(text, width-gutter)
	if look.current {
		cursor = t.Accent.Render(t.Cursor)
		limit = 4
		problemStyle = t.Plain
		text = t.Selected.Render(style.Pad(ansi.Strip(text), width-gutter))
	}
	drawn := widget.Row{Line: mark + cursor + " " + style.Pad(s.mark, 1) + " " + text}
	if s.problem != "" {
		for _, line := range u.Clip(style.Wrap(style.Clean(s.problem), width-len(problemIndent)-1), limit) {
			drawn.Below = append(drawn.Below, problemIndent+problemStyle.Render(line))
		}
	}
	if s.note != "" {
		drawn.Below = append(drawn.Below, problemIndent+t.Dim.Render(t.Cut(style.Clean(s.note), width-len(problemIndent))))
	}
	return drawn
}

// heading returns the lines above the first row of a group.
func (u *ui) heading(first bool, title string, count int) []string {
	line := " " + u.Theme.Title.Render(title)
	if count > 0 {
		line += u.Theme.Dim.Render(fmt.Sprint("  ", count))
	}
	if first {
		return []string{line}
	}
	return []string{"", line}
}

// A table is the widths of some columns. A column of width zero is left out.
type table []int

// width is the room that the columns take, each with the gap after it.
func (widths table) width() (total int) {
	for _, width := range widths {
		if width > 0 {
			total += width + columnGap
		}
	}
	return total
}

// line sets cells in their columns. Cells beyond the last column take what is left.
func (widths table) line(t *style.Theme, cells ...string) string {
	var line strings.Builder
	for i, cell := range cells {
		if i >= len(widths) {
			line.WriteString(cell)
		} else if widths[i] > 0 {
			line.WriteString(t.Fit(cell, widths[i]) + "  ")
		}
	}
	return strings.TrimRight(line.String(), " ")
}

func (widths table) header(t *style.Theme, titles ...string) string {
	return strings.Repeat(" ", gutter) + t.Dim.Render(widths.line(t, titles...))
}

// widest returns the width of a column that fits every item, within bounds.
func widest[T any](items []T, cell func(T) string, least, most int) int {
	for _, item := range items {
		if text := cell(item); len(text) > least {
			least = max(least, style.Width(text))
		}
	}
	return min(least, most)
}

// wrapCaption gives a remark that does not fit a second line.
func (u *ui) wrapCaption(text string, width int) string {
	lines := u.Clip(style.Wrap(text, width-1), 2)
	for i, line := range lines {
		lines[i] = u.Theme.Dim.Render(line)
	}
	return strings.Join(lines, "\n")
}

// emptyText fills an empty page with what to do next.
func (u *ui) emptyText(width int, paragraphs ...string) []string {
	return append([]string{""}, shell.Indented(u.Prose(paragraphs...)(min(width-1, shell.MaxTextWidth)))...)
}

// The shell finds a preview by its methods, so a slip in one would only make it vanish.
var _ = []shell.Previewer{(*installedPage)(nil), (*browsePage)(nil), (*toolsPage)(nil)}
