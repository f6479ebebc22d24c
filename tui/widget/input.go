package widget

import (
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/style"
)

// Input is one line of text being typed.
type Input struct {
	theme *style.Theme
	model textinput.Model
}

// NewInput returns an empty input, which shows hint until something is typed.
func NewInput(theme *style.Theme, hint string) *Input {
	model := textinput.New()
	model.Prompt = ""
	model.Placeholder = hint
	model.PlaceholderStyle = theme.Dim
	model.TextStyle = theme.Plain
	model.Cursor.Style = theme.Plain
	model.Cursor.TextStyle = theme.Plain
	model.Cursor.SetMode(cursor.CursorStatic) // a blink would redraw an idle screen
	model.KeyMap.Paste.SetEnabled(false)      // it reads this host's clipboard, not the user's
	return &Input{theme: theme, model: model}
}

// hide shows a star in place of each character.
func (in *Input) hide() { in.model.EchoMode = textinput.EchoPassword }

// Value returns the text without the spaces around it.
func (in *Input) Value() string { return strings.TrimSpace(in.model.Value()) }

// SetValue replaces the text.
func (in *Input) SetValue(text string) { in.model.SetValue(text) }

// Type edits the text by one key, or a paste.
func (in *Input) Type(key tea.KeyMsg) {
	in.model.Focus()
	in.model, _ = in.model.Update(key)
}

// View draws the input in at most width cells, with a cursor if it has the focus.
func (in *Input) View(width int, focused bool) string {
	in.model.Blur()
	if focused {
		in.model.Focus()
	}
	in.model.Width = max(width-1, 1)
	in.model.SetCursor(in.model.Position()) // scrolls the text to the new width
	return in.theme.Cut(in.model.View(), width)
}
