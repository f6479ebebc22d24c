package tui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"github.com/plugrack/plugrack/tui/keys"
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
func newRankingFilter(theme *style.Theme, list keys.Scroller, narrow func()) (f *filter) {
	return newFilter(theme, "name, tag or description", func() tea.Cmd {
		narrow()
		if f.query() != "" {
			list.Move(-keys.Farthest)
		}
		return nil
	})
}

func (f *filter) query() string { return f.input.Value() }

func (f *filter) Typing() bool { return f.focused }

func (f *filter) TypeKey(pressed tea.KeyMsg) tea.Cmd {
	before := f.query()
	f.input.Type(pressed)
	if f.query() == before {
		return nil
	}
	return f.changed()
}

func (f *filter) Clear() tea.Cmd {
	f.focused = false
	if f.query() == "" {
		return nil
	}
	f.input.SetValue("")
	return f.changed()
}

// typingActions are the keys that still act while the filter is being typed.
func (f *filter) typingActions(list keys.Scroller) []keys.Action {
	return append([]keys.Action{
		keys.Open.As("done", "keep the filter").Does(func() { f.focused = false }),
		keys.Back.As("clear", "clear the filter").Runs(f.Clear),
	}, keys.WhileTyping(keys.Movement(list))...)
}

func (f *filter) startAction() keys.Action { return keys.Filter.Does(func() { f.focused = true }) }

func (f *filter) clearAction() keys.Action {
	return keys.Back.As("clear filter", "clear the filter").Runs(f.Clear).Unless(f.query() == "", nothingBehind)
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
