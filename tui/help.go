package tui

import (
	"slices"
	"strings"

	"github.com/plugrack/plugrack/tui/style"
)

const helpKeyWidth = 14

// openHelp lists the keys as they are now. One that cannot act is dimmed, comes last, and says why when pressed.
func (m *model) openHelp() {
	var here, blocked, moving, everywhere []action
	own := m.front().actions()
	all := slices.Concat(own, m.commonActions())
	for i, a := range all {
		switch {
		case winner(all, a.binding.Keys()[0]) != i:
		case a.moves:
			moving = append(moving, a)
		case i >= len(own):
			everywhere = append(everywhere, a)
		case a.why != "":
			blocked = append(blocked, a)
		default:
			here = append(here, a)
		}
	}
	here = append(here, blocked...)
	var page *textPage
	page = m.openText("Keys", "", func(width int) []string {
		columns := 1
		if width >= previewFrom {
			columns, width = 2, width/2-1
		}
		left := slices.Concat(m.helpSection("Here", here, width), m.legend(width))
		right := slices.Concat(m.helpSection("Everywhere", everywhere, width), m.helpSection("Moving", moving, width))
		if columns == 1 {
			return slices.Concat(m.helpSection("Here", here, width), right, m.legend(width))
		}
		lines := exactly(left, max(len(left), len(right)))
		for i, line := range right {
			lines[i] = style.Pad(lines[i], width+2) + line
		}
		return lines
	}, keyHelp.quiet().does(func() { m.close(page) }))
}

func (m *model) helpSection(title string, actions []action, width int) []string {
	t := m.theme
	lines := []string{t.Title.Render(title)}
	for _, a := range actions {
		keyStyle, textStyle := t.Accent, t.Plain
		if a.why != "" {
			keyStyle, textStyle = t.Dim, t.Dim
		}
		names := "  " + keyStyle.Render(strings.Join(a.names(), " "))
		for _, line := range style.Wrap(a.help, width-helpKeyWidth-2) {
			lines = append(lines, style.Pad(names, helpKeyWidth+2)+textStyle.Render(line))
			names = ""
		}
	}
	return append(lines, "")
}

func (m *model) legend(width int) []string {
	lines := []string{m.theme.Title.Render("States")}
	for _, state := range [][2]string{
		{"ready", "its skills are valid, and its servers answered"},
		{"needs-setup", "a value is missing; s asks for it"},
		{"needs-auth", "a login is needed; s starts it"},
		{"failed", "the cause stands below the row"},
		{"shadowed", "your own skill of that name wins"},
		{"off", "turned off; in Browse, of no use here"},
	} {
		look := m.theme.State(state[0])
		lines = append(lines, style.Hang("  "+look.Mark()+" "+style.Pad(look.Word, helpKeyWidth-2), state[1], width)...)
	}
	return lines
}
