package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// logView follows the events of all processes, or those of one plugin.
type logView struct {
	*filter
	m         *model
	feed      logFeed
	list      *widget.List[*logLine]
	following bool
	wrapped   bool
}

var logLevels = []activity.Level{activity.Info, activity.Warn, activity.Error, activity.Debug}

func newLogView(m *model, plugin string) *logView {
	v := &logView{m: m, following: true, list: widget.NewList(func(line *logLine) string { return strconv.Itoa(line.number) })}
	v.feed = logFeed{m: m, query: activity.Query{Plugin: plugin, Level: activity.Info}, changed: v.show}
	v.filter = newFilter(m.theme, "text, plugin or agent", func() tea.Cmd {
		return v.ask(func(q *activity.Query) { q.Text = v.query() })
	})
	return v
}

func (v *logView) refresh() tea.Cmd { return v.feed.pull() }

func (v *logView) ask(change func(*activity.Query)) tea.Cmd {
	query := v.feed.query
	change(&query)
	v.following = true
	return v.feed.ask(query)
}

func (v *logView) show() {
	if v.list.Set(v.feed.lines); v.following {
		v.list.Move(farthest)
	}
}

// Move pauses the log, which goes on again at its end.
func (v *logView) Move(steps int) {
	v.list.Move(steps)
	v.following = v.newer() == 0
}

func (v *logView) Page() int { return v.list.Page() }

func (v *logView) newer() int { return max(len(v.list.Items())-1-v.list.Index(), 0) }

func (v *logView) actions() []action {
	if v.typing() {
		return v.typingActions(v)
	}
	m := v.m
	current, has := v.list.Current()
	follow := keyFollow
	if v.following {
		follow.label = "pause"
	}
	const noEvent = "No event is under the cursor."
	return slices.Concat([]action{
		keyOpen.as("expand", "show the whole event").does(func() { m.openEvent(current.Event) }).unless(!has, noEvent),
		v.startAction(),
		keyLevel.runs(func() tea.Cmd {
			return v.ask(func(q *activity.Query) { q.Level = logLevels[(slices.Index(logLevels, q.Level)+1)%len(logLevels)] })
		}),
		follow.does(func() {
			v.following = !v.following
			v.show()
		}),
		keyWrap.does(func() { v.wrapped = !v.wrapped }),
		keyCopy.as("copy", "copy the marked events, or this one").runs(v.copy).unless(!has, noEvent),
		keyMark.does(func() {
			v.following = false
			v.list.ToggleMark()
		}).quiet().unless(!has, noEvent),
		v.clearAction(),
		m.backAction(v).unless(v == m.log, nothingBehind),
	}, movement(v))
}

func (v *logView) copy() tea.Cmd {
	var lines []string
	for _, line := range targets(v.list, v.list.Items()) {
		lines = append(lines, style.Clean(line.Time.Local().Format(time.DateTime)+" "+subjectOf(line.Event)+" "+line.Text))
	}
	v.list.ClearMarks()
	return v.m.copyText(style.Count(len(lines), "event"), strings.Join(lines, "\n"))
}

func subjectOf(e activity.Event) string {
	if e.Server == "" || e.Server == e.Plugin {
		return e.Plugin
	}
	return e.Plugin + "/" + e.Server
}

func (m *model) openEvent(e activity.Event) {
	m.openText("Event", e.Text, func(width int) []string {
		return slices.Concat(m.presenter(width).Fields(
			"Time", e.Time.Local().Format(time.DateTime), "Level", string(e.Level),
			"Plugin", e.Plugin, "Server", e.Server, "Agent", e.Agent, "Took", style.Took(e.Took),
		), []string{""}, verbatim(e.Text)(width))
	})
}

func (v *logView) lines(width, height int) []string {
	m, t, events := v.m, v.m.theme, v.list.Items()
	state := t.Good.Render("following")
	if !v.following {
		state = t.Warn.Render(fmt.Sprintf("paused, %d newer", v.newer()))
	}
	title := t.Spread(" "+t.Bold.Render(cmp.Or(v.feed.query.Plugin, "All plugins"))+", "+string(v.feed.query.Level)+" and above", state, width)
	switch {
	case len(events) > 0:
	case !v.feed.read:
		return []string{title}
	case v.query() != "" || v.feed.query.Level != activity.Info:
		return append([]string{title}, m.advice(width, "No event matches. Esc clears the filter; v changes the level.")...)
	default:
		return append([]string{title}, m.advice(width, "Nothing has happened yet. Installs, loads, server output and tool calls show here as they happen, from every agent.")...)
	}
	const clock, took = len(time.TimeOnly), 5
	subject := min(width/6+1, 24)
	text := width - gutter - clock - subject - took - 6
	columns := table{clock, subject, text}
	header := columns.header(t, "TIME", "PLUGIN", "EVENT", style.PadLeft("TOOK", took))
	return append([]string{title, header}, v.list.View(height-2, func(i int) widget.Row {
		e := events[i].Event
		pieces := []string{style.Clean(e.Text)}
		if e.Agent != "" && e.Agent != e.Plugin {
			pieces[0] = style.Clean(e.Agent) + ": " + pieces[0]
		}
		if v.wrapped {
			pieces = style.Wrap(pieces[0], text)
		}
		drawn := m.drawRow(lookOf(v.list, i), standing{mark: m.presenter(0).Level(e.Level)}, columns.line(t,
			t.Dim.Render(m.clockOf(e.Time)), style.Clean(subjectOf(e)), highlightWords(t, t.Cut(pieces[0], text), v.query(), t.Plain),
			style.PadLeft(t.Dim.Render(style.Took(e.Took)), took)), width)
		for _, piece := range pieces[1:] {
			drawn.Below = append(drawn.Below, strings.Repeat(" ", gutter+clock+subject+4)+piece)
		}
		return drawn
	})...)
}

// clockOf gives the time of an event of today, and the date of any other.
func (m *model) clockOf(when time.Time) string {
	when = when.Local()
	if when.Format(time.DateOnly) != m.now().Local().Format(time.DateOnly) {
		return when.Format("Jan _2")
	}
	return when.Format(time.TimeOnly)
}

func (v *logView) caption(width int) string {
	note := v.m.markedNote(len(v.list.Marked(v.list.Items())))
	if note == "" && len(v.list.Items()) >= logWindow {
		note = v.m.theme.Dim.Render(fmt.Sprintf("the newest %d; / searches all", logWindow))
	}
	return v.m.theme.Spread(v.line(width-style.Width(note)-2), note, width)
}
