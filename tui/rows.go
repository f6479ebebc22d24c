package tui

import (
	"fmt"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

const (
	gutter        = 5 // the columns before a row's name: mark, cursor and state
	troubleIndent = "       "
)

// A standing is what a row says about its thing right now.
type standing struct {
	mark    string // one styled cell
	word    string // styled
	trouble string // the cause and cure, for below the row
	group   group
}

// A group gathers rows by what they need. Groups are listed in this order.
type group int

const (
	needsYou group = iota
	working
	ready
	unchecked
	off
)

func (g group) String() string {
	return [...]string{"Needs you", "Working", "Ready", "Not checked", "Off"}[g]
}

func (m *model) presenter(width int) present.View {
	return present.View{Theme: m.theme, Width: width, Now: m.now(), Keys: true}
}

func (m *model) inState(state activity.State, g group, trouble string) standing {
	look := m.theme.State(string(state))
	return standing{look.Mark(), look.Label(), trouble, g}
}

func (m *model) spinningAt(text string) standing {
	return standing{mark: m.spinnerMark(), word: m.theme.Accent.Render(text), group: working}
}

// jobStanding is the standing of a row that is being changed, or whose change failed.
func (m *model) jobStanding(r row) (s standing, ok bool) {
	if m.jobs.busy(r) {
		return m.spinningAt(m.jobs.at(r).state()), true
	}
	switch failed, ok := m.jobs.failed[r]; {
	case !ok:
		return standing{}, false
	case failed.needsAuth():
		return m.inState(activity.NeedsAuth, needsYou, "press s to answer git: "+failed.err.Error()), true
	default:
		return m.inState(activity.Failed, needsYou, failed.err.Error()), true
	}
}

func (m *model) pluginStanding(r *plugins.Report) standing {
	at := row{pluginRow, r.Name}
	if s, ok := m.jobStanding(at); ok {
		return s
	}
	if r.State == activity.Loading || r.State == activity.Queued && m.jobs.at(at) != nil {
		return m.spinningAt("loading")
	}
	t, status := m.theme, present.Status(*r)
	look := t.State(string(r.State))
	s := standing{mark: look.Mark(), word: look.Style.Render(status), trouble: m.presenter(0).Trouble(*r)}
	switch {
	case r.State.NeedsUser():
		s.group = needsYou
	case r.State == activity.Off:
		s.group = off
	case r.State == activity.Queued:
		s.mark, s.word, s.group = t.Dim.Render(t.Pending), t.Dim.Render(status), unchecked
	default:
		s.group = ready
		s.word = look.Label() + strings.TrimPrefix(status, look.Word)
		if r.Update != "" {
			s.word = t.Accent.Render(r.Update + " available")
		}
	}
	if problem := agentProblem(r); problem != "" && s.trouble == "" {
		s.mark, s.trouble, s.group = t.Warn.Render("!"), problem, needsYou
	}
	return s
}

// A rowLook says how a row stands out.
type rowLook struct{ current, marked bool }

func lookOf[T any](list *widget.List[T], i int) rowLook {
	return rowLook{current: i == list.Index(), marked: list.IsMarked(list.Items()[i])}
}

// drawRow puts the gutter before a row's text, and its trouble below. The
// cursor is a glyph and reverse video, which show on any background.
func (m *model) drawRow(look rowLook, s standing, text string, width int) widget.Row {
	t := m.theme
	mark, cursor, limit, troubleStyle := " ", " ", 2, t.Dim
	if look.marked {
		mark = t.Title.Render(t.Marked)
	}
	if text = t.Cut(text, width-gutter); look.current {
		cursor, limit, troubleStyle = t.Accent.Render(t.Cursor), 4, t.Plain
		text = t.Selected.Render(style.Pad(ansi.Strip(text), width-gutter))
	}
	drawn := widget.Row{Line: mark + cursor + " " + style.Pad(s.mark, 1) + " " + text}
	if s.trouble != "" {
		for _, line := range m.clip(style.Wrap(style.Clean(present.InKeys(s.trouble)), width-len(troubleIndent)-1), limit) {
			drawn.Below = append(drawn.Below, troubleIndent+troubleStyle.Render(line))
		}
	}
	return drawn
}

// heading returns the lines above the first row of a group.
func (m *model) heading(first bool, title string, count int) []string {
	line := " " + m.theme.Title.Render(title)
	if count > 0 {
		line += m.theme.Dim.Render(fmt.Sprint("  ", count))
	}
	if first {
		return []string{line}
	}
	return []string{"", line}
}

// A table is the widths of some columns. A column of width zero is left out.
type table []int

// line sets cells in their columns. Cells beyond the last column take what is left.
func (widths table) line(t *style.Theme, cells ...string) string {
	var line strings.Builder
	for i, cell := range cells {
		if i >= len(widths) {
			line.WriteString(cell)
		} else if widths[i] > 0 {
			line.WriteString(t.Fit(cell, widths[i]) + "  ")
		}
	}
	return strings.TrimRight(line.String(), " ")
}

func (widths table) header(t *style.Theme, titles ...string) string {
	return strings.Repeat(" ", gutter) + t.Dim.Render(widths.line(t, titles...))
}

// widest returns the width of a column that fits every item, within bounds.
func widest[T any](items []T, cell func(T) string, least, most int) int {
	for _, item := range items {
		if text := cell(item); len(text) > least {
			least = max(least, style.Width(text))
		}
	}
	return min(least, most)
}

// advice fills an empty view with what to do next.
func (m *model) advice(width int, paragraphs ...string) []string {
	return append([]string{""}, indented(m.prose(paragraphs...)(min(width-1, maxDialogWidth)))...)
}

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

// spending makes actions use up a list's marks.
func spending(list interface{ ClearMarks() }, actions ...action) []action {
	for i, a := range actions {
		actions[i] = a.runs(func() tea.Cmd {
			list.ClearMarks()
			return a.run()
		})
	}
	return actions
}
