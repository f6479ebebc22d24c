package cli

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/tui/style"
)

const (
	redrawEvery  = 100 * time.Millisecond
	logLineEvery = 2 * time.Second
)

// downloading runs work that may use the network. Its progress shows on stderr,
// and git may ask for a password if there is somebody to ask.
func downloading[T any](ctx context.Context, a *app, work func(context.Context) (T, error)) (T, error) {
	m := a.busy()
	defer m.stop()
	if a.interactive {
		ctx = fetch.WithPrompts(ctx)
	}
	// It draws only while bytes arrive, so it does not write over a question of git's.
	return work(fetch.WithProgress(ctx, func(p fetch.Progress) {
		line := fmt.Sprintf("fetching %s: %s", p.Origin, style.Size(p.Bytes))
		if p.Total > 0 {
			line += fmt.Sprintf(", %d%%", 100*p.Objects/p.Total)
		}
		m.show(line)
	}))
}

// busy says on a terminal that work has begun, until the meter is stopped. The
// cursor stays at the start of the line, so that a question of git's replaces the word.
func (a *app) busy() *meter {
	m := newMeter(a.err)
	m.drawn = a.err.redraws
	if m.drawn {
		a.err.write(a.err.Dim.Render("working"+a.err.Ellipsis) + "\r")
	}
	return m
}

// reachAgents runs a change that rebuilds the agents' views, which takes a while with many plugins.
func (a *app) reachAgents(change func() ([]fault.Notice, error)) ([]fault.Notice, error) {
	defer a.busy().stop()
	return change()
}

// A meter shows how long work is going: on a terminal in one line that it
// erases, and elsewhere in a line now and then. Quick work shows nothing.
type meter struct {
	out   *output
	every time.Duration

	mu      sync.Mutex
	shown   time.Time
	drawn   bool
	stopped bool
}

func newMeter(out *output) *meter {
	m := &meter{out: out, every: logLineEvery, shown: time.Now()}
	if out.redraws {
		m.every = redrawEvery
	}
	return m
}

func (m *meter) show(line string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stopped || time.Since(m.shown) < m.every {
		return
	}
	m.shown = time.Now()
	m.drawn = m.out.redraws
	line = style.Clean(line)
	if m.out.redraws {
		m.out.write("\r" + m.out.Dim.Render(m.out.Cut(line, m.out.Width-1)) + ansi.EraseLineRight)
	} else {
		m.out.print(line)
	}
}

// poll shows what line returns, until stop is called.
func (m *meter) poll(line func() string) (stop func()) {
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(m.every):
				m.show(line())
			}
		}
	}()
	return func() {
		close(done)
		m.stop()
	}
}

func (m *meter) stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stopped = true
	if m.drawn {
		m.out.write("\r" + ansi.EraseLineRight)
	}
}
