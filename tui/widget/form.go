package widget

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/style"
)

// Field is one question of a form.
type Field struct {
	Label    string
	Hint     string // shown while the field is empty
	Value    string
	Secret   bool
	Optional bool
}

// Form is a column of labelled inputs, one of which has the focus.
type Form struct {
	theme  *style.Theme
	labels []string
	inputs []*Input
	focus  int
}

// NewForm returns a form with the focus on its first field.
func NewForm(theme *style.Theme, fields ...Field) *Form {
	f := &Form{theme: theme}
	for _, field := range fields {
		input := NewInput(theme, field.Hint)
		input.SetValue(field.Value)
		if field.Secret {
			input.hide()
		}
		f.labels = append(f.labels, field.Label)
		f.inputs = append(f.inputs, input)
	}
	return f
}

// Len returns the number of fields.
func (f *Form) Len() int { return len(f.inputs) }

// Focus returns the index of the field that has the focus.
func (f *Form) Focus() int { return f.focus }

// Step moves the focus to the next field, or the previous if negative, and wraps around.
func (f *Form) Step(direction int) { f.focus = (f.focus + direction + f.Len()) % f.Len() }

// Type edits the field that has the focus.
func (f *Form) Type(key tea.KeyMsg) { f.inputs[f.focus].Type(key) }

// Values returns the text of each field.
func (f *Form) Values() []string {
	values := make([]string, f.Len())
	for i, input := range f.inputs {
		values[i] = input.Value()
	}
	return values
}

// View draws a line for each field, or for as many around the focus as fit.
func (f *Form) View(width, height int) []string {
	labelWidth := 0
	for _, label := range f.labels {
		labelWidth = min(max(labelWidth, style.Width(label)), width/2)
	}
	var lines []string
	for i := max(f.focus-height+1, 0); i < f.Len() && len(lines) < height; i++ {
		cursor := " "
		label := f.theme.Fit(f.labels[i], labelWidth)
		if i == f.focus {
			cursor = f.theme.Accent.Render(f.theme.Cursor)
			label = f.theme.Bold.Render(label)
		}
		lines = append(lines, cursor+" "+label+"  "+f.inputs[i].View(width-labelWidth-4, i == f.focus))
	}
	return lines
}
