// Package tui is plugrack's full-screen interface: the pages that fill a [shell.Shell].
//
// A page draws the last reading of the store, which is taken again whenever any process
// changes it. A flow is a group of keys and dialogs around one of the Manager's services,
// which several pages may offer. Only app.go knows them all, and hands each what it needs.
package tui

import (
	"context"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/tui/shell"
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

	host, _ := os.Hostname()
	host, _, _ = strings.Cut(host, ".")
	a, err := newApp(ctx, manager, shell.Options{
		Theme:    style.New(style.Detect(os.Getenv, true)),
		Host:     style.Clean(host),
		Terminal: os.Stdout,
		Now:      time.Now,
	})
	if err != nil {
		return err
	}
	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent)) // after the first reading, which makes little garbage
	// Without this, a call that an agent cannot ask about fails at once, which is safe.
	if release, err := manager.Approvals.Attend(); err == nil {
		defer release()
	}
	return a.Run()
}
