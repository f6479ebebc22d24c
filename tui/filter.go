package tui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// A filter is the text that narrows a list as it is typed.
type filter struct {
	theme   *style.Theme
	input   *widget.Input
	focused bool
	changed func() tea.Cmd
}

func newFilter(theme *style.Theme, hint string, changed func() tea.Cmd) *filter {
	return &filter{theme: theme, input: widget.NewInput(theme, hint), changed: changed}
}

// newRankingFilter is for a list that narrow sorts best first, which is where the cursor then belongs.
func newRankingFilter(theme *style.Theme, list scroller, narrow func()) (f *filter) {
	return newFilter(theme, "name, tag or description", func() tea.Cmd {
		if narrow(); f.query() != "" {
			list.Move(-farthest)
		}
		return nil
	})
}

func (f *filter) query() string { return f.input.Value() }

func (f *filter) typing() bool { return f.focused }

func (f *filter) typeKey(pressed tea.KeyMsg) tea.Cmd {
	before := f.query()
	if f.input.Type(pressed); f.query() == before {
		return nil
	}
	return f.changed()
}

func (f *filter) clear() tea.Cmd {
	f.focused = false
	if f.query() == "" {
		return nil
	}
	f.input.SetValue("")
	return f.changed()
}

// typingActions are the keys that still act while the filter is being typed.
func (f *filter) typingActions(list scroller) []action {
	return append([]action{
		keyOpen.as("done", "keep the filter").does(func() { f.focused = false }),
		keyBack.as("clear", "clear the filter").runs(f.clear),
	}, whileTyping(movement(list))...)
}

func (f *filter) startAction() action { return keyFilter.does(func() { f.focused = true }) }

func (f *filter) clearAction() action {
	return keyBack.as("clear filter", "clear the filter").runs(f.clear).unless(f.query() == "", nothingBehind)
}

// line shows the filter, or "" if there is none.
func (f *filter) line(width int) string {
	if !f.focused && f.query() == "" {
		return ""
	}
	return f.theme.Accent.Render("/") + " " + f.input.View(width-2, f.focused)
}

// highlight marks the runes of a name that a filter matched.
func highlight(t *style.Theme, name string, positions []int) string {
	if len(positions) == 0 {
		return name
	}
	return lipgloss.StyleRunes(name, positions, t.Match, t.Plain)
}

// highlightWords marks where the words of a query first occur in a text.
func highlightWords(t *style.Theme, text, query string, rest lipgloss.Style) string {
	var positions []int
	lower := strings.ToLower(text)
	for word := range strings.FieldsSeq(strings.ToLower(query)) {
		if before, _, found := strings.Cut(lower, word); found {
			first := len([]rune(before))
			for i := range []rune(word) {
				positions = append(positions, first+i)
			}
		}
	}
	if positions == nil {
		return rest.Render(text)
	}
	return lipgloss.StyleRunes(text, positions, t.Match, rest)
}

// hasWords reports whether a text holds every word of a query, in any case.
func hasWords(text, query string) bool {
	text = strings.ToLower(text)
	for word := range strings.FieldsSeq(strings.ToLower(query)) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}
