package catalog

import (
	"context"
	"errors"
	"time"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/words"
)

// A Reading is a marketplace as it was just read from its source, and not yet stored.
type Reading struct {
	Err error

	store    *store.Store
	market   store.Marketplace
	snapshot *store.Snapshot // nil if nothing is new, or on error
	took     time.Duration
}

// Marketplace describes what was read.
func (r Reading) Marketplace() Marketplace { return describe(&r.market) }

// read stops early if the source is still at knownCommit.
func (s *Service) read(ctx context.Context, market store.Marketplace, knownCommit string) Reading {
	started := time.Now()
	r := Reading{store: s.store, market: market}
	r.snapshot, r.Err = s.takeSnapshot(ctx, &r.market, knownCommit)
	r.took = time.Since(started)
	if r.Err != nil {
		r.market = market
	} else {
		r.market.Refreshed = time.Now().UTC()
	}
	r.market.Error = fault.Of(r.Err).Cause
	r.market.NeedsAuth = errors.Is(r.Err, fetch.ErrAuth)
	return r
}

func (r Reading) event() activity.Event {
	event := activity.Event{Level: activity.OK, Plugin: r.market.Name, Took: r.took}
	switch {
	case r.Err != nil:
		event.Level = activity.Error
		event.Text = "refresh failed: " + fault.Explain(r.Err)
	case r.snapshot == nil:
		event.Text = "nothing new"
	default:
		event.Text = words.Count(r.market.Entries, "plugin") + " in the catalog"
	}
	return event
}
