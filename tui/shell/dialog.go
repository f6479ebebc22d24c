package shell

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// MaxTextWidth is the widest that a dialog or a paragraph gets.
const MaxTextWidth = 84

// A Layout gives the lines of a text at a width.
type Layout = func(width int) []string

// A Dialog is a question in a box: a text, perhaps some fields, and the keys
// that answer it. A choice closes the dialog; one with no effect declines it.
type Dialog struct {
	Title    string
	Form     *widget.Form
	Choices  []keys.Action
	Extras   []keys.Action // keys that leave the dialog open
	Footnote func() string // a line that changes while the dialog is open
	Accepted func()        // runs before any choice that has an effect
	Declined func()        // releases what the dialog holds
	Expired  func() string // says why it needs no answer any more, or ""
	Bare     bool          // no box, so that the text can be selected and copied

	shell *Shell
	text  *widget.Pager
}

// Dialog returns the dialog that is open, or nil.
func (s *Shell) Dialog() *Dialog { return s.dialog }

// NewDialog returns a dialog for Offer.
func (s *Shell) NewDialog(title string, text Layout, choices ...keys.Action) *Dialog {
	return &Dialog{shell: s, Title: style.Clean(title), text: widget.NewPager(text), Choices: choices, Accepted: func() {}, Declined: func() {}}
}

// Ask opens a dialog at once.
func (s *Shell) Ask(title string, text Layout, choices ...keys.Action) *Dialog {
	s.dialog = s.NewDialog(title, text, choices...)
	return s.dialog
}

// AskFor opens a form at once.
func (s *Shell) AskFor(title, verb string, text Layout, fields []widget.Field, submit func(values []string) tea.Cmd) *Dialog {
	s.dialog = s.NewForm(title, verb, text, fields, submit)
	return s.dialog
}

// NewForm returns a dialog that runs submit on Enter, once the first field has a value.
func (s *Shell) NewForm(title, verb string, text Layout, fields []widget.Field, submit func(values []string) tea.Cmd) *Dialog {
	form := widget.NewForm(s.Theme, fields...)
	d := s.NewDialog(title, text, keys.Back.As("cancel", ""))
	d.Form = form
	d.Extras = []keys.Action{keys.Open.As(verb, "").Runs(func() tea.Cmd {
		if form.Values()[0] == "" && !fields[0].Optional {
			s.Warn(fields[0].Label + " needs a value.")
			return nil
		}
		s.dialog = nil
		return submit(form.Values())
	})}
	return d
}

// Offer opens a dialog that took time to prepare, if the user has pressed
// nothing since asking for it. Otherwise their next key, meant for something
// else, could answer it; so it waits on the status line.
func (s *Shell) Offer(d *Dialog, j *Job) {
	if s.Awaited(j) {
		s.dialog = d
		return
	}
	s.offered = append(s.offered, d)
}

// OfferPage is Offer for a page.
func (s *Shell) OfferPage(title string, j *Job, open func()) FollowUp {
	return Effect(func() {
		if s.Awaited(j) {
			open()
			return
		}
		s.Offer(s.NewDialog(title, s.Prose("It is ready."), keys.Yes.As("show it", "").Does(open), keys.No), j)
	})
}

// Awaited reports whether the user has pressed nothing since starting a job.
func (s *Shell) Awaited(j *Job) bool { return j.askedAt == s.keyCount && s.dialog == nil }

func (s *Shell) reviewPending() {
	if request := s.app.Status().Request; request != nil {
		request.Open()
		return
	}
	if len(s.offered) == 0 {
		s.app.Status().Reminder.Open()
		return
	}
	if s.covers(s.offered[0]) {
		s.Close(s.Front())
	}
	s.Resume(s.offered[0])
}

// Resume opens a dialog, if it still waits.
func (s *Shell) Resume(d *Dialog) {
	if i := slices.Index(s.offered, d); i >= 0 {
		s.dialog = d
		s.offered = slices.Delete(s.offered, i, i+1)
	}
}

