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
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// logPage follows the events of all processes, or those of one plugin.
type logPage struct {
	*filter
	*ui
	feed      logFeed
	list      *widget.List[*logLine]
	following bool
	wrapped   bool
}

var logLevels = []activity.Level{activity.Info, activity.Warn, activity.Error, activity.Debug}

func newLogPage(u *ui, board *activity.Board, plugin string) *logPage {
	p := &logPage{ui: u, following: true, list: widget.NewList(func(line *logLine) string { return strconv.Itoa(line.number) })}
	p.feed = logFeed{ui: u, service: board, query: activity.Query{Plugin: plugin, Level: activity.Info}, changed: p.show}
	p.filter = newFilter(u.Theme, "text, plugin or agent", func() tea.Cmd {
		return p.ask(func(q *activity.Query) { q.Text = p.query() })
	})
	return p
}

func (p *logPage) Refresh() tea.Cmd { return p.feed.pull() }

func (p *logPage) ask(change func(*activity.Query)) tea.Cmd {
	query := p.feed.query
	change(&query)
	p.following = true
	return p.feed.ask(query)
}

func (p *logPage) show() {
	p.list.Set(p.feed.lines)
	if p.following {
		p.list.Move(keys.Farthest)
	}
}

// Move pauses the log, which goes on again at its end.
func (p *logPage) Move(steps int) {
	p.list.Move(steps)
	p.following = p.newer() == 0
}

func (p *logPage) Page() int { return p.list.Page() }

func (p *logPage) newer() int { return max(len(p.list.Items())-1-p.list.Index(), 0) }

func (p *logPage) Actions() []keys.Action {
	if p.Typing() {
		return p.typingActions(p)
	}
	current, has := p.list.Current()
	follow := keys.Follow
	if p.following {
		follow.Label = "pause"
	}
	const noEvent = "No event is under the cursor."
	return slices.Concat([]keys.Action{
		keys.Open.As("expand", "show the whole event").Does(func() { p.openEvent(current.Event) }).Unless(!has, noEvent),
		p.startAction(),
		keys.Level.Runs(func() tea.Cmd {
			return p.ask(func(q *activity.Query) { q.Level = logLevels[(slices.Index(logLevels, q.Level)+1)%len(logLevels)] })
		}),
		follow.Does(func() {
			p.following = !p.following
			p.show()
		}),
		keys.Wrap.Does(func() { p.wrapped = !p.wrapped }),
		keys.Copy.As("copy", "copy the marked events, or this one").Runs(p.copy).Unless(!has, noEvent),
		keys.Mark.Does(func() {
			p.following = false
			p.list.ToggleMark()
		}).Quiet().Unless(!has, noEvent),
		p.clearAction(),
		p.BackAction(p).Unless(shell.Page(p) == p.Tab().Page, nothingBehind),
	}, keys.Movement(p))
}

func (p *logPage) copy() tea.Cmd {
	var lines []string
	for _, line := range targets(p.list, p.list.Items()) {
		lines = append(lines, style.Clean(line.Time.Local().Format(time.DateTime)+" "+subjectOf(line.Event)+" "+line.Text))
	}
	p.list.ClearMarks()
	return p.CopyText(words.Count(len(lines), "event"), strings.Join(lines, "\n"))
}

func subjectOf(e activity.Event) string {
	if e.Server == "" || e.Server == e.Plugin {
		return e.Plugin
	}
	return e.Plugin + "/" + e.Server
}

// shortSubject cuts the plugin's name before the server's, which tells the events apart. A plugin's own log has only that.
func (p *logPage) shortSubject(e activity.Event, width int) string {
	const leastOfPlugin = 5
	plugin := style.Clean(e.Plugin)
	server := style.Clean(e.Server)
	switch {
	case p.feed.query.Plugin != "":
		return server
	case server == "" || server == plugin:
		return plugin
	}
	return p.Theme.Cut(plugin, max(width-style.Width(server)-1, leastOfPlugin)) + "/" + server
}

func (u *ui) openEvent(e activity.Event) {
	u.OpenText("Event", e.Text, func(width int) []string {
		return slices.Concat(u.presenter(width).Fields(
			"Time", e.Time.Local().Format(time.DateTime), "Level", string(e.Level),
			"Plugin", e.Plugin, "Server", e.Server, "Agent", e.Agent, "Took", style.Took(e.Took),
		), []string{""}, shell.Verbatim(e.Text)(width))
	})
}

func (p *logPage) Lines(width, height int) []string {
	t := p.Theme
	events := p.list.Items()
	state := t.Good.Render("following")
	if !p.following {
		state = t.Warn.Render(fmt.Sprintf("paused, %d newer", p.newer()))
	}
	title := t.Spread(" "+t.Bold.Render(cmp.Or(p.feed.query.Plugin, "All plugins"))+", "+string(p.feed.query.Level)+" and above", state, width)
	switch {
	case len(events) > 0:
	case !p.feed.read:
		return []string{title}
	case p.query() != "" || p.feed.query.Level != activity.Info:
		return append([]string{title}, p.emptyText(width, "No event matches. Esc clears the filter; v changes the level.")...)
	default:
		return append([]string{title}, p.emptyText(width, "Nothing has happened yet. Installs, loads, server output and tool calls show here as they happen, from every agent.")...)
	}
	const clock = len(time.TimeOnly)
	const took = 5
	subject := min(width/6+3, 30)
	text := width - gutter - clock - subject - took - 6
	columns := table{clock, subject, text}
	subjects := "PLUGIN"
	if p.feed.query.Plugin != "" {
		subjects = "SERVER"
	}
	header := columns.header(t, "TIME", subjects, "EVENT", style.PadLeft("TOOK", took))
	return append([]string{title, header}, p.list.View(height-2, func(i int) widget.Row {
		e := events[i].Event
		pieces := []string{style.Clean(e.Text)}
		if e.Agent != "" && e.Agent != e.Plugin {
			pieces[0] = style.Clean(e.Agent) + ": " + pieces[0]
		}
		if p.wrapped {
			pieces = style.Wrap(pieces[0], text)
		}
		drawn := p.drawRow(lookOf(p.list, i), rowStatus{mark: p.presenter(0).Level(e.Level)}, columns.line(t,
			t.Dim.Render(p.clockOf(e.Time)), p.shortSubject(e, subject), highlightWords(t, t.Cut(pieces[0], text), p.query(), t.Plain),
			style.PadLeft(t.Dim.Render(style.Took(e.Took)), took)), width)
		for _, piece := range pieces[1:] {
			drawn.Below = append(drawn.Below, strings.Repeat(" ", gutter+clock+subject+4)+piece)
		}
		return drawn
	})...)
}

// clockOf gives the time of an event of today, and the date of any other.
func (u *ui) clockOf(when time.Time) string {
	when = when.Local()
	if when.Format(time.DateOnly) != u.Now().Local().Format(time.DateOnly) {
		return when.Format("Jan _2")
	}
	return when.Format(time.TimeOnly)
}

func (p *logPage) Caption(width int) string {
	note := p.markedNote(len(p.list.Marked(p.list.Items())))
	if note == "" && len(p.list.Items()) >= logWindow {
		note = p.Theme.Dim.Render(fmt.Sprintf("the newest %d; / searches all", logWindow))
	}
	return p.Theme.Spread(p.line(width-style.Width(note)-2), note, width)
}
