package tui

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

const (
	gutter        = 5 // the columns before a row's name: mark, cursor and state
	troubleIndent = "       "
)

func (m *model) presenter(width int) present.View {
	return present.View{Theme: m.theme, Width: width, Now: m.now(), Keys: true}
}

// A rowLook says how a row stands out.
type rowLook struct{ current, marked bool }

func lookOf[T any](list *widget.List[T], i int) rowLook {
	return rowLook{current: i == list.Index(), marked: list.IsMarked(list.Items()[i])}
}

// drawRow puts the gutter before a row's text, and its trouble below. The
// cursor is a glyph and reverse video, which show on any background.
func (m *model) drawRow(look rowLook, s standing, text string, width int) widget.Row {
	t := m.theme
	mark, cursor, limit, troubleStyle := " ", " ", 2, t.Dim
	if look.marked {
		mark = t.Title.Render(t.Marked)
	}
	if text = t.Cut(text, width-gutter); look.current {
		cursor, limit, troubleStyle = t.Accent.Render(t.Cursor), 4, t.Plain
		text = t.Selected.Render(style.Pad(ansi.Strip(text), width-gutter))
	}
	drawn := widget.Row{Line: mark + cursor + " " + style.Pad(s.mark, 1) + " " + text}
	if s.trouble != "" {
		for _, line := range m.clip(style.Wrap(style.Clean(s.trouble), width-len(troubleIndent)-1), limit) {
			drawn.Below = append(drawn.Below, troubleIndent+troubleStyle.Render(line))
		}
	}
	if s.consolation != "" {
		drawn.Below = append(drawn.Below, troubleIndent+t.Dim.Render(t.Cut(style.Clean(s.consolation), width-len(troubleIndent))))
	}
	return drawn
}

// heading returns the lines above the first row of a group.
func (m *model) heading(first bool, title string, count int) []string {
	line := " " + m.theme.Title.Render(title)
	if count > 0 {
		line += m.theme.Dim.Render(fmt.Sprint("  ", count))
	}
	if first {
		return []string{line}
	}
	return []string{"", line}
}

// A table is the widths of some columns. A column of width zero is left out.
type table []int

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

// advice fills an empty view with what to do next.
func (m *model) advice(width int, paragraphs ...string) []string {
	return append([]string{""}, indented(m.prose(paragraphs...)(min(width-1, maxDialogWidth)))...)
}
