package tui

import (
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/widget"
)

// markedNote says how many rows the next key acts on.
func (u *ui) markedNote(count int) string {
	if count == 0 {
		return ""
	}
	return u.Theme.Title.Render(fmt.Sprint(u.Theme.Marked, " ", count, " marked"))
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
func listActions[T any](list *widget.List[T], all []T) []keys.Action {
	return append([]keys.Action{
		keys.Mark.Does(list.ToggleMark).Unless(len(list.Items()) == 0, "There is no row to mark."),
		keys.Back.As("unmark", "unmark all rows").Does(list.ClearMarks).Unless(len(list.Marked(all)) == 0, nothingBehind),
	}, keys.Movement(list)...)
}

const nothingBehind = "There is nothing to go back to; q quits."

// clearingMarks makes actions use up a list's marks. One that asks first uses them when it gets a yes.
func clearingMarks[T any](u *ui, list *widget.List[T], actions ...keys.Action) []keys.Action {
	for i, a := range actions {
		actions[i] = a.Runs(func() tea.Cmd {
			cmd := a.Run()
			if u.Dialog() == nil {
				list.ClearMarks()
			} else {
				u.Dialog().Accepted = list.ClearMarks
			}
			return cmd
		})
	}
	return actions
}
