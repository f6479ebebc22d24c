// Package present writes the text that both the TUI and the commands show: a
// plugin's report, a plan's review, a call that waits. It cleans all foreign
// text, and wraps where cutting would hide something that the user must judge.
package present

import (
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"

	"github.com/plugrack/plugrack/tui/style"
)

// View is a place where text is shown.
type View struct {
	*style.Theme
	// Width is the most cells that a line may take; 0 is no limit.
	Width int
	// Now is what ages are counted from.
	Now time.Time
	// Keys makes fixes name the TUI's keys, not commands.
	Keys bool
	// Tab is the title of the TUI's tab, while that has the keys and not a page or a dialog over it.
	Tab string
	// Brief leaves out what a preview has no room for, such as the skills' descriptions.
	Brief bool
	// ForAuthor lists the advice on a plugin's form, which its user sees as one counted line.
	ForAuthor bool
}

// hang cleans foreign text, and wraps it after a prefix in the given style. It
// keeps line breaks, which change what a command does.
func (v View) hang(prefix, text string, s lipgloss.Style) []string {
	indent := style.Width(prefix)
	if v.Width > 0 && v.Width-indent < narrowestColumn && strings.TrimSpace(prefix) != "" {
		return append([]string{v.cut(strings.TrimRight(prefix, " "))}, v.hang(strings.Repeat(" ", min(indent, 4)), text, s)...)
	}
	room := 0
	if v.Width > 0 {
		room = max(v.Width-indent, 2)
	}
	lines := style.Wrap(strings.Join(style.CleanLines(text), "\n"), room)
	for i, line := range lines {
		lines[i] = v.cut(prefix + s.Render(line))
		prefix = strings.Repeat(" ", indent)
	}
	return lines
}

// With less room than this beside its label, a value goes under it.
const narrowestColumn = 16

func (v View) cut(line string) string {
	if v.Width <= 0 {
		return line
	}
	return v.Cut(line, v.Width)
}

// A field is a label with its value, which is foreign text.
type field struct{ label, value string }

// fields aligns the values after their labels, and leaves out those that are empty.
func (v View) fields(indent string, fields ...field) []string {
	width := 0
	for _, f := range fields {
		if f.value != "" {
			width = max(width, style.Width(f.label))
		}
	}
	var lines []string
	for _, f := range fields {
		if f.value != "" {
			lines = append(lines, v.hang(indent+v.Dim.Render(style.Pad(f.label, width))+"  ", f.value, v.Plain)...)
		}
	}
	return lines
}

// Fields aligns values after their labels, given in pairs, and leaves out those that are empty.
func (v View) Fields(pairs ...string) []string {
	var fields []field
	for pair := range slices.Chunk(pairs, 2) {
		fields = append(fields, field{pair[0], pair[1]})
	}
	return v.fields("", fields...)
}

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// when returns text if cond holds, and else "".
func when(cond bool, text string) string {
	if cond {
		return text
	}
	return ""
}

// prefixed returns prefix and text, or "" if there is no text.
func prefixed(prefix, text string) string { return when(text != "", prefix+text) }
