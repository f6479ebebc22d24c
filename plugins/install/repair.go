package install

import (
	"context"

	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// PlanRepair plans to put a plugin's published files back. It needs no consent:
// the digest shows them to be what was accepted before.
func (s *Service) PlanRepair(ctx context.Context, name string) (*Plan, error) {
	pl, p, err := s.plannerFor(name)
	if err != nil {
		return nil, err
	}
	change, err := pl.repair(ctx, p)
	if err != nil {
		return nil, err
	}
	return pl.finishOne(ctx, step{change: change})
}

func (pl *planner) repair(ctx context.Context, p *store.Plugin) (*Change, error) {
	c, err := pl.offers.ReadExactly(ctx, offer.PlaceOf(p), p.Current.Digest, p.PinnedRef)
	if err != nil {
		return nil, err
	}
	change := pl.change(p, c)
	change.Action = ActionUpdate
	change.version.Folder = ""
	pl.noteEdits(change)
	return change, nil
}

// keepOrRepair starts a change that leaves p at its version, with its files as published.
func (pl *planner) keepOrRepair(ctx context.Context, p *store.Plugin) (*Change, error) {
	if edits, err := pl.store.Edits(p.Current); err != nil || len(edits.Changed) > 0 {
		return pl.repair(ctx, p)
	}
	return pl.keepFiles(p), nil
}
