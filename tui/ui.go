package tui

import (
	"strings"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/widget"
)

// ui is what every page and flow has: the shell, and the last reading of the store.
// It reaches no service and no other page.
type ui struct {
	*shell.Shell
	store *storeState
	typed map[shell.RowKind][]string // the last values of the forms that add rows
	// importOffer says that the agents have plugins of their own, or is "".
	importOffer string
}

func newUI(s *shell.Shell, store *storeState) *ui {
	return &ui{Shell: s, store: store, typed: map[shell.RowKind][]string{}}
}

// The kinds of row that work is shown at.
const (
	pluginRow shell.RowKind = iota
	entryRow
	marketplaceRow
	sourceRow // a marketplace that is not added yet
	agentRow
)

// presenter returns the view for text on the page in front.
func (u *ui) presenter(width int) present.View {
	view := present.View{Theme: u.Theme, Width: width, Now: u.Now(), Keys: true}
	if u.Dialog() == nil && u.Front() == u.Tab().Page {
		view.Tab = u.Tab().Key.Label
	}
	return view
}

// wordFix words a fix as the keys that take the step from the page in front.
func (u *ui) wordFix(fix fault.Fix) string { return u.presenter(0).Fix(fix) }

func (u *ui) explain(err error) string { return fault.Word(err, u.wordFix) }

// tell reports a change together with the library's notices about it.
func (u *ui) tell(text string, notices []fault.Notice) {
	parts := []string{strings.TrimSuffix(text, ".")}
	show := u.Say
	for _, n := range notices {
		parts = append(parts, n.Word(u.wordFix))
		if n.Warning {
			show = u.Warn
		}
	}
	show(strings.Join(parts, "; ") + ".")
}

// remember keeps what was typed into a form whose first value names a row, in place of the attempt before.
func (u *ui) remember(kind shell.RowKind, values []string) {
	if last := u.typed[kind]; last != nil {
		u.Jobs.Forget(shell.Row{Kind: kind, Name: last[0]})
	}
	u.typed[kind] = values
}

// refill puts back what was last typed, if it failed: a typo should not cost the whole form.
func (u *ui) refill(kind shell.RowKind, fields []widget.Field) []widget.Field {
	last := u.typed[kind]
	if last == nil {
		return fields
	}
	if _, failed := u.Jobs.Failure(shell.Row{Kind: kind, Name: last[0]}); failed {
		for i, value := range last {
			fields[i].Value = value
		}
	}
	return fields
}
