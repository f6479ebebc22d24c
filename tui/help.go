package tui

import (
	"slices"
	"strings"

	"github.com/plugrack/plugrack/tui/style"
)

// openHelp lists the keys of the front view as they are now: one that cannot act is dimmed.
func (m *model) openHelp() {
	here, common := m.front().actions(), m.commonActions()
	var page *textPage
	page = m.openText("Keys", "", func(width int) []string {
		return slices.Concat(
			m.helpSection("Here", here, width), []string{""},
			m.helpSection("Everywhere", common, width), []string{""},
			m.legend(width))
	}, keyHelp.does(func() { m.close(page) }))
}

func (m *model) helpSection(title string, actions []action, width int) []string {
	const keyWidth = 15
	t := m.theme
	lines := []string{t.Title.Render(title)}
	for _, a := range actions {
		keyStyle, textStyle := t.Accent, t.Plain
		if a.why != "" {
			keyStyle, textStyle = t.Dim, t.Dim
		}
		names := "  " + keyStyle.Render(style.Pad(strings.Join(a.names(), " "), keyWidth))
		for _, line := range style.Wrap(a.help, width-keyWidth-2) {
			lines = append(lines, style.Pad(names, keyWidth+2)+textStyle.Render(line))
			names = ""
		}
	}
	return lines
}

func (m *model) legend(width int) []string {
	lines := []string{m.theme.Title.Render("States")}
	for _, state := range [][2]string{
		{"ready", "a valid skill in place, or a server that listed its tools"},
		{"needs-setup", "a value is missing; s asks for it"},
		{"needs-auth", "a login is needed; s starts it"},
		{"failed", "the cause stands below the row"},
		{"shadowed", "a skill of yours, or of this project, has the same name"},
		{"off", "no agent gets it"},
		{"", "never started; r loads it"},
	} {
		look := m.theme.State(state[0])
		lines = append(lines, style.Hang("  "+look.Mark()+" "+style.Pad(look.Word, 13), state[1], width)...)
	}
	return lines
}
