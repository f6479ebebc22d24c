package widget

import (
	"strings"

	"github.com/plugrack/plugrack/tui/style"
)

// BoxMargin is the number of columns that a box adds to its lines.
const BoxMargin = 4

// Box frames lines of width cells, with a title in the top edge and a note,
// if there is one, in the bottom edge.
func Box(t *style.Theme, title, note string, lines []string, width int) []string {
	b := t.Border
	edge := t.Accent.Render
	rule := func(label string) string { return strings.Repeat(b.Top, max(width+1-style.Width(label), 0)) }
	title = " " + t.Bold.Render(t.Cut(title, width-2)) + " "
	if note != "" {
		note = " " + t.Cut(note, width-2) + " "
	}
	box := []string{edge(b.TopLeft+b.Top) + title + edge(rule(title)+b.TopRight)}
	for _, line := range lines {
		box = append(box, edge(b.Left)+" "+t.Fit(line, width)+" "+edge(b.Right))
	}
	return append(box, edge(b.BottomLeft+rule(note))+note+edge(b.Bottom+b.BottomRight))
}
