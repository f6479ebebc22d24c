// Package tui is plugrack's full-screen interface.
//
// Update and View do no I/O. A key runs an action; an action starts work in the
// background; the work ends with a follow-up that changes the model. What the
// views show comes from a snapshot of the store, which is read again whenever
// any process changes it.
package tui

import (
	"cmp"
	"context"
	"os"
	"runtime/debug"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/tui/style"
)

// Searching the log makes much garbage beside a catalog that stays.
const gcPercent = 50

// Run shows the TUI until the user quits or ctx ends. When it returns, the
// terminal is as it was and all the work that it started has stopped.
func Run(ctx context.Context, manager *plugins.Manager) error {
	// Bubbles' components draw with the default renderer, which must not guess or ask.
	lipgloss.SetColorProfile(termenv.ANSI)
	lipgloss.SetHasDarkBackground(true)

	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))

	host, _ := os.Hostname()
	host, _, _ = strings.Cut(host, ".")
	m, err := newModel(ctx, manager, surroundings{
		theme:    style.New(style.Detect(os.Getenv, true)),
		host:     style.Clean(host),
		terminal: os.Stdout,
		now:      time.Now,
	})
	if err != nil {
		return err
	}
	return m.run()
}

func (m *model) run() error {
	ctx := m.workers.ctx
	m.interrupts.listen(ctx, m.workers.cancel)
	dismiss, err := guard(os.Stdout)
	if err == nil {
		_, err = tea.NewProgram(display{model: m}, tea.WithContext(ctx), tea.WithAltScreen(), tea.WithFPS(1),
			tea.WithoutSignalHandler(), tea.WithoutCatchPanics()).Run()
		dismiss() // not deferred: after a panic the guard has work to do
	}
	err = cmp.Or(ctx.Err(), err)
	m.workers.stop()
	return err
}
