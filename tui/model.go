package tui

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/spinner"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/tui/style"
)

// A view fills the space between the tabs and the footer.
type view interface {
	// actions returns the view's keys, the most useful first.
	actions() []action
	lines(width, height int) []string
}

// What a view may do beyond that.
type (
	// A refresher derives its rows from the snapshot, whenever that changes or the view comes to the front.
	refresher interface{ refresh() tea.Cmd }
	// A typist takes the keys that no action claims, while typing holds.
	typist interface {
		typing() bool
		typeKey(tea.KeyMsg) tea.Cmd
	}
	// A previewer shows its current row beside the list on a wide screen.
	previewer interface{ preview(width int) []string }
	// A captioner has a line for above the footer.
	captioner interface{ caption(width int) string }
)

type tab int

const (
	installedTab tab = iota
	browseTab
	marketplacesTab
	logTab
	tabCount
)

// surroundings are what the TUI takes from the process that runs it.
type surroundings struct {
	theme    *style.Theme
	host     string
	terminal io.Writer
	now      func() time.Time
}

type model struct {
	surroundings
	manager *plugins.Manager
	workers *workers
	reader  *reader
	store   *snapshot
	jobs    jobs
	checks  *prechecks

	interrupts interrupts

	width, height int
	spinner       spinner.Model
	spinning      bool
	ticking       time.Duration // the gap of the clock tick that is on its way

	installed    *installedView
	browse       *browseView
	marketplaces *marketplacesView
	log          *logView

	tab      tab
	pages    []view // opened from the tab, the newest last
	dialog   *dialog
	offered  []*dialog // ready, and waiting to be asked for
	notice   notice
	keyCount int
	holding  bool // see promptly
	held     []tea.KeyMsg
	typed    map[rowKind][]string // the last values of the forms that add rows
	drawn    shown
}

// shown identifies what the front view last derived its rows from.
type shown struct {
	view        view
	store, jobs int // versions
}

func newModel(ctx context.Context, manager *plugins.Manager, s surroundings) (*model, error) {
	m := &model{surroundings: s, manager: manager, workers: newWorkers(ctx), checks: newPrechecks()}
	m.spinner = spinner.New(spinner.WithSpinner(spinner.Spinner{Frames: s.theme.Spinner, FPS: time.Second / 10}))
	m.jobs.failed, m.typed = map[row]mishap{}, map[rowKind][]string{}
	m.reader = &reader{manager: manager}
	var err error
	if m.store, err = m.reader.read(); m.store == nil {
		m.workers.stop()
		return nil, err
	}
	m.installed, m.browse, m.marketplaces, m.log = newInstalledView(m), newBrowseView(m), newMarketplacesView(m), newLogView(m, "")
	if m.store.empty() {
		m.tab = marketplacesTab
	}
	return m, nil
}

func (m *model) Init() tea.Cmd { return tea.Batch(m.followStore(nil), m.mendAgents(), m.settle()) }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyMsg:
		cmd = m.receive(msg)
	case spinner.TickMsg:
		cmd = m.spin(msg)
	case followUp:
		cmd = msg()
	}
	return m, tea.Batch(cmd, m.settle())
}

// settle starts what the state after a message calls for.
func (m *model) settle() tea.Cmd {
	return tea.Batch(m.refreshFront(), m.followCursor(), m.startSpinner(), m.startClock())
}

func (m *model) refreshFront() tea.Cmd {
	now := shown{m.front(), m.store.version, m.jobs.version}
	stale := m.drawn != now
	m.drawn = now
	if r, ok := now.view.(refresher); ok && stale {
		return tea.Batch(r.refresh(), m.refreshFront()) // a page whose plugin has gone closes itself
	}
	return nil
}

// front returns the view that is shown, if perhaps under a dialog.
func (m *model) front() view {
	if len(m.pages) > 0 {
		return m.pages[len(m.pages)-1]
	}
	return [...]view{m.installed, m.browse, m.marketplaces, m.log}[m.tab]
}

func (m *model) show(t tab) { m.tab, m.pages = t, nil }

func (m *model) open(page view) { m.pages = append(m.pages, page) }

func (m *model) close(page view) {
	m.pages = slices.DeleteFunc(m.pages, func(open view) bool { return open == page })
}

func (m *model) backAction(page view) action { return keyBack.does(func() { m.close(page) }) }

func (m *model) startSpinner() tea.Cmd {
	if m.spinning || !m.working() {
		return nil
	}
	m.spinning = true
	return m.spinner.Tick
}

func (m *model) spin(tick spinner.TickMsg) (next tea.Cmd) {
	if m.spinning = m.working(); m.spinning {
		m.spinner, next = m.spinner.Update(tick)
	}
	return next
}

func (m *model) working() bool { return len(m.jobs.running) > 0 || m.store.loading }

// startClock redraws ages each minute, and a countdown each second.
func (m *model) startClock() tea.Cmd {
	gap := time.Minute
	if len(m.store.approvals) > 0 {
		gap = time.Second
	}
	if m.ticking != 0 && m.ticking <= gap {
		return nil
	}
	m.ticking = gap
	return m.after(m.workers.ctx, gap, func() tea.Cmd {
		if m.ticking == gap {
			m.ticking = 0
		}
		return nil
	})
}
