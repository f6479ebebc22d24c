package catalog

import (
	"context"
	"errors"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/source"
)

// ReadAt reads a marketplace as it was at commit or, if that is empty or gone, as it is now.
// Either way it follows the ref of its source from then on. It stores nothing.
func (s *Service) ReadAt(ctx context.Context, from source.Source, commit string, o Options) Reading {
	market, err := newMarketplace(from, o)
	if err != nil {
		return Reading{market: market, Err: err}
	}
	if commit == "" {
		return s.read(ctx, market, "")
	}
	then := market
	then.Source.Ref = commit
	r := s.read(ctx, then, "")
	if errors.Is(r.Err, fetch.ErrNoRef) {
		return s.read(ctx, market, "")
	}
	r.market.Source.Ref = from.Ref
	return r
}

// Catalog returns the entries that were read.
func (r Reading) Catalog() offer.Catalog {
	return offer.Catalog{Market: &r.market, Snapshot: r.snapshot, Err: r.Err}
}
