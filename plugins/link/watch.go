package link

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/time/rate"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/disk"
)

const (
	// missingGrace is how long the watcher outlasts its folders, in case they are being replaced.
	missingGrace = 5 * time.Second
	// Each update leaves a view behind for the sessions that use it. The rate is
	// limited so that a file which is written without end fills no disk.
	updateBurst    = 60
	updateInterval = 10 * time.Second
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
	if !disk.Exists(s.store.StatePath()) {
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

func (s *Service) watch(ctx context.Context) error {
	w := &watcher{statePath: s.store.StatePath(), lockPath: s.lockPath()}
	if notifier, err := fsnotify.NewWatcher(); err == nil {
		defer notifier.Close()
		w.notifier = notifier
	}
	var missingSince time.Time // zero while some folder is there
	replaced := s.replaced()
	limiter := rate.NewLimiter(rate.Every(updateInterval), updateBurst)
	var nextUpdate time.Time
	for edited := true; ctx.Err() == nil; edited = w.wait(ctx, nextUpdate) {
		if !disk.Exists(w.lockPath) { // an update that was under way may have restored the state of a deleted store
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
		if len(dirs) == 0 || slices.ContainsFunc(dirs, disk.IsFolder) {
			missingSince = time.Time{}
		} else if missingSince.IsZero() {
			missingSince = time.Now()
		} else if time.Since(missingSince) > missingGrace {
			return errGone
		}
		if updated {
			nextUpdate = time.Now().Add(limiter.Reserve().Delay())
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
