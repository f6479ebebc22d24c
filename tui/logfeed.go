package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/tui/shell"
)

// logWindow is how many of the newest matching events are held. The rest stay on disk, where a filter finds them.
const logWindow = 5000

type logLine struct {
	activity.Event
	number int // tells it from its equals
}

// A logFeed keeps the newest events that a query selects, with one read under way at most.
type logFeed struct {
	*ui
	service *activity.Board
	query   activity.Query
	changed func()

	lines   []*logLine
	count   int
	cursor  activity.Cursor
	read    bool // cursor belongs to query
	reading bool
	behind  bool // something changed during the read
}

// ask changes the query. What is held narrows at once; the disk's answer follows.
func (f *logFeed) ask(query activity.Query) tea.Cmd {
	f.query = query
	f.read = false
	f.lines = slices.DeleteFunc(slices.Clone(f.lines), func(line *logLine) bool { return !query.Matches(line.Event) })
	f.changed()
	return f.pull()
}

// pull reads what is new.
func (f *logFeed) pull() tea.Cmd {
	f.behind = f.reading
	if f.reading {
		return nil
	}
	f.reading = true
	query := f.query
	from := f.cursor
	continuing := f.read
	return f.Command(func() shell.FollowUp {
		var events []activity.Event
		var err error
		if continuing {
			events, from, err = f.service.Since(from, query)
		} else {
			newest := query
			newest.Limit = logWindow
			events, from, err = f.service.Tail(newest)
		}
		return func() tea.Cmd {
			f.reading = false
			if err != nil {
				f.Fail(err)
			} else if query == f.query && continuing == f.read {
				f.add(events, from)
			}
			if f.behind {
				return f.pull()
			}
			return nil
		}
	})
}

func (f *logFeed) add(events []activity.Event, next activity.Cursor) {
	if !f.read {
		f.lines = nil
	}
	f.cursor = next
	f.read = true
	for _, e := range events[max(len(events)-logWindow, 0):] {
		f.count++
		f.lines = append(f.lines, &logLine{e, f.count})
	}
	f.lines = f.lines[max(len(f.lines)-logWindow, 0):]
	f.changed()
}
