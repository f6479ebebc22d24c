package activity

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/plugrack/plugrack/fetch/safefile"
)

const (
	// burstGap is the least time between two signals.
	burstGap = 40 * time.Millisecond
	// pollGap is how often to look for what makes no file event: the lock of a killed process.
	pollGap = 400 * time.Millisecond
)

// Watch signals when a state, the log or a file directly in one of extraDirs has changed.
// Signals coalesce, so read afresh after each. The channel closes when ctx ends.
// With no server running and nothing changing, it does no work at all.
func (b *Board) Watch(ctx context.Context, extraDirs ...string) <-chan struct{} {
	changed := make(chan struct{}, 1)
	watcher, err := watchDirs(append([]string{b.logDir, b.serverDir, b.liveDir}, extraDirs...))
	go func() {
		defer close(changed)
		if err != nil {
			// A shared host can run out of watches.
			signalSteadily(ctx, changed)
			return
		}
		defer watcher.Close()
		b.signalChanges(ctx, watcher, changed)
	}()
	return changed
}

func watchDirs(dirs []string) (*fsnotify.Watcher, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		err := os.MkdirAll(dir, 0o700)
		if err == nil {
			err = watcher.Add(dir)
		}
		if err != nil {
			_ = watcher.Close()
			return nil, err
		}
	}
	return watcher, nil
}

func (b *Board) signalChanges(ctx context.Context, watcher *fsnotify.Watcher, changed chan<- struct{}) {
	var due <-chan time.Time
	poll := time.After(pollGap)
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-watcher.Events:
			if due == nil && matters(event) {
				due = time.After(burstGap)
			}
		case <-watcher.Errors: // events were lost, so something changed
			due = time.After(burstGap)
		case <-due:
			due = nil
			signal(changed)
			if poll == nil {
				poll = time.After(pollGap)
			}
		case <-poll:
			poll = nil
			held, reaped, _ := b.readHeld()
			if reaped {
				signal(changed)
			}
			if len(held) > 0 {
				poll = time.After(pollGap)
			}
		}
	}
}

// matters leaves out what readers cause, or they would wake each other for ever.
func matters(event fsnotify.Event) bool {
	temporary, _ := filepath.Match(safefile.TempPattern, filepath.Base(event.Name))
	return !temporary && event.Op != fsnotify.Chmod && filepath.Ext(event.Name) != lockExt
}

func signalSteadily(ctx context.Context, changed chan<- struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(2 * pollGap):
			signal(changed)
		}
	}
}

func signal(changed chan<- struct{}) {
	select {
	case changed <- struct{}{}:
	default:
	}
}
