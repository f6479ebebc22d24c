package catalog

import (
	"context"
	"errors"
	"fmt"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Refresh reads the named marketplaces again, or all that are enabled, side by side.
// One that fails keeps its snapshot, and is in both results.
func (s *Service) Refresh(ctx context.Context, names ...string) ([]Marketplace, error) {
	readings, err := s.Reread(ctx, names...)
	if err != nil {
		return nil, err
	}
	list := []Marketplace{}
	var failures []error
	for _, read := range readings {
		described := read.Marketplace()
		described.Changed = read.snapshot != nil
		list = append(list, described)
		if read.Err != nil {
			failures = append(failures, fmt.Errorf("refresh %s: %w", read.market.Name, read.Err))
		}
	}
	return list, errors.Join(failures...)
}

// Reread is Refresh for a caller that needs each marketplace's own error.
func (s *Service) Reread(ctx context.Context, names ...string) ([]Reading, error) {
	state, err := s.store.Read()
	if err != nil {
		return nil, err
	}
	markets, err := state.MarketplacesNamed(names...)
	if err != nil || len(markets) == 0 {
		return nil, err
	}
	readings := parallel.Map(markets, func(market *store.Marketplace) Reading { return s.read(ctx, *market, market.Commit) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err = s.store.Update(func(state *store.State) error {
		for i, read := range readings {
			if err := read.replace(state, markets[i]); err != nil {
				return err
			}
		}
		return nil
	})
	effect := change.LogOnly
	var events []activity.Event
	for _, read := range readings {
		events = append(events, read.event())
		if read.snapshot != nil {
			effect = change.Prune
		}
	}
	s.changed(ctx, effect, events...)
	return readings, err
}

// replace puts r in the place of before, unless another process has removed or replaced that meanwhile.
func (r Reading) replace(state *store.State, before *store.Marketplace) error {
	now := state.Marketplaces[r.market.Name]
	if now == nil || !now.Refreshed.Equal(before.Refreshed) {
		return nil
	}
	r.market.Disabled = now.Disabled
	*now = r.market
	if r.snapshot == nil {
		return nil
	}
	return r.store.PutSnapshot(now.Name, r.snapshot)
}
