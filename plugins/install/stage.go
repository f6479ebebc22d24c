package install

import (
	"context"
	"errors"
	"time"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// A stagedChange has its files in the store, held until its plan is closed.
type stagedChange struct {
	*Change
	notices []fault.Notice
	record  *store.Plugin // once committed
	err     error
}

func (s *Service) stage(ctx context.Context, change *Change) *stagedChange {
	staged := &stagedChange{Change: change, err: s.writeVersion(ctx, change)}
	if staged.err == nil {
		staged.notices, staged.err = s.installPackages(ctx, change)
	}
	if staged.err == nil && change.before != nil && change.Action != ActionSettings {
		// They are read again, since a review may stay open for long.
		kept, err := s.keepEdits(ctx, change.before)
		staged.notices = append(staged.notices, kept...)
		staged.err = err
	}
	return staged
}

// writeVersion puts the files of a change into the store, unless they are there.
func (s *Service) writeVersion(ctx context.Context, change *Change) (err error) {
	v := change.version
	c := change.candidate
	if v.Folder != "" {
		return nil
	}
	v.Installed = time.Now().UTC().Truncate(time.Second)
	change.release, err = s.store.Stage(ctx, change.Name, &v, store.Package{From: c.Tree, Files: c.Contents.Files, Sums: c.Sums})
	if err != nil {
		return err
	}
	// A commit cannot change between the review and now, but a folder can.
	if c.Source.Local() {
		if edits, err := s.store.Edits(v); err != nil || len(edits.Changed) > 0 {
			return errors.Join(fault.Changed.Errorf("%s changed after the review; try again", c.Source), err)
		}
	}
	s.contents.Remember(change.Name, v, c.Contents)
	change.version = v
	return nil
}
