package shell

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/keys"
)

// receive takes apart keys that a slow link delivered together: Bubble Tea
// reads letters in a row as one key, and Esc before another key as an Alt chord.
func (s *Shell) receive(pressed tea.KeyMsg) tea.Cmd {
	var cmds []tea.Cmd
	if inForm := s.dialog != nil && s.dialog.Typing(); pressed.Alt && !inForm {
		pressed.Alt = false
		cmds = append(cmds, s.press(tea.KeyMsg{Type: tea.KeyEsc}))
	}
	if pressed.Type != tea.KeyRunes || pressed.Paste || pressed.Alt {
		return tea.Batch(append(cmds, s.press(pressed))...)
	}
	for _, r := range pressed.Runes {
		cmds = append(cmds, s.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}))
	}
	return tea.Batch(cmds...)
}

func (s *Shell) press(pressed tea.KeyMsg) tea.Cmd {
	if s.holding && pressed.Type != tea.KeyCtrlC {
		s.held = append(s.held, pressed)
		return nil
	}
	s.keyCount++
	s.notice = notice{}
	var cmd tea.Cmd
	actions := slices.Concat(s.focus().Actions(), s.commonActions())
	i := keys.Match(actions, pressed.String())
	switch t := s.typist(); {
	case s.tooSmall() && s.dialog != nil && pressed.Type != tea.KeyCtrlC:
		// Nobody can agree to what they cannot see.
	case i >= 0 && actions[i].Why != "":
		s.Warn(actions[i].Why)
	case i >= 0:
		cmd = actions[i].Run()
	case t != nil:
		cmd = t.TypeKey(pressed)
	case s.dialog == nil && pressed.Type == tea.KeyRunes && !pressed.Paste:
		s.Warn(pressed.String() + " does nothing here; ? lists the keys.")
	}
	return tea.Batch(cmd, s.refreshFront())
}

// focus returns what has the keys: the dialog, or else the front page.
func (s *Shell) focus() interface{ Actions() []keys.Action } {
	if s.dialog != nil {
		return s.dialog
	}
	return s.Front()
}

// typist returns what is being typed into, or nil.
func (s *Shell) typist() Typist {
	if t, ok := s.focus().(Typist); ok && t.Typing() {
		return t
	}
	return nil
}

// commonActions are the keys of every page. A dialog or an input leaves only those with ctrl.
func (s *Shell) commonActions() []keys.Action {
	always := []keys.Action{keys.Cancel.Runs(s.cancel), keys.Suspend.Runs(func() tea.Cmd { return tea.Suspend })}
	if s.dialog != nil || s.typist() != nil {
		return always
	}
	var actions []keys.Action
	for i, tab := range s.tabs {
		actions = append(actions, tab.Key.Does(func() { s.showTab(i) }))
	}
	return slices.Concat(actions, []keys.Action{
		keys.NextTab.Does(func() { s.showTab(s.tab + 1) }),
		keys.LastTab.Does(func() { s.showTab(s.tab - 1) }),
		keys.Pending.Does(s.reviewPending).Unless(s.app.Status().Request == nil && s.app.Status().Reminder == nil && len(s.offered) == 0, "Nothing waits for you."),
	}, s.app.Actions(), []keys.Action{
		keys.Help.Does(s.openHelp),
		keys.Quit.Runs(s.quit),
	}, always)
}

// cancel stops the nearest thing that is going on, which at last is the program.
func (s *Shell) cancel() tea.Cmd {
	switch f, filtering := s.focus().(interface{ Clear() tea.Cmd }); {
	case s.dialog != nil:
		s.dismiss()
	case filtering && s.typist() != nil:
		return f.Clear()
	case len(s.Jobs.running) > 0:
		s.Jobs.cancelAll()
	default:
		return tea.Quit
	}
	return nil
}

func (s *Shell) quit() tea.Cmd {
	if !s.Jobs.changing() || s.tooSmall() {
		return tea.Quit
	}
	s.Ask("Quit now?", s.Prose("What is running will be cancelled. Nothing is left half done."),
		keys.Yes.As("quit", "").Runs(func() tea.Cmd { return tea.Quit }), keys.No.As("stay", ""))
	return nil
}
