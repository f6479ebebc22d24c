package plugins

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/store"
)

// A stagedChange has its files in the store, held until its plan is closed.
type stagedChange struct {
	*Change
	keptEdits string
	record    *store.Plugin // once committed
	err       error
}

func (m *Manager) stage(ctx context.Context, change *Change) *stagedChange {
	s := &stagedChange{Change: change, err: m.writeVersion(ctx, change)}
	if s.err == nil && change.before != nil && change.Action != ActionSettings {
		// Read again, since a review may stay open for long. It has warned if they cannot be read.
		edits, _ := m.store.Edits(change.before.Current)
		s.keptEdits, s.err = m.store.KeepEdits(ctx, change.before.Current, edits)
	}
	return s
}

// planEach plans items side by side. Of several downloads, each is written as it ends, while the
// others still wait on the network. Nothing refers to those files, and they go unless the plan is applied.
func planEach[T any](ctx context.Context, m *Manager, items []T, plan func(T) step) []step {
	return sideBySide(items, func(item T) step {
		s := plan(item)
		if len(items) > 1 && s.change != nil && s.change.version.Source.Git() {
			_ = m.writeVersion(ctx, s.change) // Apply tries again, and reports the cause
		}
		return s
	})
}

// writeVersion puts the files of a change into the store, unless they are there.
func (m *Manager) writeVersion(ctx context.Context, change *Change) (err error) {
	v, c := change.version, change.candidate
	if v.Folder != "" {
		return nil
	}
	v.Installed = time.Now().UTC().Truncate(time.Second)
	if c.release, err = m.store.Stage(ctx, change.Name, &v, store.Package{From: c.tree, Files: c.contents.Files, Sums: c.sums}); err != nil {
		return err
	}
	// A commit cannot change between the review and now, but a folder can.
	if c.source.Local() {
		if edits, err := m.store.Edits(v); err != nil || len(edits.Changed) > 0 {
			return errors.Join(fmt.Errorf("%s changed after the review; try again", c.source), err)
		}
	}
	m.remember(change.Name, v, c.contents)
	change.version = v
	return nil
}
