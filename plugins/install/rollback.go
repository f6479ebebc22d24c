package install

import (
	"context"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/report"
)

// PlanRollback plans the return to the previous version, with no network.
// Rolling back again returns to the present one.
func (s *Service) PlanRollback(ctx context.Context, name string) (*Plan, error) {
	pl, p, err := s.plannerFor(name)
	if err != nil {
		return nil, err
	}
	if p.Previous == nil {
		return nil, fault.Unknown.Errorf("%s has no earlier version here", p.Name).With(fault.Pin, p.Name)
	}
	previous := *p.Previous
	loaded, err := s.contents.Load(p.Name, previous, false)
	if err != nil {
		return nil, fault.Damaged.Errorf("the files of %s %s are gone", p.Name, report.RevisionOf(previous)).With(fault.Pin, p.Name)
	}
	sums, err := s.store.Present(previous)
	if err != nil {
		return nil, err
	}
	change := pl.keepFiles(p)
	change.Action = ActionRollback
	change.To = report.RevisionOf(previous)
	change.version = previous
	change.contents = loaded
	change.switches = func(s *store.Switches) { s.PinnedRef = "" }
	pl.compare(change, p, sums)
	pl.noteEdits(change)
	return pl.finishOne(ctx, step{change: change})
}
