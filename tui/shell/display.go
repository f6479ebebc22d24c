package shell

import (
	"io"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/plugrack/plugrack/tui/widget"
)

// A display sends each of the shell's frames as soon as it is made. Bubble Tea's
// own renderer waits for a tick, which delays keys if it is slow and costs an
// idle processor if it is fast, and it sends every line of a list that scrolls.
type display struct {
	*Shell
	screen *widget.Screen
}

func (d display) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	// The size also comes after a suspend or a hand-over, when the screen is blank.
	if size, ok := msg.(tea.WindowSizeMsg); ok {
		d.screen = widget.NewScreen(size.Width, size.Height)
	}
	_, cmd := d.Shell.Update(msg)
	if d.screen != nil {
		_, _ = io.WriteString(d.Terminal, d.screen.Paint(d.Shell.View())) // a terminal that is gone ends the input too
	}
	return d, cmd
}

// View leaves Bubble Tea only the last cell to erase, which every frame has blank.
func (d display) View() string { return ansi.CursorPosition(9999, 9999) }
