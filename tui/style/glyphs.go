package style

import "github.com/charmbracelet/lipgloss"

// Glyphs are the symbols of a theme. Each is one cell wide, and none is an
// emoji or needs a patched font.
type Glyphs struct {
	Check    string
	Cross    string
	Pending  string
	Dot      string // also separates the items of a line
	Cursor   string
	Marked   string
	Arrow    string // between an old and a new value, and in a breadcrumb
	Ellipsis string
	Rule     string
	TabRule  string // under the active tab
	Divider  string // between the list and its preview
	TeeDown  string
	TeeUp    string
	Spinner  []string
	Border   lipgloss.Border
}

var unicodeGlyphs = Glyphs{
	Check: "✓", Cross: "✗", Pending: "○", Dot: "·", Cursor: "❯", Marked: "●", Arrow: "›", Ellipsis: "…",
	Rule: "─", TabRule: "━", Divider: "│", TeeDown: "┬", TeeUp: "┴",
	Spinner: []string{"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"},
	Border:  lipgloss.RoundedBorder(),
}

var asciiGlyphs = Glyphs{
	Check: "+", Cross: "x", Pending: "o", Dot: ".", Cursor: ">", Marked: "*", Arrow: ">", Ellipsis: "~",
	Rule: "-", TabRule: "=", Divider: "|", TeeDown: "+", TeeUp: "+",
	Spinner: []string{"|", "/", "-", "\\"},
	Border:  lipgloss.ASCIIBorder(),
}
