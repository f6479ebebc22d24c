package widget

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Screen remembers what a terminal shows, so that only changes are sent to it.
// Rows that have moved up or down are moved by the terminal, and not sent again.
type Screen struct {
	width int
	rows  []string
}

// unknownRow equals no line of a frame.
const unknownRow = "\n"

// NewScreen returns a screen of which nothing is known, so its first frame is sent whole.
func NewScreen(width, height int) *Screen {
	return &Screen{width, slices.Repeat([]string{unknownRow}, height)}
}

// Paint returns what to send for the terminal to show a frame, whose lines must fit.
func (s *Screen) Paint(frame string) string {
	rows := make([]string, len(s.rows))
	copy(rows, strings.Split(frame, "\n"))
	var out strings.Builder
	if best := s.bestShift(rows); best.saves > 0 {
		out.WriteString(s.scroll(best))
	}
	for i, row := range rows {
		if row == s.rows[i] {
			continue
		}
		// In the last column the cursor stays on its cell, and erasing would take that too.
		out.WriteString(atRow(i) + row)
		if ansi.StringWidth(row) < s.width {
			out.WriteString(ansi.EraseLineRight)
		}
	}
	s.rows = rows
	return out.String()
}

// A shift deletes some rows at one place, and inserts as many blank ones at another.
type shift struct{ from, to, count, saves int }

func (s *Screen) bestShift(rows []string) (best shift) {
	for by := 1 - len(rows); by < len(rows); by++ {
		first := len(rows)
		last := 0
		saves := 0
		for i := max(-by, 0); i < min(len(rows)-by, len(rows)); i++ {
			if rows[i] != s.rows[i] && rows[i] == s.rows[i+by] {
				first = min(first, i)
				last = i
				saves = saves + len(rows[i])
			}
		}
		switch {
		case saves <= best.saves:
		case by > 0:
			best = shift{first, last + 1, by, saves}
		default:
			best = shift{last + 1 + by, first + by, -by, saves}
		}
	}
	return best
}

// scroll sets no margins, which a dropped connection would leave set.
func (s *Screen) scroll(by shift) string {
	s.rows = slices.Insert(slices.Delete(s.rows, by.from, by.from+by.count), by.to, make([]string, by.count)...)
	return atRow(by.from) + ansi.DeleteLine(by.count) + atRow(by.to) + ansi.InsertLine(by.count)
}

func atRow(i int) string { return ansi.CursorPosition(1, i+1) }
