package cli

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/tui/style"
)

const (
	redrawEvery  = 100 * time.Millisecond
	logLineEvery = 2 * time.Second
)

// downloading runs work that may use the network. Its progress shows on stderr,
// and git may ask for a password if there is somebody to ask.
func downloading[T any](ctx context.Context, a *app, work func(context.Context) (T, error)) (T, error) {
	meter := &meter{out: a.err, shown: time.Now()}
	defer meter.stop()
	if a.interactive {
		ctx = plugins.WithPrompts(ctx)
	}
	return work(plugins.WithProgress(ctx, meter.report))
}

// A meter shows downloads: on a terminal in one line that it erases, and
// elsewhere in a line now and then. It draws only while bytes arrive, so it
// never writes over a question of git's.
type meter struct {
	out *output

	mu      sync.Mutex
	shown   time.Time
	drawn   bool
	stopped bool
}

func (m *meter) report(p plugins.Progress) {
	m.mu.Lock()
	defer m.mu.Unlock()
	every := logLineEvery
	if m.out.redraws {
		every = redrawEvery
	}
	if m.stopped || time.Since(m.shown) < every {
		return
	}
	m.shown = time.Now()
	line := fmt.Sprintf("fetching %s: %s", style.Clean(p.Origin), style.Size(p.Bytes))
	if p.Total > 0 {
		line += fmt.Sprintf(", %d%%", 100*p.Objects/p.Total)
	}
	if !m.out.redraws {
		m.out.print(line)
		return
	}
	m.out.write("\r" + m.out.Dim.Render(m.out.Cut(line, m.out.Width-1)) + ansi.EraseLineRight)
	m.drawn = true
}

func (m *meter) stop() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.stopped = true; m.drawn {
		m.out.write("\r" + ansi.EraseLineRight)
	}
}
