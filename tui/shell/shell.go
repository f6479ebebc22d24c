// Package shell is the frame of the TUI: tabs, key dispatch, footer and help, dialogs,
// background jobs and notices. It knows nothing of plugins; an [App] fills it with pages.
//
// Update and View do no I/O. A key runs an action, an action starts work in the
// background, and the work ends with a [FollowUp] that changes what is shown.
package shell

import (
	"cmp"
	"context"
	"io"
	"os"
	"time"

	"github.com/charmbracelet/bubbles/spinner"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/tui/style"
)

// Options are what a Shell takes from the process that runs it.
type Options struct {
	Theme    *style.Theme
	Host     string
	Terminal io.Writer
	Now      func() time.Time
}

// Shell is the Bubble Tea model. Only the UI's goroutine may use it, unless a method says otherwise.
type Shell struct {
	Options
	Jobs Jobs

	app        App
	workers    *workers
	interrupts interrupts

	width, height int
	spinner       spinner.Model
	spinning      bool
	tickGap       time.Duration // of the clock tick that is on its way

	tabs    []Tab
	tab     int
	pages   []Page // opened from the tab, the newest last
	version int    // of the app's data
	fresh   refreshed

	dialog   *Dialog
	offered  []*Dialog // ready, and waiting to be asked for
	notice   notice
	keyCount int
	holding  bool // see Blocking
	held     []tea.KeyMsg
}

// New returns a Shell whose background work ends with ctx. Call SetTabs before it runs.
func New(ctx context.Context, o Options) *Shell {
	return &Shell{
		Options: o,
		app:     emptyApp{},
		Jobs:    Jobs{failed: map[Row]Failure{}},
		workers: newWorkers(ctx),
		spinner: spinner.New(spinner.WithSpinner(spinner.Spinner{Frames: o.Theme.Spinner, FPS: time.Second / 10})),
	}
}

// Mount gives the shell its app.
func (s *Shell) Mount(app App) { s.app = app }

// SetTabs gives the shell its tabs, the first of which is shown.
func (s *Shell) SetTabs(tabs ...Tab) { s.tabs = tabs }

// Run shows the shell until the user quits or its context ends. When it returns,
// the terminal is as it was and all background work has stopped.
func (s *Shell) Run() error {
	ctx := s.workers.ctx
	s.interrupts.listen(ctx, s.workers.cancel)
	dismiss, err := guard(os.Stdout)
	if err == nil {
		_, err = tea.NewProgram(display{Shell: s}, tea.WithContext(ctx), tea.WithAltScreen(), tea.WithFPS(1),
			tea.WithoutSignalHandler(), tea.WithoutCatchPanics()).Run()
		dismiss() // not deferred: after a panic the guard has work to do
	}
	err = cmp.Or(ctx.Err(), err)
	s.Stop()
	return err
}

// Init implements tea.Model.
func (s *Shell) Init() tea.Cmd { return tea.Batch(s.app.Start(), s.afterUpdate()) }

// Update implements tea.Model.
func (s *Shell) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		s.width = msg.Width
		s.height = msg.Height
	case tea.KeyMsg:
		cmd = s.receive(msg)
	case spinner.TickMsg:
		cmd = s.spin(msg)
	case FollowUp:
		cmd = msg()
	}
	return s, tea.Batch(cmd, s.afterUpdate())
}

func (s *Shell) afterUpdate() tea.Cmd {
	return tea.Batch(s.refreshFront(), s.app.AfterUpdate(), s.startSpinner(), s.startClock())
}

// Width returns the terminal's width.
func (s *Shell) Width() int { return s.width }

// Working reports whether a spinner is showing.
func (s *Shell) Working() bool { return len(s.Jobs.running) > 0 || s.app.Status().Busy }

func (s *Shell) startSpinner() tea.Cmd {
	if s.spinning || !s.Working() {
		return nil
	}
	s.spinning = true
	return s.spinner.Tick
}

func (s *Shell) spin(tick spinner.TickMsg) (next tea.Cmd) {
	s.spinning = s.Working()
	if s.spinning {
		s.spinner, next = s.spinner.Update(tick)
	}
	return next
}

// startClock redraws ages each minute, and a countdown each second.
func (s *Shell) startClock() tea.Cmd {
	gap := time.Minute
	if s.app.Status().Request != nil {
		gap = time.Second
	}
	if s.tickGap != 0 && s.tickGap <= gap {
		return nil
	}
	s.tickGap = gap
	return s.After(s.workers.ctx, gap, Effect(func() {
		if s.tickGap == gap {
			s.tickGap = 0
		}
	}))
}
