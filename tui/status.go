package tui

import (
	"fmt"

	"github.com/plugrack/plugrack/tui/style"
)

// maxNoticeLines leaves the smallest screen a few rows.
const maxNoticeLines = 3

// status returns the lines between the body and the footer: what waits for the
// user, if anything does, then a notice, running work or the view's caption.
func (m *model) status() []string {
	var lines []string
	if waiting := m.waitingLine(); waiting != "" {
		lines = append(lines, waiting)
	}
	caption := ""
	if c, ok := m.front().(captioner); ok {
		caption = c.caption(m.width - 2)
	}
	switch running := m.jobs.running; {
	case m.typist() != nil:
	case m.notice.text != "":
		return append(lines, m.noticeLines(maxNoticeLines)...)
	case len(running) > 0:
		caption = m.workLine(running)
	}
	return append(lines, " "+caption)
}

func (m *model) dialogStatus() string {
	if m.notice.text == "" {
		return ""
	}
	return m.noticeLines(1)[0]
}

func (m *model) noticeLines(limit int) []string {
	t := m.theme
	mark := [...]string{success: t.Good.Render(t.Check), refusal: t.Warn.Render("!"), failure: t.Bad.Render(t.Cross)}[m.notice.tone]
	return m.clip(style.Hang(" "+mark+" ", style.Clean(m.notice.text), m.width-2), limit)
}

// clip keeps the first lines of a text, and shows that there were more.
func (m *model) clip(lines []string, limit int) []string {
	if len(lines) > limit {
		lines = lines[:limit]
		lines[limit-1] += m.theme.Ellipsis
	}
	return lines
}

func (m *model) workLine(running []*job) string {
	text := running[0].title()
	if len(running) > 1 {
		text += fmt.Sprintf(", and %d more", len(running)-1)
	}
	return m.theme.Spread(m.spinnerMark()+" "+text+"  "+m.theme.Dim.Render(running[0].progress()), keyCancel.hint(m.theme), m.width-2)
}

func (m *model) waitingLine() string {
	var text, left string
	switch approvals := m.store.approvals; {
	case len(approvals) > 0:
		first := approvals[0]
		text = style.Clean(fmt.Sprintf("%s is waiting to run %s/%s", first.Agent, first.Plugin, first.Tool))
		if len(approvals) > 1 {
			text += fmt.Sprintf(", and %d more", len(approvals)-1)
		}
		left = ", " + style.Countdown(first.Expires.Sub(m.now())) + " left"
	case len(m.offered) > 0 && !m.reading(m.offered[0]):
		text = "Ready for you: " + m.offered[0].title
	default:
		return ""
	}
	return m.theme.Spread(" "+m.theme.Warn.Render("!")+" "+m.theme.Bold.Render(text), keyPending.hint(m.theme)+left, m.width-1)
}

func (m *model) spinnerMark() string { return m.theme.Accent.Render(m.spinner.View()) }
