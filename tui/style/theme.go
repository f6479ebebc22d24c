// Package style holds the look that the TUI and the commands share: colours,
// glyphs, measuring by cell, and the cleaning of foreign text.
package style

import (
	"cmp"
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// Theme is the set of styles and glyphs for one output. It uses only the
// terminal's own 16 colours, so it suits light and dark backgrounds without
// asking the terminal which it has.
type Theme struct {
	Glyphs

	Plain    lipgloss.Style
	Bold     lipgloss.Style
	Dim      lipgloss.Style
	Accent   lipgloss.Style // keys, the cursor, work in progress
	Title    lipgloss.Style // headings
	Good     lipgloss.Style
	Warn     lipgloss.Style
	Bad      lipgloss.Style
	Match    lipgloss.Style // the letters a filter matched
	Selected lipgloss.Style // the row under the cursor
}

// Options say what an output can show. The zero value is plain ASCII.
type Options struct {
	Attributes bool // bold, faint, underline and reverse video
	Color      bool // needs Attributes
	Unicode    bool
}

// Detect reads the options from the environment, such as os.Getenv gives it.
// An output that is not a terminal gets no escape codes.
func Detect(getenv func(string) string, terminal bool) Options {
	locale := strings.ToUpper(cmp.Or(getenv("LC_ALL"), getenv("LC_CTYPE"), getenv("LANG")))
	attributes := terminal && getenv("TERM") != "dumb"
	return Options{
		Attributes: attributes,
		Color:      attributes && getenv("NO_COLOR") == "",
		Unicode:    strings.Contains(locale, "UTF-8") || strings.Contains(locale, "UTF8"),
	}
}

// New returns the theme for an output.
func New(o Options) *Theme {
	// The profile is set, not detected: termenv gives no colour under TERM=screen
	// or CI, and drops reverse video along with colour under NO_COLOR.
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(termenv.Ascii)
	if o.Attributes {
		renderer.SetColorProfile(termenv.ANSI)
	}
	plain := renderer.NewStyle()
	color := func(c termenv.ANSIColor) lipgloss.Style {
		if !o.Color {
			return plain
		}
		return plain.Foreground(lipgloss.ANSIColor(c))
	}
	t := &Theme{
		Glyphs:   asciiGlyphs,
		Plain:    plain,
		Bold:     plain.Bold(true),
		Dim:      plain.Faint(true),
		Accent:   color(termenv.ANSICyan),
		Title:    color(termenv.ANSIMagenta).Bold(true),
		Good:     color(termenv.ANSIGreen),
		Warn:     color(termenv.ANSIYellow),
		Bad:      color(termenv.ANSIRed),
		Match:    color(termenv.ANSICyan).Bold(true).Underline(true),
		Selected: plain.Reverse(true),
	}
	if o.Unicode {
		t.Glyphs = unicodeGlyphs
	}
	return t
}

// Look is how a load state is shown. No state depends on colour alone.
type Look struct {
	Glyph string // one cell wide
	Word  string
	Style lipgloss.Style
}

// Mark returns the coloured glyph.
func (l Look) Mark() string { return l.Style.Render(l.Glyph) }

// Label returns the coloured word.
func (l Look) Label() string { return l.Style.Render(l.Word) }

// State returns the look of a load state, given by its name in JSON output.
func (t *Theme) State(state string) Look {
	word := strings.ReplaceAll(state, "-", " ")
	switch state {
	case "ready":
		return Look{t.Check, word, t.Good}
	case "failed":
		return Look{t.Cross, word, t.Bad}
	case "needs-setup", "needs-auth":
		return Look{"!", word, t.Warn}
	case "loading", "queued":
		return Look{t.Pending, word, t.Accent}
	case "skipped", "shadowed":
		return Look{"~", word, t.Warn}
	case "off":
		return Look{"-", word, t.Dim}
	default:
		return Look{t.Dot, cmp.Or(word, "not checked"), t.Dim}
	}
}

// Diff cleans a unified diff and returns its lines, coloured and with hidden text revealed.
func (t *Theme) Diff(unified string) []string {
	lines := CleanLines(Reveal(unified))
	for i, line := range lines {
		switch {
		case strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "+++ "):
			lines[i] = t.Bold.Render(line)
		case strings.HasPrefix(line, "@@"):
			lines[i] = t.Accent.Render(line)
		case strings.HasPrefix(line, "+"):
			lines[i] = t.Good.Render(line)
		case strings.HasPrefix(line, "-"):
			lines[i] = t.Bad.Render(line)
		}
	}
	return lines
}
