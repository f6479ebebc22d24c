package link

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
)

const (
	// settle lets an editor finish a save of several steps.
	settle = 20 * time.Millisecond
	// poll is the wait while a folder has no watch: it is gone, or the system has none left to give.
	poll = 2 * time.Second
	// absence is how long the watcher outlasts its folders, in case they are being replaced.
	absence = 5 * time.Second
	// Each update leaves a view behind for the sessions that use it. So that a file which is
	// written without end fills no disk, updates past a burst come at a pace.
	burst = 60
	pace  = 10 * time.Second
)

var (
	errReplaced = errors.New("plugrack was replaced")
	errGone     = errors.New("the store or the last linked folder is gone")
)

// Watch applies the edits to linked folders until ctx ends, or the store, the last link or the last folder is gone.
// It returns at once if another process does so already.
func (s *Service) Watch(ctx context.Context) error {
	// The state is read again after the lock is given up, since whoever linked a plugin meanwhile has started no watcher.
	for ctx.Err() == nil {
		unlock, err := safefile.LockPath(s.lockPath(), safefile.Exclusive|safefile.NoWait)
		if errors.Is(err, safefile.ErrLocked) {
			return nil
		}
		if err != nil {
			return err
		}
		err = s.watch(ctx)
		unlock()
		if errors.Is(err, errReplaced) {
			return s.start(ctx)
		}
		if errors.Is(err, errGone) { // a missing folder shows in its plugin's report
			return nil
		}
		if _, linked, _ := s.folders(); err != nil || !linked {
			s.log(err)
			return err
		}
	}
	return nil
}

// folders returns those to follow, and whether any plugin is linked. A pinned one is linked, and not followed.
func (s *Service) folders() (dirs []string, linked bool, err error) {
	if !exists(s.store.StatePath()) {
		return nil, false, nil // reading would restore a store that is being deleted
	}
	records, err := s.store.Plugins()
	for _, p := range records {
		linked = linked || p.Linked
		if dir := p.FollowedFolder(); dir != "" {
			dirs = append(dirs, dir)
		}
	}
	return dirs, linked, err
}

// A watcher is one run of watch.
type watcher struct {
	notifier  *fsnotify.Watcher // nil if the system has none left to give
	statePath string
	lockPath  string
	dirs      []string
	blind     bool // some folder has no watch
}

func (s *Service) watch(ctx context.Context) error {
	w := &watcher{statePath: s.store.StatePath(), lockPath: s.lockPath()}
	if notifier, err := fsnotify.NewWatcher(); err == nil {
		defer notifier.Close()
		w.notifier = notifier
	}
	var missed time.Time // since when no folder is there
	replaced := s.replaced()
	var paid time.Time // when the updates so far would have come, at their pace
	for edited := true; ctx.Err() == nil; edited = w.wait(ctx, time.Until(paid.Add(-burst*pace))) {
		if !exists(w.lockPath) { // an update that was under way may have restored the state of a deleted store
			return errGone
		}
		dirs, linked, err := s.folders()
		switch {
		case err != nil:
			return err
		case !linked:
			return os.RemoveAll(s.lockPath())
		case replaced():
			return errReplaced
		case !edited && slices.Equal(dirs, w.dirs):
			continue
		}
		w.follow(dirs) // first, so that no edit falls between reading and watching
		updated, err := s.install.FollowLinks(ctx)
		s.log(err)
		if len(dirs) == 0 || slices.ContainsFunc(dirs, exists) {
			missed = time.Time{}
		} else if missed.IsZero() {
			missed = time.Now()
		} else if time.Since(missed) > absence {
			return errGone
		}
		if updated {
			paid = slices.MaxFunc([]time.Time{paid, time.Now()}, time.Time.Compare).Add(pace)
		}
	}
	return nil
}

// replaced returns a test of whether the launcher is a newer program than this one, whose views would differ.
func (s *Service) replaced() func() bool {
	path, _ := s.launcher() // with none, nothing replaces it
	started, err := os.Stat(path)
	return func() bool {
		now, nowErr := os.Stat(path)
		return err == nil && nowErr == nil && !os.SameFile(started, now)
	}
}

func (s *Service) log(err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		s.board.Record(activity.Event{Level: activity.Error, Text: "follow the linked plugins: " + fault.Explain(err)})
	}
}

// follow watches each folder under dirs, and their parents for when one is replaced whole.
func (w *watcher) follow(dirs []string) {
	w.dirs = dirs
	w.blind = false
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
		w.blind = true
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// wait returns after an edit or a change to the state, and no sooner than least. It reports whether there was an edit.
func (w *watcher) wait(ctx context.Context, least time.Duration) (edited bool) {
	earliest := time.Now().Add(least)
	var notifier fsnotify.Watcher // the channels of the zero one never deliver
	if w.notifier != nil {
		notifier = *w.notifier
	}
	var due, again <-chan time.Time
	if w.blind {
		again = time.After(poll)
	}
	for {
		select {
		case <-ctx.Done():
			return false
		case <-due:
			return edited
		case <-again:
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
			due = time.After(max(settle, time.Until(earliest)))
		}
	}
}
