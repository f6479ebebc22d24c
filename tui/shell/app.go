package shell

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/keys"
)

// App is the program that a Shell shows. All methods but Reload run on the UI's goroutine.
type App interface {
	// Start returns the work to begin with.
	Start() tea.Cmd
	// Actions returns the app's keys that work on every page.
	Actions() []keys.Action
	// Status returns what the frame shows of the app as a whole.
	Status() Status
	// Reload reads the app's data after a job. Calling show puts that data on the screen.
	Reload() (show func())
	// AfterUpdate runs after every message.
	AfterUpdate() tea.Cmd
	// Explain words an error for the page in front.
	Explain(error) string
	// Legend returns the help's last section.
	Legend(width int) []string
}

// Status is what the frame shows of the app as a whole.
type Status struct {
	Banner  string // beside the host's name
	Busy    bool   // a spinner is showing for work that is not a job
	Request *Request
	// Reminder never expires, and shows only while nothing else waits.
	Reminder *Request
}

// A Request is a question from outside that waits for the user.
type Request struct {
	Text    string
	Expires time.Time
	Open    func()
}

// emptyApp stands in until Mount, so that a page can be shown alone.
type emptyApp struct{}

func (emptyApp) Start() tea.Cmd           { return nil }
func (emptyApp) Actions() []keys.Action   { return nil }
func (emptyApp) Status() Status           { return Status{} }
func (emptyApp) Reload() func()           { return func() {} }
func (emptyApp) AfterUpdate() tea.Cmd     { return nil }
func (emptyApp) Explain(err error) string { return err.Error() }
func (emptyApp) Legend(int) []string      { return nil }
