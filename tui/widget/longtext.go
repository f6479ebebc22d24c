package widget

import (
	"fmt"
	"strings"
)

// LongText scrolls a text of any size, such as a diff. Unlike a Pager it lays
// out only the lines that come into sight, so opening it never holds up a key.
type LongText struct {
	lines []string
	wrap  func(line string, width int) []string

	wrapped       map[int][]string
	width, height int
	top, piece    int // the first line in sight, and how many of its pieces are above
	bottom        int
}

// NewLongText returns a LongText that shows each line as the pieces, one at least, that wrap gives.
func NewLongText(text string, wrap func(line string, width int) []string) *LongText {
	return &LongText{lines: strings.Split(strings.TrimRight(text, "\r\n"), "\n"), wrap: wrap, wrapped: map[int][]string{}}
}

func (t *LongText) pieces(i int) []string {
	if t.wrapped[i] == nil {
		t.wrapped[i] = t.wrap(t.lines[i], t.width)
	}
	return t.wrapped[i]
}

// Move scrolls by some rows of the screen.
func (t *LongText) Move(rows int) {
	const jump = 10_000 // more than any screen has: the caller means an end
	last := len(t.lines) - 1
	switch {
	case rows <= -jump:
		t.top = 0
		t.piece = 0
		rows = 0
	case rows >= jump:
		t.top = last
	}
	for t.piece += rows; t.piece < 0 && t.top > 0; t.piece += len(t.pieces(t.top)) {
		t.top--
	}
	for ; t.top < last && t.piece >= len(t.pieces(t.top)); t.top++ {
		t.piece -= len(t.pieces(t.top))
	}
	t.piece = max(min(t.piece, len(t.pieces(t.top))-1), 0)
}

// Page returns the number of rows that were last in sight.
func (t *LongText) Page() int { return t.height }

// View returns at most height rows.
func (t *LongText) View(width, height int) []string {
	t.height = height
	if width != t.width {
		t.width = width
		t.piece = 0
		clear(t.wrapped)
	}
	t.Move(len(t.inSight()) - height) // the end of the text stays at the bottom
	return t.inSight()
}

func (t *LongText) inSight() (rows []string) {
	skip := t.piece
	for t.bottom = t.top; t.bottom < len(t.lines) && len(rows) < t.height; t.bottom++ {
		pieces := t.pieces(t.bottom)[skip:]
		rows = append(rows, pieces[:min(len(pieces), t.height-len(rows))]...)
		skip = 0
	}
	return rows
}

// Position says which lines were last in sight, or "" when all were.
func (t *LongText) Position() string {
	if t.top == 0 && t.bottom == len(t.lines) {
		return ""
	}
	return fmt.Sprintf("%d-%d of %d", t.top+1, t.bottom, len(t.lines))
}

// Top returns the index of the first line in sight.
func (t *LongText) Top() int { return t.top }

// GoTo scrolls until a line is the first in sight, or the text ends.
func (t *LongText) GoTo(line int) {
	t.top = max(min(line, len(t.lines)-1), 0)
	t.piece = 0
}
