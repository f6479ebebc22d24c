package style

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Width returns the number of cells that a line, styled or not, takes.
func Width(line string) int { return ansi.StringWidth(line) }

// Pad fills a line with spaces up to width. A longer line is left whole.
func Pad(line string, width int) string { return line + spaces(width-Width(line)) }

// PadLeft aligns a line to the right of width. A longer line is left whole.
func PadLeft(line string, width int) string { return spaces(width-Width(line)) + line }

// Cut shortens a line to at most width cells, and shows that it did.
func (g *Glyphs) Cut(line string, width int) string {
	return ansi.Truncate(line, max(width, 0), g.Ellipsis)
}

// Fit cuts or pads a line to exactly width cells.
func (g *Glyphs) Fit(line string, width int) string { return Pad(g.Cut(line, width), width) }

// Spread sets left and right at the two ends of a line of width cells. Where
// they do not fit, left gives way first.
func (g *Glyphs) Spread(left, right string, width int) string {
	if right == "" {
		return g.Cut(left, width)
	}
	right = g.Cut(right, width)
	room := width - Width(right)
	return Pad(g.Cut(left, room-2), room) + right
}

// Wrap breaks text into lines of at most width cells, between words where it
// can. A width of zero or less leaves the lines as they are.
func Wrap(text string, width int) []string {
	// ansi.Wrap breaks at every hyphen, which would split flags, hosts and names.
	const nonBreaking = "\u2011"
	text = ansi.Hardwrap(ansi.Wrap(strings.ReplaceAll(text, "-", nonBreaking), width, ""), width, true)
	return strings.Split(strings.ReplaceAll(text, nonBreaking, "-"), "\n")
}

// Break splits lines that are wider than width cells, at the cell and not between
// words. A line that is styled as a whole keeps its style on every piece.
func Break(lines []string, width int) []string {
	var pieces []string
	for _, line := range lines {
		text := ansi.Strip(line)
		var open, reset string
		if end := strings.LastIndex(line, "\x1b["); end > 0 {
			open = line[:strings.Index(line, "m")+1]
			reset = line[end:]
		}
		for piece := range strings.SplitSeq(ansi.Hardwrap(text, width, true), "\n") {
			pieces = append(pieces, open+piece+reset)
		}
	}
	return pieces
}

// Hang wraps text after a prefix, and indents the later lines to match.
func Hang(prefix, text string, width int) []string {
	indent := Width(prefix)
	if width > 0 {
		width = max(width-indent, 2)
	}
	lines := Wrap(text, width)
	for i := range lines {
		lines[i] = prefix + lines[i]
		prefix = spaces(indent)
	}
	return lines
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }
