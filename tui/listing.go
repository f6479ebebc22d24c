package tui

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/widget"
)

// A listing is a list with a filter, whose items are not in the storeState and so are read while it is shown.
type listing[T any] struct {
	*filter
	*ui
	read     func() ([]T, error)
	searched func(T) string
	all      []T
	version  int // of the storeState that called for the last reading
	list     *widget.List[T]
}

func newListing[T any](u *ui, read func() ([]T, error), key, searched func(T) string) *listing[T] {
	l := &listing[T]{ui: u, read: read, searched: searched, list: widget.NewList(key)}
	l.filter = newFilter(u.Theme, "name or description", l.narrow)
	return l
}

func (l *listing[T]) Refresh() tea.Cmd {
	version := l.store.version
	return l.Background(func(context.Context) (shell.FollowUp, error) {
		all, err := l.read()
		return func() tea.Cmd {
			if version >= l.version { // readings may end out of order
				l.all = all
				l.version = version
			}
			return l.narrow()
		}, err
	})
}

func (l *listing[T]) narrow() tea.Cmd {
	l.list.Set(slices.DeleteFunc(slices.Clone(l.all), func(item T) bool { return !hasWords(l.searched(item), l.query()) }))
	return nil
}

// emptyLines stands in for a list with no rows; none says that there are no items at all.
func (l *listing[T]) emptyLines(title, none string, width int) []string {
	switch {
	case l.version == 0:
		return []string{title}
	case len(l.all) > 0:
		none = "Nothing matches. Esc clears the filter."
	}
	return append([]string{title}, l.emptyText(width, none)...)
}
