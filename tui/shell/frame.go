package shell

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/style"
)

// Sizes, in cells.
const (
	MinWidth        = 50
	MinHeight       = 12
	minPreviewWidth = 40
)

func (s *Shell) tooSmall() bool { return s.width < MinWidth || s.height < MinHeight }

// View draws the tabs, the front page, the status lines and the footer. It is
// the one place that holds every line to the terminal's size.
func (s *Shell) View() string {
	var lines []string
	if s.tooSmall() {
		lines = style.Wrap(fmt.Sprintf("plugrack needs %dx%d; this terminal is %dx%d.", MinWidth, MinHeight, s.width, s.height), s.width)
	} else {
		lines = s.frame()
	}
	lines = lines[:min(len(lines), s.height)]
	for i, line := range lines {
		lines[i] = s.Theme.Cut(strings.TrimRight(line, " "), s.width)
	}
	return strings.Join(lines, "\n")
}

func (s *Shell) frame() []string {
	if s.dialog != nil {
		body, split := s.body(s.height - 5)
		tabs, rule := s.tabBar(split)
		body = s.dialog.over(s.dimmed(exactly(body, s.height-3)), s.width)
		return slices.Concat([]string{tabs, rule}, body, []string{s.dialogStatus()})
	}
	status := s.status()
	body, split := s.body(s.height - len(status) - 4)
	status = s.status() // a caption may depend on what the body has just drawn
	tabs, rule := s.tabBar(split)
	return slices.Concat([]string{tabs, rule}, body, []string{s.Theme.Dim.Render(s.rule(split, s.Theme.TeeUp))}, status, []string{s.footer()})
}

// body returns exactly height lines, and the column where the preview starts, or 0.
func (s *Shell) body(height int) (lines []string, split int) {
	var preview []string
	if p, ok := s.Front().(Previewer); ok && s.HasPreview(p) {
		split = max(p.ListWidth()+1, s.width*3/5-2, s.width-80)
		preview = p.Preview(s.width - split - 3)
	}
	if preview == nil {
		return exactly(s.Front().Lines(s.width-1, height), height), 0
	}
	if len(preview) > height {
		preview = append(preview[:height-1:height-1], s.Theme.Dim.Render(s.Theme.Ellipsis+" enter shows all"))
	}
	lines = exactly(s.Front().Lines(split-1, height), height)
	preview = exactly(preview, height)
	divider := s.Theme.Dim.Render(s.Theme.Divider)
	for i, line := range lines {
		lines[i] = s.Theme.Fit(line, split) + divider + " " + preview[i]
	}
	return lines, split
}

// dimmed makes lines the background of a dialog.
func (s *Shell) dimmed(lines []string) []string {
	for i, line := range lines {
		lines[i] = s.Theme.Dim.Render(strings.TrimRight(ansi.Strip(line), " "))
	}
	return lines
}

func exactly(lines []string, height int) []string {
	return append(lines, make([]string, max(height-len(lines), 0))...)[:height]
}

// tabBar returns the top line and the rule that underlines the active tab.
func (s *Shell) tabBar(split int) (line, rule string) {
	t := s.Theme
	roomy := s.width >= 76
	gap := "  "
	line = " "
	if roomy {
		line = " " + t.Title.Render("plugrack") + "   "
		gap = "   "
	}
	var from, to int
	for i, tab := range s.tabs {
		label := tab.Key.Label
		if i == s.tab {
			label = t.Bold.Render(label)
		}
		label = t.Accent.Render(tab.Key.Name()) + " " + label
		if roomy && tab.Count != nil && tab.Count() > 0 {
			label += t.Dim.Render(fmt.Sprint(" ", tab.Count()))
		}
		if i == s.tab {
			from = style.Width(line) - 1
			to = style.Width(line+label) + 1
		}
		line += label + gap
	}
	line = strings.TrimRight(line, " ")
	room := s.width - style.Width(line) - 3
	place := t.Cut(s.Host, max(room, 4))
	if banner := s.app.Status().Banner; banner != "" && style.Width(banner+"   "+place) <= room {
		place = t.Good.Render(banner) + "   " + place
	}
	plain := []rune(s.rule(split, t.TeeDown))
	to = min(to, len(plain))
	rule = t.Dim.Render(string(plain[:from])) + t.Accent.Render(strings.Repeat(t.TabRule, to-from)) + t.Dim.Render(string(plain[to:]))
	return t.Spread(line, place, s.width-1), rule
}

func (s *Shell) rule(split int, tee string) string {
	if split == 0 {
		return strings.Repeat(s.Theme.Rule, s.width)
	}
	return strings.Repeat(s.Theme.Rule, split) + tee + strings.Repeat(s.Theme.Rule, s.width-split-1)
}

func (s *Shell) footer() string {
	help := keys.Help.Hint(s.Theme)
	if s.typist() != nil {
		help = ""
	}
	lines := hints(s.Theme, s.Front().Actions(), "  ", s.width-style.Width(help)-4)
	if both := keys.Quit.Hint(s.Theme) + "  " + help; help != "" && len(s.pages) == 0 && len(lines) == 1 && style.Width(lines[0]+both)+4 <= s.width {
		help = both
	}
	return s.Theme.Spread(" "+lines[0], help, s.width-1)
}

// hints lays out the actions that can act on lines of at most width cells.
func hints(t *style.Theme, actions []keys.Action, gap string, width int) []string {
	lines := []string{""}
	for i, a := range actions {
		if a.Hidden || a.Why != "" || keys.Match(actions, a.Keys[0]) != i {
			continue
		}
		last := &lines[len(lines)-1]
		hint := a.Hint(t)
		switch {
		case *last == "":
			*last = hint
		case style.Width(*last+gap+hint) <= width:
			*last += gap + hint
		default:
			lines = append(lines, hint)
		}
	}
	return lines
}

// HasPreview reports whether the screen has room for a page's preview.
func (s *Shell) HasPreview(p Previewer) bool { return s.width >= p.ListWidth()+minPreviewWidth+4 }
