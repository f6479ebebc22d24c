package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/plugrack/plugrack/tui/style"
)

const (
	minWidth, minHeight = 50, 12
	previewFrom         = 110 // columns
)

func (m *model) tooSmall() bool { return m.width < minWidth || m.height < minHeight }

// View draws the tabs, the front view, the status lines and the footer. It is
// the one place that holds every line to the terminal's size.
func (m *model) View() string {
	var lines []string
	if m.tooSmall() {
		lines = style.Wrap(fmt.Sprintf("plugrack needs %dx%d; this terminal is %dx%d.", minWidth, minHeight, m.width, m.height), m.width)
	} else {
		lines = m.frame()
	}
	lines = lines[:min(len(lines), m.height)]
	for i, line := range lines {
		lines[i] = m.theme.Cut(strings.TrimRight(line, " "), m.width)
	}
	return strings.Join(lines, "\n")
}

func (m *model) frame() []string {
	if m.dialog != nil {
		body, split := m.body(m.height - 5)
		tabs, rule := m.tabs(split)
		body = m.dialog.over(m.dimmed(exactly(body, m.height-3)), m.width)
		return slices.Concat([]string{tabs, rule}, body, []string{m.dialogStatus()})
	}
	status := m.status()
	body, split := m.body(m.height - len(status) - 4)
	tabs, rule := m.tabs(split)
	return slices.Concat([]string{tabs, rule}, body, []string{m.theme.Dim.Render(m.rule(split, m.theme.TeeUp))}, status, []string{m.footer()})
}

// body returns exactly height lines, and the column where the preview starts, or 0.
func (m *model) body(height int) (lines []string, split int) {
	var preview []string
	if p, ok := m.front().(previewer); ok && m.width >= previewFrom {
		split = max(m.width*3/5-2, m.width-80)
		preview = p.preview(m.width - split - 3)
	}
	if preview == nil {
		return exactly(m.front().lines(m.width-1, height), height), 0
	}
	if len(preview) > height {
		preview = append(preview[:height-1:height-1], m.theme.Dim.Render(m.theme.Ellipsis+" enter shows all"))
	}
	lines, preview = exactly(m.front().lines(split-1, height), height), exactly(preview, height)
	divider := m.theme.Dim.Render(m.theme.Divider)
	for i, line := range lines {
		lines[i] = m.theme.Fit(line, split) + divider + " " + preview[i]
	}
	return lines, split
}

// dimmed makes lines the background of a dialog.
func (m *model) dimmed(lines []string) []string {
	for i, line := range lines {
		lines[i] = m.theme.Dim.Render(strings.TrimRight(ansi.Strip(line), " "))
	}
	return lines
}

func exactly(lines []string, height int) []string {
	return append(lines, make([]string, max(height-len(lines), 0))...)[:height]
}

// tabs returns the top line and the rule that underlines the active tab.
func (m *model) tabs(split int) (line, rule string) {
	t := m.theme
	counts := [tabCount]int{installedTab: len(m.store.installed), browseTab: m.store.entryCount()}
	roomy, gap := m.width >= 76, "  "
	if line = " "; roomy {
		line, gap = " "+t.Title.Render("plugrack")+"   ", "   "
	}
	var from, to int
	for i, key := range keyTabs {
		label := key.label
		if tab(i) == m.tab {
			label = t.Bold.Render(label)
		}
		if label = t.Accent.Render(key.name()) + " " + label; counts[i] > 0 && roomy {
			label += t.Dim.Render(fmt.Sprint(" ", counts[i]))
		}
		if tab(i) == m.tab {
			from, to = style.Width(line)-1, style.Width(line+label)+1
		}
		line += label + gap
	}
	line = strings.TrimRight(line, " ")
	room := m.width - style.Width(line) - 3
	place := t.Cut(m.host, max(room, 4))
	if running := style.Count(m.store.runningAgents, "agent") + " running   "; m.store.runningAgents > 0 && len(running)+style.Width(place) <= room {
		place = t.Good.Render(running) + place
	}
	plain := []rune(m.rule(split, t.TeeDown))
	to = min(to, len(plain))
	rule = t.Dim.Render(string(plain[:from])) + t.Accent.Render(strings.Repeat(t.TabRule, to-from)) + t.Dim.Render(string(plain[to:]))
	return t.Spread(line, place, m.width-1), rule
}

func (m *model) rule(split int, tee string) string {
	if split == 0 {
		return strings.Repeat(m.theme.Rule, m.width)
	}
	return strings.Repeat(m.theme.Rule, split) + tee + strings.Repeat(m.theme.Rule, m.width-split-1)
}

func (m *model) footer() string {
	help := keyHelp.hint(m.theme)
	if m.typist() != nil {
		help = ""
	}
	lines := hints(m.theme, m.front().actions(), "  ", m.width-style.Width(help)-4)
	if both := keyQuit.hint(m.theme) + "  " + help; help != "" && len(m.pages) == 0 && len(lines) == 1 && style.Width(lines[0]+both)+4 <= m.width {
		help = both
	}
	return m.theme.Spread(" "+lines[0], help, m.width-1)
}
