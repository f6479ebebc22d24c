package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/style"
)

// receive takes apart keys that a slow link delivered together: Bubble Tea
// reads letters in a row as one key, and Esc before another key as an Alt chord.
func (m *model) receive(pressed tea.KeyMsg) tea.Cmd {
	var cmds []tea.Cmd
	if inForm := m.dialog != nil && m.dialog.typing(); pressed.Alt && !inForm {
		pressed.Alt = false
		cmds = append(cmds, m.press(tea.KeyMsg{Type: tea.KeyEsc}))
	}
	if pressed.Type != tea.KeyRunes || pressed.Paste || pressed.Alt {
		return tea.Batch(append(cmds, m.press(pressed))...)
	}
	for _, r := range pressed.Runes {
		cmds = append(cmds, m.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}}))
	}
	return tea.Batch(cmds...)
}

func (m *model) press(pressed tea.KeyMsg) tea.Cmd {
	if m.holding && pressed.Type != tea.KeyCtrlC {
		m.held = append(m.held, pressed)
		return nil
	}
	m.keyCount++
	m.notice = notice{}
	var cmd tea.Cmd
	actions := slices.Concat(m.focus().actions(), m.commonActions())
	i := winner(actions, pressed.String())
	switch t := m.typist(); {
	case m.tooSmall() && m.dialog != nil && pressed.Type != tea.KeyCtrlC:
		// Nobody can agree to what they cannot see.
	case i >= 0 && actions[i].why != "":
		m.refuse(actions[i].why)
	case i >= 0:
		cmd = actions[i].run()
	case t != nil:
		cmd = t.typeKey(pressed)
	case m.dialog == nil && pressed.Type == tea.KeyRunes && !pressed.Paste:
		m.refuse(pressed.String() + " does nothing here; ? lists the keys.")
	}
	return tea.Batch(cmd, m.refreshFront())
}

// focus returns what has the keys: the dialog, or else the front view.
func (m *model) focus() interface{ actions() []action } {
	if m.dialog != nil {
		return m.dialog
	}
	return m.front()
}

// typist returns what is being typed into, or nil.
func (m *model) typist() typist {
	if t, ok := m.focus().(typist); ok && t.typing() {
		return t
	}
	return nil
}

// commonActions are the keys of every view. A dialog or an input leaves only those with ctrl.
func (m *model) commonActions() []action {
	always := []action{keyCancel.runs(m.cancel), keySuspend.runs(func() tea.Cmd { return tea.Suspend })}
	if m.dialog != nil || m.typist() != nil {
		return always
	}
	var actions []action
	for t, key := range keyTabs {
		actions = append(actions, key.does(func() { m.show(tab(t)) }))
	}
	return slices.Concat(actions, []action{
		keyNextTab.does(func() { m.show((m.tab + 1) % tabCount) }),
		keyLastTab.does(func() { m.show((m.tab + tabCount - 1) % tabCount) }),
		keyRefresh.runs(m.refreshAll).quiet().unless(m.store.empty(), "There is nothing to refresh yet; add a marketplace first.").
			unless(m.jobs.doing("refreshing"), "A refresh is running; ctrl+c cancels it."),
		keyPending.does(m.reviewPending).unless(len(m.store.approvals)+len(m.offered) == 0, "Nothing waits for you."),
		m.connectAction().quiet(),
		keySkills.does(m.openSkills),
		keyDoctor.runs(func() tea.Cmd { return m.doctor(false) }),
		keyLock.runs(m.openLock),
		keyHelp.does(m.openHelp),
		keyQuit.runs(m.quit),
	}, always)
}

// cancel stops the nearest thing that is going on, which at last is the program.
func (m *model) cancel() tea.Cmd {
	switch f, filtering := m.focus().(interface{ clear() tea.Cmd }); {
	case m.dialog != nil:
		m.dismiss()
	case filtering && m.typist() != nil:
		return f.clear()
	case len(m.jobs.running) > 0:
		m.jobs.cancelAll()
	default:
		return tea.Quit
	}
	return nil
}

func (m *model) quit() tea.Cmd {
	running := m.jobs.changing()
	if running == 0 || m.tooSmall() {
		return tea.Quit
	}
	m.ask("Quit now?", m.prose(style.Count(running, "task")+" will be cancelled. Nothing is left half done."),
		keyYes.as("quit", "").runs(func() tea.Cmd { return tea.Quit }), keyNo.as("stay", ""))
	return nil
}
