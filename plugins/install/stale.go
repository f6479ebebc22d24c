package install

import (
	"context"
	"errors"
	"slices"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/internal/offer"
)

// installSteps plans each target. Where a catalog leads to a commit that is gone,
// as after a force-push, it refreshes that marketplace and plans again.
func (s *Service) installSteps(ctx context.Context, targets []string, o Options) (*planner, []step, error) {
	pl, steps, err := s.planTargets(ctx, targets, o)
	if err != nil {
		return nil, nil, err
	}
	stale := pl.staleMarketplaces(targets, steps, o)
	if len(stale) == 0 {
		return pl, steps, nil
	}
	// If the refresh fails too, the steps' own errors stand.
	refreshed, _ := s.catalog.Refresh(ctx, stale...)
	if !slices.ContainsFunc(refreshed, func(m catalog.Marketplace) bool { return m.Changed }) {
		return pl, steps, nil
	}
	for _, planned := range steps {
		if planned.change != nil {
			planned.change.close()
		}
	}
	return s.planTargets(ctx, targets, o)
}

func (s *Service) planTargets(ctx context.Context, targets []string, o Options) (*planner, []step, error) {
	pl, err := s.planner()
	if err != nil {
		return nil, nil, err
	}
	return pl, planAll(ctx, pl, targets, func(target string) step { return pl.installTarget(ctx, target, o) }), nil
}

func (pl *planner) staleMarketplaces(targets []string, steps []step, o Options) (names []string) {
	for i, planned := range steps {
		// A ref that the user gave is not the catalog's fault.
		if o.Ref != "" || !errors.Is(planned.skip.Err, fetch.ErrNoRef) {
			continue
		}
		at, _ := pl.offers.Locate(pl.state, offer.Target{Text: targets[i], Catalog: o.Catalog})
		if name := at.Listing.Marketplace; name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
