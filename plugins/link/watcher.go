package link

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// debounce lets an editor finish a save of several steps.
	debounce = 20 * time.Millisecond
	// pollInterval is the wait while a folder has no watch: it is gone, or the system has none left to give.
	pollInterval = 2 * time.Second
)

// A watcher waits for edits to the linked folders, and for changes to the state.
type watcher struct {
	notifier  *fsnotify.Watcher // nil if the system has none left to give
	statePath string
	lockPath  string
	dirs      []string
	mustPoll  bool // some folder has no watch
}

// follow watches each folder under dirs, and their parents for when one is replaced whole.
func (w *watcher) follow(dirs []string) {
	w.dirs = dirs
	w.mustPoll = false
	w.add(filepath.Dir(w.statePath))
	for _, dir := range dirs {
		w.add(filepath.Dir(dir))
		w.add(dir)
		_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error { // the update says what cannot be read
			switch {
			case err != nil || !entry.IsDir():
			case entry.Name() == ".git" || entry.Name() == "node_modules":
				return fs.SkipDir
			default:
				w.add(filepath.Join(dir, name))
			}
			return nil
		})
	}
}

func (w *watcher) add(dir string) {
	if w.notifier == nil || w.notifier.Add(dir) != nil {
		w.mustPoll = true
	}
}

// wait returns after an edit or a change to the state, and no sooner than earliest. It reports whether there was an edit.
func (w *watcher) wait(ctx context.Context, earliest time.Time) (edited bool) {
	var notifier fsnotify.Watcher // the channels of the zero one never deliver
	if w.notifier != nil {
		notifier = *w.notifier
	}
	var due, poll <-chan time.Time
	if w.mustPoll {
		poll = time.After(pollInterval)
	}
	for {
		select {
		case <-ctx.Done():
			return false
		case <-due:
			return edited
		case <-poll:
			edited = true
		case <-notifier.Errors: // events were lost
			edited = true
		case event := <-notifier.Events:
			inFolder := slices.ContainsFunc(w.dirs, func(dir string) bool { return strings.HasPrefix(event.Name+"/", dir+"/") })
			if !inFolder && event.Name != w.statePath && event.Name != w.lockPath {
				continue
			}
			edited = edited || inFolder
		}
		if due == nil {
			due = time.After(max(debounce, time.Until(earliest)))
		}
	}
}
