package keys

import (
	"cmp"
	"math"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/style"
)

// An Action is a key and what it does on a page at this moment.
type Action struct {
	Keys   []string // as Bubble Tea names them, the main one first
	Label  string   // for the footer
	Help   string
	Hidden bool   // left out of the footer
	Moves  bool   // a movement key, which the help lists apart
	Why    string // why it cannot act now
	Run    func() tea.Cmd
}

func bind(label, help string, keys ...string) Action {
	return Action{Keys: keys, Label: label, Help: help}
}

func bindMove(help string, keys ...string) Action {
	a := bind("", help, keys...).Quiet()
	a.Moves = true
	return a
}

// Runs gives the action its effect.
func (a Action) Runs(run func() tea.Cmd) Action {
	a.Run = run
	return a
}

// Does gives the action an effect that needs no background work.
func (a Action) Does(do func()) Action {
	return a.Runs(func() tea.Cmd {
		do()
		return nil
	})
}

// As words the action for one page. An empty help keeps the table's.
func (a Action) As(label, help string) Action {
	a.Label = label
	a.Help = cmp.Or(help, a.Help)
	return a
}

// Unless stops the action while blocked holds. The first reason given is the one told.
func (a Action) Unless(blocked bool, why string) Action {
	if blocked && a.Why == "" {
		a.Why = why
	}
	return a
}

// Quiet leaves the action out of the footer.
func (a Action) Quiet() Action { return a.QuietIf(true) }

// QuietIf is Quiet while hidden holds.
func (a Action) QuietIf(hidden bool) Action {
	a.Hidden = a.Hidden || hidden
	return a
}

// Names returns the action's keys as they are shown.
func (a Action) Names() []string {
	names := slices.Clone(a.Keys)
	if i := slices.Index(names, " "); i >= 0 {
		names[i] = "space"
	}
	return names
}

// Name returns the action's main key.
func (a Action) Name() string { return a.Names()[0] }

// Hint is the key and its label, as the footer shows them.
func (a Action) Hint(t *style.Theme) string { return t.Accent.Render(a.Name()) + " " + a.Label }

// UnlessAll stops all of some actions for one reason, which comes before their own.
func UnlessAll(blocked bool, why string, actions ...Action) []Action {
	if blocked {
		for i := range actions {
			actions[i].Why = why
		}
	}
	return actions
}

// Match returns the index of the action that a key runs: the first that can act,
// or else the first that has the key, or else -1.
func Match(actions []Action, pressed string) int {
	first := -1
	for i, a := range actions {
		switch {
		case !slices.Contains(a.Keys, pressed):
		case a.Why == "":
			return i
		case first < 0:
			first = i
		}
	}
	return first
}

// A Scroller is a list or a text that the movement keys drive.
type Scroller interface {
	Move(steps int)
	Page() int
}

// Farthest is more steps than any list has, yet safe to add to.
const Farthest = math.MaxInt32

// Movement returns the movement keys for s.
func Movement(s Scroller) []Action {
	by := func(steps int) func() { return func() { s.Move(steps) } }
	page := max(s.Page(), 2)
	return []Action{
		Down.Does(by(1)), Up.Does(by(-1)),
		HalfDown.Does(by(page / 2)), HalfUp.Does(by(-page / 2)),
		PageDown.Does(by(page)), PageUp.Does(by(-page)),
		Top.Does(by(-Farthest)), Bottom.Does(by(Farthest)),
	}
}

// WhileTyping drops the keys that are letters, which belong to the text.
func WhileTyping(actions []Action) []Action {
	for i, a := range actions {
		actions[i].Keys = slices.DeleteFunc(slices.Clone(a.Keys), func(name string) bool {
			return len(name) == 1 || strings.HasPrefix(name, "ctrl+") || name == "home" || name == "end"
		})
	}
	return actions
}
