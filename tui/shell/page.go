package shell

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/keys"
)

// A Page fills the space between the tabs and the footer.
type Page interface {
	// Actions returns the page's keys, the most useful first.
	Actions() []keys.Action
	Lines(width, height int) []string
}

// What a page may do beyond that.
type (
	// A Refresher derives its rows anew when the data or the jobs change, and when it comes to the front.
	Refresher interface{ Refresh() tea.Cmd }
	// A Typist takes the keys that no action claims, while Typing holds.
	Typist interface {
		Typing() bool
		TypeKey(tea.KeyMsg) tea.Cmd
	}
	// A Previewer shows its current row beside the list on a wide screen. Nil is no preview.
	Previewer interface {
		// ListWidth is the room that the list keeps. A preview gets only what is left.
		ListWidth() int
		Preview(width int) []string
	}
	// A Detour was opened from a dialog, which waits behind it.
	Detour interface{ From() *Dialog }
	// A Captioner has a line or two for above the footer.
	Captioner interface{ Caption(width int) string }
)

// A Tab is a page that is always one key away.
type Tab struct {
	Key   keys.Action // its label is the tab's title
	Page  Page
	Count func() int // shown beside the title; may be nil
}

// refreshed says what the front page last derived its rows from.
type refreshed struct {
	page       Page
	data, jobs int // versions
}

// DataChanged makes the front page refresh, and closes a dialog whose question has expired.
func (s *Shell) DataChanged() {
	s.version++
	if s.dialog == nil || s.dialog.Expired == nil {
		return
	}
	if why := s.dialog.Expired(); why != "" {
		s.dialog = nil
		s.Warn(why)
	}
}

func (s *Shell) refreshFront() tea.Cmd {
	now := refreshed{s.Front(), s.version, s.Jobs.version}
	stale := s.fresh != now
	s.fresh = now
	if r, ok := now.page.(Refresher); ok && stale {
		return tea.Batch(r.Refresh(), s.refreshFront()) // a page may close itself
	}
	return nil
}

// Front returns the page that is shown, if perhaps under a dialog.
func (s *Shell) Front() Page {
	if len(s.pages) > 0 {
		return s.pages[len(s.pages)-1]
	}
	return s.tabs[s.tab].Page
}

// Tab returns the active tab.
func (s *Shell) Tab() Tab { return s.tabs[s.tab] }

// Show closes all pages, and goes to the tab that has this key.
func (s *Shell) Show(key keys.Action) {
	s.showTab(slices.IndexFunc(s.tabs, func(t Tab) bool { return t.Key.Name() == key.Name() }))
}

func (s *Shell) showTab(i int) {
	s.tab = (i + len(s.tabs)) % len(s.tabs)
	s.pages = nil
}

// Open puts a page in front.
func (s *Shell) Open(page Page) { s.pages = append(s.pages, page) }

// Close takes away a page that was opened.
func (s *Shell) Close(page Page) {
	s.pages = slices.DeleteFunc(s.pages, func(open Page) bool { return open == page })
}

// BackAction is the key that closes a page.
func (s *Shell) BackAction(page Page) keys.Action { return keys.Back.Does(func() { s.Close(page) }) }
