package tui

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/style"
)

// An action is a key and what it does in a view at this moment.
type action struct {
	binding key.Binding
	label   string // for the footer
	help    string
	hidden  bool   // left out of the footer
	moves   bool   // one of the movement keys, which the help lists apart
	why     string // why it cannot act now
	run     func() tea.Cmd
}

func bind(label, help string, keys ...string) action {
	return action{binding: key.NewBinding(key.WithKeys(keys...)), label: label, help: help}
}

func bindMove(help string, keys ...string) action {
	a := bind("", help, keys...).quiet()
	a.moves = true
	return a
}

// runs gives the action its effect.
func (a action) runs(run func() tea.Cmd) action {
	a.run = run
	return a
}

// does gives the action an effect that needs no background work.
func (a action) does(do func()) action {
	return a.runs(func() tea.Cmd {
		do()
		return nil
	})
}

// as words the action for one view. An empty help keeps the table's.
func (a action) as(label, help string) action {
	a.label, a.help = label, cmp.Or(help, a.help)
	return a
}

// unless stops the action while blocked holds. The first reason given is the one told.
func (a action) unless(blocked bool, why string) action {
	if blocked && a.why == "" {
		a.why = why
	}
	return a
}

func (a action) quiet() action { return a.quietIf(true) }

func (a action) quietIf(hidden bool) action {
	a.hidden = a.hidden || hidden
	return a
}

// names returns the action's keys as they are shown.
func (a action) names() []string {
	names := slices.Clone(a.binding.Keys())
	if i := slices.Index(names, " "); i >= 0 {
		names[i] = "space"
	}
	return names
}

// name returns the action's main key.
func (a action) name() string { return a.names()[0] }

func (a action) hint(t *style.Theme) string { return t.Accent.Render(a.name()) + " " + a.label }

// unlessAll stops all of some actions for one reason, which comes before their own.
func unlessAll(blocked bool, why string, actions ...action) []action {
	if blocked {
		for i := range actions {
			actions[i].why = why
		}
	}
	return actions
}

// winner returns the index of the action that a key runs: the first that can act,
// or else the first that has the key, or else -1.
func winner(actions []action, pressed string) int {
	first := -1
	for i, a := range actions {
		switch {
		case !slices.Contains(a.binding.Keys(), pressed):
		case a.why == "":
			return i
		case first < 0:
			first = i
		}
	}
	return first
}

// hints lays out the actions that can act on lines of at most width cells.
func hints(t *style.Theme, actions []action, gap string, width int) []string {
	lines := []string{""}
	for i, a := range actions {
		if a.hidden || a.why != "" || winner(actions, a.binding.Keys()[0]) != i {
			continue
		}
		switch last, hint := &lines[len(lines)-1], a.hint(t); {
		case *last == "":
			*last = hint
		case style.Width(*last+gap+hint) <= width:
			*last += gap + hint
		default:
			lines = append(lines, hint)
		}
	}
	return lines
}

// A scroller is a list or a text that the movement keys drive.
type scroller interface {
	Move(steps int)
	Page() int
}

// farthest is more steps than any list has, yet safe to add to.
const farthest = math.MaxInt32

func movement(s scroller) []action {
	by := func(steps int) func() { return func() { s.Move(steps) } }
	page := max(s.Page(), 2)
	return []action{
		keyDown.does(by(1)), keyUp.does(by(-1)),
		keyHalfDown.does(by(page / 2)), keyHalfUp.does(by(-page / 2)),
		keyPageDown.does(by(page)), keyPageUp.does(by(-page)),
		keyTop.does(by(-farthest)), keyBottom.does(by(farthest)),
	}
}

// whileTyping drops the keys that are letters, which belong to the text.
func whileTyping(actions []action) []action {
	for i, a := range actions {
		actions[i].binding.SetKeys(slices.DeleteFunc(slices.Clone(a.binding.Keys()), func(name string) bool {
			return len(name) == 1 || strings.HasPrefix(name, "ctrl+") || name == "home" || name == "end"
		})...)
	}
	return actions
}
