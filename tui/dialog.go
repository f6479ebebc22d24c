package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

const maxDialogWidth = 84

// A layout gives the lines of a text at a width.
type layout = func(width int) []string

// A dialog is a question in a box: a text, perhaps some fields, and the keys
// that answer it. A choice closes the dialog; one with no effect declines it.
type dialog struct {
	m        *model
	title    string
	text     *widget.Pager
	form     *widget.Form
	choices  []action
	extras   []action      // keys that leave the dialog open
	footnote func() string // a line that changes while the dialog is open
	accepted func()        // runs before any choice that has an effect
	declined func()        // releases what the dialog holds
	moot     func() bool   // reports that its question has lapsed
	bare     bool          // no box, so that the text can be selected and copied
}

func (m *model) newDialog(title string, text layout, choices ...action) *dialog {
	return &dialog{m: m, title: style.Clean(title), text: widget.NewPager(text), choices: choices, accepted: func() {}, declined: func() {}}
}

// ask opens a dialog at once.
func (m *model) ask(title string, text layout, choices ...action) *dialog {
	m.dialog = m.newDialog(title, text, choices...)
	return m.dialog
}

// askFor opens a form at once.
func (m *model) askFor(title, verb string, text layout, fields []widget.Field, submit func(values []string) tea.Cmd) *dialog {
	m.dialog = m.newForm(title, verb, text, fields, submit)
	return m.dialog
}

// newForm returns a dialog that runs submit on Enter, once the first field has a value.
func (m *model) newForm(title, verb string, text layout, fields []widget.Field, submit func(values []string) tea.Cmd) *dialog {
	form := widget.NewForm(m.theme, fields...)
	d := m.newDialog(title, text, keyBack.as("cancel", ""))
	d.form = form
	d.extras = []action{keyOpen.as(verb, "").runs(func() tea.Cmd {
		if form.Values()[0] == "" && !fields[0].Optional {
			m.refuse(fields[0].Label + " needs a value.")
			return nil
		}
		m.dialog = nil
		return submit(form.Values())
	})}
	return d
}

// offer opens a dialog that took time to prepare, if the user has pressed
// nothing since asking for it. Otherwise their next key, meant for something
// else, could answer it; so it waits on the status line.
func (m *model) offer(d *dialog, askedAt int) {
	if m.awaited(askedAt) {
		m.dialog = d
		return
	}
	m.offered = append(m.offered, d)
}

// offerPage is offer for a page.
func (m *model) offerPage(title string, askedAt int, open func()) followUp {
	return effect(func() {
		if m.awaited(askedAt) {
			open()
			return
		}
		m.offer(m.newDialog(title, m.prose("It is ready."), keyYes.as("show it", "").does(open), keyNo), askedAt)
	})
}

func (m *model) awaited(askedAt int) bool { return askedAt == m.keyCount && m.dialog == nil }

func (m *model) reviewPending() {
	if len(m.store.approvals) > 0 {
		m.askApproval()
		return
	}
	if m.reading(m.offered[0]) {
		m.close(m.front())
	}
	m.resume(m.offered[0])
}

// resume opens a dialog, if it still waits.
func (m *model) resume(d *dialog) {
	if i := slices.Index(m.offered, d); i >= 0 {
		m.dialog, m.offered = d, slices.Delete(m.offered, i, i+1)
	}
}

// withdraw takes back a dialog that needs no answer any more.
func (m *model) withdraw(d *dialog) {
	if m.offered = slices.DeleteFunc(m.offered, func(other *dialog) bool { return other == d }); m.dialog == d {
		m.dialog = nil
	}
}

func (m *model) dismiss() {
	m.dialog.declined()
	m.dialog = nil
}

// prose lays out paragraphs, which may hold foreign text.
func (m *model) prose(paragraphs ...string) layout {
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

func (d *dialog) typing() bool { return d.form != nil }

func (d *dialog) typeKey(pressed tea.KeyMsg) tea.Cmd {
	d.form.Type(pressed)
	return nil
}

func (d *dialog) actions() []action {
	var accept, decline []action
	for _, choice := range d.choices {
		if run := choice.run; run == nil {
			decline = append(decline, choice.does(d.m.dismiss))
		} else {
			accept = append(accept, choice.runs(func() tea.Cmd {
				d.m.dialog = nil
				d.accepted()
				return run()
			}))
		}
	}
	if d.form == nil {
		return slices.Concat(accept, d.extras, decline, movement(d.text))
	}
	return slices.Concat(accept, d.extras, []action{
		keyNextField.does(func() { d.form.Step(1) }).quietIf(d.form.Len() == 1),
		keyLastField.does(func() { d.form.Step(-1) }),
	}, decline, whileTyping(movement(d.text)))
}

// over draws the dialog across the middle of a background.
func (d *dialog) over(background []string, screenWidth int) []string {
	t := d.m.theme
	width, room := min(screenWidth-2, maxDialogWidth)-widget.BoxMargin, len(background)-2
	if d.bare {
		width = screenWidth
	}
	var fixed []string
	if d.form != nil {
		fixed = append(fixed, "")
		fixed = append(fixed, d.form.View(width, max(room-5, 1))...)
	}
	if d.footnote != nil {
		fixed = append(fixed, "", d.footnote())
	}
	fixed = append(append(fixed, ""), hints(t, d.actions(), "   ", width)...)
	if len(fixed) > room-3 {
		fixed = slices.DeleteFunc(fixed, func(line string) bool { return line == "" })
	}
	lines := append(d.text.View(width, max(room-len(fixed), 1)), fixed...)
	more := d.text.Position()
	if more != "" {
		more = t.Warn.Render("lines "+more) + ", " + keyPageDown.as("for more", "").hint(t)
	}
	if d.bare {
		return exactly(append([]string{t.Spread(t.Bold.Render(d.title), more, width), ""}, lines...), len(background))
	}
	box := widget.Box(t, d.title, more, lines, width)
	top, indent := max(len(background)-len(box), 0)/2, strings.Repeat(" ", (screenWidth-width-widget.BoxMargin)/2)
	for i, line := range box[:min(len(box), len(background))] {
		background[top+i] = indent + line
	}
	return background
}
