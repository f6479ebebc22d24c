package install

import (
	"context"

	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// PlanShare plans to give a project one of the user's own plugins as they have it: that version, with its
// pin and its choice of skills and servers. Its other switches depend on the machine, and stay the user's.
func (s *Service) PlanShare(ctx context.Context, name string) (*Plan, error) {
	pl, err := s.planner()
	if err != nil {
		return nil, err
	}
	own, err := pl.state.User().Plugin(name)
	if err != nil {
		return nil, err
	}
	plan := pl.newPlan()
	plan.add(pl.share(ctx, own))
	pl.addDependencies(ctx, plan)
	return pl.finish(ctx, plan)
}

func (pl *planner) share(ctx context.Context, own *store.Plugin) step {
	if holder := pl.state.PluginLike(own.Name); holder != nil {
		return failed(own.Name, nameTaken(holder, own.Listing))
	}
	change, err := pl.sameFiles(ctx, own)
	if err != nil {
		return failed(own.Name, err)
	}
	shared := store.Switches{Pinned: own.Pinned, PinnedRef: own.PinnedRef, OffSkills: own.OffSkills, OffServers: own.OffServers}
	return asLocked(change, store.LockedPlugin{Listing: own.Listing, Source: store.LockedSource{Ref: own.Current.Source.Ref}, Switches: shared}, nil)
}

// sameFiles plans to install the version that own has. A local folder is read as it is now, since teammates get that.
func (pl *planner) sameFiles(ctx context.Context, own *store.Plugin) (*Change, error) {
	at := offer.PlaceOf(own)
	if !at.Source.Local() {
		return pl.changeTo(ctx, nil, at, store.LockedPlugin{Name: own.Name, Digest: own.Current.Digest, Switches: own.Switches})
	}
	c, err := pl.offers.Read(ctx, at, offer.ReadOptions{})
	if err != nil {
		return nil, err
	}
	moved := pl.move(nil, c)
	return moved.change, moved.skip.Err
}
