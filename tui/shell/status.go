package shell

import (
	"fmt"
	"strings"

	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/style"
)

// status returns the lines between the body and the footer: what waits for the
// user, if anything does, then a notice, running work or the page's caption.
func (s *Shell) status() []string {
	var lines []string
	if waiting := s.waitingLine(); waiting != "" {
		lines = append(lines, waiting)
	}
	caption := ""
	if c, ok := s.Front().(Captioner); ok {
		caption = c.Caption(s.width - 2)
	}
	switch running := s.Jobs.running; {
	case s.typist() != nil:
	case s.notice.text != "":
		return append(lines, s.noticeLines(s.height/4)...) // that leaves the smallest screen a few rows
	case len(running) > 0:
		caption = s.workLine(running)
	}
	return append(lines, Indented(strings.Split(caption, "\n"))...)
}

func (s *Shell) dialogStatus() string {
	if s.notice.text == "" {
		return ""
	}
	return s.noticeLines(1)[0]
}

func (s *Shell) noticeLines(limit int) []string {
	t := s.Theme
	mark := [...]string{success: t.Good.Render(t.Check), warning: t.Warn.Render("!"), failure: t.Bad.Render(t.Cross)}[s.notice.tone]
	return s.Clip(style.Hang(" "+mark+" ", style.Clean(s.notice.text), s.width-2), limit)
}

// Clip keeps the first lines of a text, and shows that there were more.
func (s *Shell) Clip(lines []string, limit int) []string {
	if len(lines) > limit {
		lines = lines[:limit]
		lines[limit-1] += s.Theme.Ellipsis
	}
	return lines
}

func (s *Shell) workLine(running []*Job) string {
	text := running[0].title()
	if len(running) > 1 {
		text += fmt.Sprintf(", and %d more", len(running)-1)
	}
	return s.Theme.Spread(s.SpinnerMark()+" "+text+"  "+s.Theme.Dim.Render(running[0].progress()), keys.Cancel.Hint(s.Theme), s.width-2)
}

func (s *Shell) waitingLine() string {
	var text, left string
	switch request := s.app.Status().Request; {
	case request != nil:
		text = style.Clean(request.Text)
		left = ", " + style.Countdown(request.Expires.Sub(s.Now())) + " left"
	case len(s.offered) > 0 && !s.covers(s.offered[0]):
		text = "Ready for you: " + s.offered[0].Title
	case s.app.Status().Reminder != nil && s.dialog == nil:
		text = s.app.Status().Reminder.Text
	default:
		return ""
	}
	return s.Theme.Spread(" "+s.Theme.Warn.Render("!")+" "+s.Theme.Bold.Render(text), keys.Pending.Hint(s.Theme)+left, s.width-1)
}

// SpinnerMark is the spinner's current cell.
func (s *Shell) SpinnerMark() string { return s.Theme.Accent.Render(s.spinner.View()) }
