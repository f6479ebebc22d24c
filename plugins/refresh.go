package plugins

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// RefreshMarketplaces reads the named marketplaces again, or all that are
// enabled, side by side. One that fails keeps its snapshot, and is in both results.
func (m *Manager) RefreshMarketplaces(ctx context.Context, names ...string) ([]Marketplace, error) {
	state, err := m.store.Read()
	if err != nil {
		return nil, err
	}
	markets, err := findAll(state, names, enabledMarketplaces(state), findMarketplace)
	if err != nil {
		return nil, err
	}
	reads, err := m.refresh(ctx, markets)
	if err != nil {
		return nil, err
	}
	list := []Marketplace{}
	var failures []error
	for _, read := range reads {
		described := describeMarketplace(&read.market)
		described.Changed = read.snapshot != nil
		list = append(list, described)
		if read.err != nil {
			failures = append(failures, fmt.Errorf("refresh %s: %w", read.market.Name, read.err))
		}
	}
	return list, errors.Join(failures...)
}

func (m *Manager) refresh(ctx context.Context, markets []*store.Marketplace) ([]marketplaceRead, error) {
	if len(markets) == 0 {
		return nil, nil
	}
	reads := sideBySide(markets, func(market *store.Marketplace) marketplaceRead {
		started := time.Now()
		read := m.readMarketplace(ctx, *market, market.Commit)
		if ctx.Err() == nil {
			m.logRead(read, started)
		}
		return read
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err := m.store.Update(func(state *store.State) error {
		for i, read := range reads {
			// Another process may have removed or replaced it meanwhile.
			now := state.Marketplaces[read.market.Name]
			if now == nil || !now.Refreshed.Equal(markets[i].Refreshed) {
				continue
			}
			read.market.Disabled = now.Disabled
			*now = read.market
			if read.snapshot != nil {
				if err := m.store.PutSnapshot(now.Name, read.snapshot); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if slices.ContainsFunc(reads, func(read marketplaceRead) bool { return read.snapshot != nil }) {
		m.pruneCache()
	}
	return reads, err
}

func (m *Manager) logRead(read marketplaceRead, started time.Time) {
	event := activity.Event{Level: activity.OK, Plugin: read.market.Name, Took: time.Since(started)}
	switch {
	case read.err != nil:
		event.Level, event.Text = activity.Error, "refresh failed: "+read.err.Error()
	case read.snapshot == nil:
		event.Text = "nothing new"
	default:
		event.Text = count(read.market.Entries, "plugin") + " in the catalog"
	}
	m.board.Record(event)
}