// Withdraw takes back a dialog that needs no answer any more.
func (s *Shell) Withdraw(d *Dialog) {
	s.offered = slices.DeleteFunc(s.offered, func(other *Dialog) bool { return other == d })
	if s.dialog == d {
		s.dialog = nil
	}
}

func (s *Shell) dismiss() {
	s.dialog.Declined()
	s.dialog = nil
}

// Prose lays out paragraphs, which may hold foreign text.
func (s *Shell) Prose(paragraphs ...string) Layout {
	return func(width int) (lines []string) {
		for _, paragraph := range paragraphs {
			if paragraph == "" {
				continue
			}
			if lines != nil {
				lines = append(lines, "")
			}
			lines = append(lines, style.Wrap(style.Clean(paragraph), width)...)
		}
		return lines
	}
}

// Typing implements Typist.
func (d *Dialog) Typing() bool { return d.Form != nil }

// TypeKey implements Typist.
func (d *Dialog) TypeKey(pressed tea.KeyMsg) tea.Cmd {
	d.Form.Type(pressed)
	return nil
}

// Actions returns the dialog's keys.
func (d *Dialog) Actions() []keys.Action {
	var accept, decline []keys.Action
	for _, choice := range d.Choices {
		if run := choice.Run; run == nil {
			decline = append(decline, choice.Does(d.shell.dismiss))
		} else {
			accept = append(accept, choice.Runs(func() tea.Cmd {
				d.shell.dialog = nil
				d.Accepted()
				return run()
			}))
		}
	}
	if d.Form == nil {
		return slices.Concat(accept, d.Extras, decline, keys.Movement(d.text))
	}
	return slices.Concat(accept, d.Extras, []keys.Action{
		keys.NextField.Does(func() { d.Form.Step(1) }).QuietIf(d.Form.Len() == 1),
		keys.LastField.Does(func() { d.Form.Step(-1) }),
	}, decline, keys.WhileTyping(keys.Movement(d.text)))
}

// over draws the dialog across the middle of a background.
func (d *Dialog) over(background []string, screenWidth int) []string {
	t := d.shell.Theme
	width := min(screenWidth-2, MaxTextWidth) - widget.BoxMargin
	room := len(background) - 2
	if d.Bare {
		width = screenWidth
	}
	var fixed []string
	if d.Form != nil {
		fixed = append(fixed, "")
		fixed = append(fixed, d.Form.View(width, max(room-5, 1))...)
	}
	if d.Footnote != nil {
		fixed = append(fixed, "", d.Footnote())
	}
	fixed = append(append(fixed, ""), hints(t, d.Actions(), "   ", width)...)
	if len(fixed) > room-3 {
		fixed = slices.DeleteFunc(fixed, func(line string) bool { return line == "" })
	}
	lines := append(d.text.View(width, max(room-len(fixed), 1)), fixed...)
	more := d.text.Position()
	if more != "" {
		more = t.Warn.Render("lines "+more) + ", " + keys.PageDown.As("for more", "").Hint(t)
	}
	if d.Bare {
		return exactly(append([]string{t.Spread(t.Bold.Render(d.Title), more, width), ""}, lines...), len(background))
	}
	box := widget.Box(t, d.Title, more, lines, width)
	top := max(len(background)-len(box), 0) / 2
	indent := strings.Repeat(" ", (screenWidth-width-widget.BoxMargin)/2)
	for i, line := range box[:min(len(box), len(background))] {
		background[top+i] = indent + line
	}
	return background
}

// Postpone closes a dialog and leaves it waiting on the status line.
func (s *Shell) Postpone(d *Dialog) {
	s.Withdraw(d)
	s.offered = append(s.offered, d)
}

// covers reports whether the page in front was opened from a dialog, and leads back to it.
func (s *Shell) covers(d *Dialog) bool {
	page, ok := s.Front().(Detour)
	return ok && page.From() == d
}

// Redraw lays out the dialog's text again, after what it shows has changed.
func (d *Dialog) Redraw() { d.text.Invalidate() }
