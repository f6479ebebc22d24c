package install

import (
	"cmp"
	"context"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/report"
)

// PlanPin plans to hold a plugin at ref or, with none, at its present version.
// Only a change whose Action is not ActionSettings needs the user's consent.
func (s *Service) PlanPin(ctx context.Context, name, ref string) (*Plan, error) {
	pl, p, err := s.plannerFor(name)
	if err != nil {
		return nil, err
	}
	planned := step{change: pl.keepFiles(p)}
	if ref != "" {
		planned = pl.moveToRef(ctx, p, ref)
	}
	if planned.change != nil {
		planned.change.pin(cmp.Or(ref, p.PinnedRef), p.Current.Source.Ref)
	}
	return pl.finishOne(ctx, planned)
}

func (pl *planner) moveToRef(ctx context.Context, p *store.Plugin, ref string) step {
	from, err := p.Current.Source.Refine(ref, "")
	if err != nil {
		return failed(p.Name, err)
	}
	at := offer.PlaceOf(p)
	at.Source = from
	at.Commit = ""
	c, err := pl.offers.Read(ctx, at, offer.ReadOptions{Have: &p.Current})
	if err != nil {
		return failed(p.Name, err)
	}
	return pl.move(p, c)
}

// pin holds the plugin at the version that the change brings. Once unpinned, it follows tracked.
func (c *Change) pin(ref, tracked string) {
	c.version.Source.Ref = tracked
	c.switches = func(s *store.Switches) {
		s.Pinned = true
		s.PinnedRef = ref
	}
}

func pinnedSkip(p *store.Plugin) step {
	return skipped(p.Name, SkipPinned, "pinned at %s", report.RevisionOf(p.Current)).with(fault.Unpin.Of(p.Name))
}

// checkPinned leaves p alone, and says if its source has moved on. A source that cannot be reached is no failure.
func (pl updatePlanner) checkPinned(ctx context.Context, p *store.Plugin) step {
	pinned := pinnedSkip(p)
	update := pl.update(ctx, p)
	if update.change == nil {
		return pinned
	}
	defer update.change.close()
	if update.change.Action == ActionUpdate {
		pinned.skip.Available = update.check().Available
		pinned.skip.Reason.Cause += ", and " + pinned.skip.Available + " is available"
	}
	return pinned
}

// Unpin lets a plugin be updated again.
func (s *Service) Unpin(ctx context.Context, name string) error {
	p, err := s.store.UpdatePlugin(name, func(p *store.Plugin) error {
		p.Pinned = false
		p.PinnedRef = ""
		return nil
	})
	if err == nil {
		s.changed(ctx, change.LogOnly, activity.Event{Plugin: p.Name, Text: "unpinned"})
	}
	return err
}
