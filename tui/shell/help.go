package shell

import (
	"slices"
	"strings"

	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/style"
)

const (
	helpKeyWidth   = 14
	twoColumnsFrom = 110
)

// openHelp lists the keys as they are now. One that cannot act is dimmed, comes last, and says why when pressed.
func (s *Shell) openHelp() {
	var here, blocked, moving, everywhere []keys.Action
	own := s.Front().Actions()
	all := slices.Concat(own, s.commonActions())
	for i, a := range all {
		switch {
		case keys.Match(all, a.Keys[0]) != i:
		case a.Moves:
			moving = append(moving, a)
		case i >= len(own):
			everywhere = append(everywhere, a)
		case a.Why != "":
			blocked = append(blocked, a)
		default:
			here = append(here, a)
		}
	}
	here = append(here, blocked...)
	var page *TextPage
	page = s.OpenText("Keys", "", func(width int) []string {
		columns := 1
		if width >= twoColumnsFrom {
			columns = 2
			width = width/2 - 1
		}
		left := slices.Concat(s.helpSection("Here", here, width), s.app.Legend(width))
		right := slices.Concat(s.helpSection("Everywhere", everywhere, width), s.helpSection("Moving", moving, width))
		if columns == 1 {
			return slices.Concat(s.helpSection("Here", here, width), right, s.app.Legend(width))
		}
		lines := exactly(left, max(len(left), len(right)))
		for i, line := range right {
			lines[i] = style.Pad(lines[i], width+2) + line
		}
		return lines
	}, keys.Help.Quiet().Does(func() { s.Close(page) }))
}

func (s *Shell) helpSection(title string, actions []keys.Action, width int) []string {
	t := s.Theme
	lines := []string{t.Title.Render(title)}
	for _, a := range actions {
		keyStyle := t.Accent
		textStyle := t.Plain
		if a.Why != "" {
			keyStyle = t.Dim
			textStyle = t.Dim
		}
		names := "  " + keyStyle.Render(strings.Join(a.Names(), " "))
		for _, line := range style.Wrap(a.Help, width-helpKeyWidth-2) {
			lines = append(lines, style.Pad(names, helpKeyWidth+2)+textStyle.Render(line))
			names = ""
		}
	}
	return append(lines, "")
}
