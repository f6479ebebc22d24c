package tui

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/widget"
)

// markedNote says how many rows the next key acts on.
func (m *model) markedNote(count int) string {
	if count == 0 {
		return ""
	}
	return m.theme.Title.Render(fmt.Sprint(m.theme.Marked, " ", count, " marked"))
}

// targets returns the marked items, or else the one under the cursor.
func targets[T any](list *widget.List[T], all []T) []T {
	if marked := list.Marked(all); len(marked) > 0 {
		return marked
	}
	if current, ok := list.Current(); ok {
		return []T{current}
	}
	return nil
}

// listActions are the keys that every list with marks has.
func listActions[T any](list *widget.List[T], all []T) []action {
	return append([]action{
		keyMark.does(list.ToggleMark).unless(len(list.Items()) == 0, "There is no row to mark."),
		keyBack.as("unmark", "unmark all rows").does(list.ClearMarks).unless(len(list.Marked(all)) == 0, nothingBehind),
	}, movement(list)...)
}

const nothingBehind = "There is nothing to go back to; q quits."

// spending makes actions use up a list's marks. One that asks first uses them when it gets a yes.
func spending[T any](m *model, list *widget.List[T], actions ...action) []action {
	for i, a := range actions {
		actions[i] = a.runs(func() tea.Cmd {
			cmd := a.run()
			if m.dialog == nil {
				list.ClearMarks()
			} else {
				m.dialog.accepted = list.ClearMarks
			}
			return cmd
		})
	}
	return actions
}
