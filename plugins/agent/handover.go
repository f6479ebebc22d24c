package agent

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/alter"
)

// A Handover puts plugrack's plugins in place of what agents have of their own. Its methods run under the agents' lock.
type Handover interface {
	// Prepare runs once a disconnect would undo its work, and before the agent gets any view.
	Prepare(name Name) error
	// Delivered follows each agent's sync. If err is set, status does not tell what the agent has.
	Delivered(status Status, err error)
	// Finish runs last, once.
	Finish()
}

// ConnectFor connects agents side by side, with the steps of a handover around their syncs.
// If it cannot start, it runs none of them.
func (s *Service) ConnectFor(ctx context.Context, agents []Name, handover Handover) ([]fault.Notice, error) {
	outcomes, err := s.hub.connectFor(ctx, agents, handover)
	if err != nil {
		return nil, err
	}
	return s.reportSync(outcomes...)
}

func (h *hub) connectFor(ctx context.Context, agents []Name, handover Handover) ([]outcome, error) {
	return h.syncEach(ctx, agents, handover.Finish, func(name Name, sets []Set, setsErr error) outcome {
		r, err := h.recordToConnect(name)
		if err == nil {
			err = h.writeRecord(r) // or a disconnect would not undo what follows
		}
		if err == nil {
			err = handover.Prepare(name)
		}
		done := outcome{Agent: name, Err: err}
		if err == nil {
			done = h.newSyncRun(r).run(ctx, sets, setsErr)
		}
		if errors.Is(done.Err, errInterrupted) {
			err = errInterrupted
		}
		handover.Delivered(h.status(name), err)
		return done
	})
}

// Journal returns that of the changes to the agent's own set-up.
func (s *Service) Journal(name Name) alter.Journal { return s.hub.journal(name) }

func (h *hub) journal(name Name) alter.Journal {
	return alter.Journal(filepath.Join(h.dir(), string(name)+".journal.json"))
}

// withoutLeaving returns c as it will be once an import is over.
func (h *hub) withoutLeaving(name Name, c config) config {
	entries, _ := h.journal(name).Read() // what changes or undoes it reports a damaged one
	for _, server := range entries.Leaving {
		delete(c.servers, server)
	}
	c.leaving = entries.Leaving
	return c
}

// turnOff switches off a native copy, for the user or in the project at workDir, until the agent is disconnected.
func (h *hub) turnOff(ctx context.Context, home Home, workDir string, native NativeCopy) error {
	off, err := home.SwitchOff(workDir, native)
	if err != nil {
		return err
	}
	unlock, err := h.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	journal := h.journal(home.Agent)
	noted, err := journal.Note([]alter.Alteration{off}, nil)
	if err != nil {
		return err
	}
	return journal.Apply(noted)
}

// afterUndo follows a disconnect that has undone these alterations.
func (s *Service) afterUndo(ctx context.Context, name Name, undone []alter.Alteration) []fault.Notice {
	if len(undone) == 0 {
		return nil
	}
	notices := []fault.Notice{{Text: string(name) + " has its own copies again, with the data that they had"}}
	// Another agent may read a skill's folder that has come back, and must not have it twice.
	if slices.ContainsFunc(undone, func(a alter.Alteration) bool { return a.MoveTo != "" }) {
		notices = append(notices, s.SyncAfterChange(ctx)...)
	}
	return notices
}
