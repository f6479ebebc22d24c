package shell

import (
	"context"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// A FollowUp is the message that background work ends with. Update runs it, so
// it may touch the pages, which the work itself must not.
type FollowUp func() tea.Cmd

// Work is anything that reads a disk, uses the network or starts a program.
type Work func(ctx context.Context) (FollowUp, error)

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

// Stop cancels all work and waits for it. Work that has not begun never will.
func (s *Shell) Stop() {
	s.workers.cancel()
	s.workers.busy.Lock()
	defer s.workers.busy.Unlock()
}

// Context ends when the shell stops.
func (s *Shell) Context() context.Context { return s.workers.ctx }

// Reloading reads the app's data, off the UI's goroutine, and returns a follow-up that shows it and then calls then.
func (s *Shell) Reloading(then func()) FollowUp {
	show := s.app.Reload()
	return Effect(func() {
		show()
		then()
	})
}

// Command turns work into a Bubble Tea command.
func (s *Shell) Command(do func() FollowUp) tea.Cmd {
	return func() tea.Msg {
		s.workers.busy.RLock()
		defer s.workers.busy.RUnlock()
		if s.workers.ctx.Err() != nil {
			return nil
		}
		if next := do(); next != nil {
			return next
		}
		return nil
	}
}

// Background runs work that is too quick to need a row or a spinner.
func (s *Shell) Background(do Work) tea.Cmd {
	return s.Command(func() FollowUp {
		next, err := do(s.workers.ctx)
		if err == nil {
			return next
		}
		return Effect(func() { s.Fail(err) })
	})
}

// Blocking is Background for a read from the disk that opens a page or a form.
// Keys pressed meanwhile are meant for what it opens, so they wait for it.
func (s *Shell) Blocking(do Work) tea.Cmd {
	s.holding = true
	return s.Background(func(ctx context.Context) (FollowUp, error) {
		next, err := do(ctx)
		if err != nil {
			next = Effect(func() { s.Fail(err) })
		}
		return func() tea.Cmd {
			cmds := []tea.Cmd{next(), s.refreshFront()}
			held := s.held
			s.holding = false
			s.held = nil
			for _, pressed := range held {
				cmds = append(cmds, s.press(pressed))
			}
			return tea.Batch(cmds...)
		}, nil
	})
}

// After runs next after a wait, unless ctx ends first.
func (s *Shell) After(ctx context.Context, wait time.Duration, next FollowUp) tea.Cmd {
	return s.Command(func() FollowUp {
		select {
		case <-time.After(wait):
			return next
		case <-ctx.Done():
			return nil
		}
	})
}

// Effect makes a follow-up of a change that starts no more work.
func Effect(change func()) FollowUp {
	return func() tea.Cmd {
		change()
		return nil
	}
}
