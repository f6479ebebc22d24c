package cli

import (
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/plugrack/plugrack/tui/style"
)

const (
	columnGap       = "  "
	narrowestColumn = 8
)

// A table is aligned under a header on a terminal. In a pipe it has a line for
// each row, with tabs between whole cells, and nothing else.
type table struct {
	out  *output
	rows []row // the header first
}

type row struct {
	cells []cell
	note  string // under the row on a terminal, and a last cell in a pipe
}

// A cell holds foreign text.
type cell struct {
	text  string
	style *lipgloss.Style
}

func plain(text string) cell { return cell{text: style.Clean(text)} }

func styled(text string, s lipgloss.Style) cell { return cell{style.Clean(text), &s} }

func (o *output) table(header ...string) *table {
	t := &table{out: o, rows: make([]row, 1)}
	for _, title := range header {
		t.rows[0].cells = append(t.rows[0].cells, styled(title, o.Dim))
	}
	return t
}

func (t *table) add(cells ...cell) { t.rows = append(t.rows, row{cells: cells}) }

// note puts a remark under the last row.
func (t *table) note(text string) { t.rows[len(t.rows)-1].note = style.Clean(text) }

func (t *table) print() {
	switch {
	case len(t.rows) == 1:
	case t.out.terminal:
		t.out.print(t.aligned()...)
	default:
		t.out.print(t.tabbed()...)
	}
}

func (t *table) tabbed() []string {
	var lines []string
	for _, r := range t.rows[1:] {
		texts := each(r.cells, func(c cell) string { return c.text })
		if r.note != "" {
			texts = append(texts, r.note)
		}
		lines = append(lines, strings.Join(texts, "\t"))
	}
	return lines
}

func (t *table) aligned() []string {
	widths := t.widths()
	var lines []string
	for _, r := range t.rows {
		lines = append(lines, t.line(r, widths))
		if r.note != "" {
			lines = append(lines, style.Hang("  ", r.note, t.out.Width)...)
		}
	}
	return lines
}

// line never cuts the first cell to its column: that is the name which the user will type.
func (t *table) line(r row, widths []int) string {
	line := ""
	end := 0
	for i, c := range r.cells {
		if widths[i] == 0 {
			continue
		}
		text := c.text
		if i > 0 {
			text = t.out.Cut(text, widths[i])
		}
		if c.style != nil && text != "" {
			text = c.style.Render(text)
		}
		line = style.Pad(line+text, end+widths[i]) + columnGap
		end += widths[i] + len(columnGap)
	}
	line = strings.TrimRight(line, " ")
	if t.out.Width > 0 {
		return t.out.Cut(line, t.out.Width)
	}
	return line
}

// widths gives no room to a column with nothing in it, and takes what the terminal lacks from the widest.
func (t *table) widths() []int {
	widths := make([]int, len(t.rows[0].cells))
	for _, r := range t.rows[1:] {
		for i, c := range r.cells {
			widths[i] = max(widths[i], style.Width(c.text))
		}
	}
	excess := -len(columnGap) - t.out.Width
	for i, title := range t.rows[0].cells {
		if widths[i] > 0 {
			widths[i] = max(widths[i], len(title.text))
			excess += widths[i] + len(columnGap)
		}
	}
	for ; t.out.Width > 0 && excess > 0 && slices.Max(widths) > narrowestColumn; excess-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	return widths
}
