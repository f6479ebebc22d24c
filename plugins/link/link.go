// Package link keeps each linked plugin in step with its author's folder.
//
// A linked plugin is a copy like any other, so no agent reads the folder and nothing writes there.
// One process for each store, which lives only while a plugin is linked, applies each edit as an update.
//
// Symlinks would need no process, but Copilot denies a skill the files behind one, and a new server or a
// placeholder needs a new view. A session's own hook would be too late: by then the agent has read its plugins.
package link

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/plugrack/plugrack/fetch/process"
	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/internal/disk"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Command is the plugrack command that calls [Service.Watch].
const Command = "watch-links"

// Service starts and runs the watcher of one store.
type Service struct {
	store    *store.Store
	install  *install.Service
	board    *activity.Board
	launcher func() (string, error)
}

// New returns a Service. It is made by the Manager.
func New(s *store.Store, installs *install.Service, board *activity.Board, launcher func() (string, error)) *Service {
	return &Service{store: s, install: installs, board: board, launcher: launcher}
}

// lockPath exists while a plugin is linked, and is locked while the watcher runs.
func (s *Service) lockPath() string { return s.store.Path("links.lock") }

// Resume starts the watcher again if it has died, as at a reboot. With no linked plugin it costs one stat.
func (s *Service) Resume(ctx context.Context) []fault.Notice {
	if !disk.Exists(s.lockPath()) {
		return nil
	}
	return s.Start(ctx)
}

// Start starts the watcher in a process of its own, unless one runs.
func (s *Service) Start(ctx context.Context) []fault.Notice {
	if err := s.start(ctx); err != nil {
		return fault.Warnings(fmt.Errorf("edits to linked plugins are not followed: %w", err))
	}
	return nil
}

func (s *Service) start(ctx context.Context) error {
	unlock, err := safefile.LockPath(s.lockPath(), safefile.Exclusive|safefile.NoWait)
	if errors.Is(err, safefile.ErrLocked) {
		return nil
	}
	if err != nil {
		return err
	}
	unlock()
	program, err := s.launcher()
	if err != nil {
		return err
	}
	cmd := process.Command(context.WithoutCancel(ctx), program, Command)
	cmd.Dir = "/" // so that it holds no disk, and lies in no project
	cmd.Env = append(os.Environ(), "PLUGRACK_HOME="+s.store.Root())
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // it logs its own faults
	return nil
}
