// Package widget holds the parts that the TUI's pages are built from: a list,
// an outline, a pager, a form and a box. They know nothing of plugins, and bind
// no keys: the TUI's one table of keys drives them.
package widget

import "slices"

// List is a cursor, marks and a scroll position over items that come, go and
// change places. It draws only the rows in sight, so its cost does not grow
// with the number of items.
type List[T any] struct {
	key    func(T) string
	items  []T
	marks  map[string]bool
	cursor int
	top    int
	page   int
}

// Row is an item as drawn: its own line, and those that scroll with it, such
// as the heading of its group above or the cause of its failure below.
type Row struct {
	Above []string
	Line  string
	Below []string
}

func (r Row) lines() []string { return slices.Concat(r.Above, []string{r.Line}, r.Below) }

// NewList returns an empty list whose items are told apart by key.
func NewList[T any](key func(T) string) *List[T] {
	return &List[T]{key: key, marks: map[string]bool{}}
}

// Set replaces the items. The cursor stays with its item, or at its place if
// the item is gone.
func (l *List[T]) Set(items []T) {
	current, had := l.Current()
	l.items = items
	if !had || !l.Select(l.key(current)) {
		l.Move(0)
	}
}

// Items returns the items in their order.
func (l *List[T]) Items() []T { return l.items }

// Index returns the cursor's place among the items.
func (l *List[T]) Index() int { return l.cursor }

// Current returns the item under the cursor, if there is one.
func (l *List[T]) Current() (item T, ok bool) {
	if l.cursor >= len(l.items) {
		return item, false
	}
	return l.items[l.cursor], true
}

// Select moves the cursor to the item with this key, and reports whether there is one.
func (l *List[T]) Select(key string) bool {
	i := slices.IndexFunc(l.items, func(item T) bool { return l.key(item) == key })
	if i >= 0 {
		l.cursor = i
	}
	return i >= 0
}

// Move moves the cursor by some rows, and stops at the ends.
func (l *List[T]) Move(rows int) { l.cursor = max(min(l.cursor+rows, len(l.items)-1), 0) }

// Page returns the number of rows that were last in sight.
func (l *List[T]) Page() int { return l.page }

// ToggleMark marks or unmarks the current item, and steps to the next.
func (l *List[T]) ToggleMark() {
	current, ok := l.Current()
	if !ok {
		return
	}
	if key := l.key(current); l.marks[key] {
		delete(l.marks, key)
	} else {
		l.marks[key] = true
	}
	l.Move(1)
}

// IsMarked reports whether an item is marked.
func (l *List[T]) IsMarked(item T) bool { return l.marks[l.key(item)] }

// ClearMarks unmarks every item.
func (l *List[T]) ClearMarks() { clear(l.marks) }

// Marked returns the marked ones among some items. Marks outlast a change of
// filter, so the caller says which items there are.
func (l *List[T]) Marked(among []T) []T {
	var marked []T
	for i := 0; i < len(among) && len(marked) < len(l.marks); i++ {
		if l.IsMarked(among[i]) {
			marked = append(marked, among[i])
		}
	}
	return marked
}

// View draws at most height lines around the cursor. It calls row with the
// index of each item that it considers.
func (l *List[T]) View(height int, row func(i int) Row) []string {
	if len(l.items) == 0 {
		return nil
	}
	drawn := map[int][]string{}
	linesOf := func(i int) []string {
		if drawn[i] == nil {
			drawn[i] = row(i).lines()
		}
		return drawn[i]
	}
	// topFor returns the first of the rows that fit in room and end with last.
	topFor := func(last, room int) int {
		top := last
		for room -= len(linesOf(top)); top > 0 && room >= len(linesOf(top-1)); top-- {
			room -= len(linesOf(top - 1))
		}
		return top
	}
	// The list follows a cursor that steps off the screen, and centres one that leaps.
	switch {
	case l.cursor < l.top-1, l.cursor > l.top+l.page && topFor(l.cursor, height) > l.top:
		l.top = topFor(l.cursor, height/2)
	default:
		l.top = max(min(l.top, l.cursor), topFor(l.cursor, height))
	}
	if len(l.items)-l.top < height {
		l.top = min(l.top, topFor(len(l.items)-1, height))
	}
	var lines []string
	for l.page = 0; l.top+l.page < len(l.items) && len(lines) < height; l.page++ {
		lines = append(lines, linesOf(l.top+l.page)...)
	}
	return lines[:min(len(lines), height)]
}
