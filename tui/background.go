package tui

import (
	"context"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// A followUp is the message that background work ends with. Update runs it, so
// it may touch the model, which the work itself must not.
type followUp func() tea.Cmd

// work is anything that reads a disk, uses the network or starts a program.
type work func(ctx context.Context) (followUp, error)

// workers keep count of background work, so that none outlives the screen and
// leaves a child process or a staging folder behind.
type workers struct {
	ctx    context.Context
	cancel context.CancelFunc
	busy   sync.RWMutex // each piece of work holds it for reading
}

func newWorkers(ctx context.Context) *workers {
	w := &workers{}
	w.ctx, w.cancel = context.WithCancel(ctx)
	return w
}

// stop cancels all work and waits for it. Work that has not begun never will.
func (w *workers) stop() {
	w.cancel()
	w.busy.Lock()
	defer w.busy.Unlock()
}

// command turns work into a Bubble Tea command.
func (m *model) command(do func() followUp) tea.Cmd {
	return func() tea.Msg {
		m.workers.busy.RLock()
		defer m.workers.busy.RUnlock()
		if m.workers.ctx.Err() != nil {
			return nil
		}
		if next := do(); next != nil {
			return next
		}
		return nil
	}
}

// background runs work that is too quick to need a row or a spinner.
func (m *model) background(do work) tea.Cmd {
	return m.command(func() followUp {
		next, err := do(m.workers.ctx)
		if err == nil {
			return next
		}
		return effect(func() { m.complain(err) })
	})
}

// promptly is background for a read from the disk that opens a page or a form.
// Keys pressed meanwhile are meant for what it opens, so they wait for it.
func (m *model) promptly(do work) tea.Cmd {
	m.holding = true
	return m.background(func(ctx context.Context) (followUp, error) {
		next, err := do(ctx)
		if err != nil {
			next = effect(func() { m.complain(err) })
		}
		return func() tea.Cmd {
			cmds, held := []tea.Cmd{next(), m.refreshFront()}, m.held
			m.holding, m.held = false, nil
			for _, pressed := range held {
				cmds = append(cmds, m.press(pressed))
			}
			return tea.Batch(cmds...)
		}, nil
	})
}

// after runs next after a wait, unless ctx ends first.
func (m *model) after(ctx context.Context, wait time.Duration, next followUp) tea.Cmd {
	return m.command(func() followUp {
		select {
		case <-time.After(wait):
			return next
		case <-ctx.Done():
			return nil
		}
	})
}

// effect makes a follow-up of a change that starts no more work.
func effect(change func()) followUp {
	return func() tea.Cmd {
		change()
		return nil
	}
}
