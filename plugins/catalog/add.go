package catalog

import (
	"cmp"
	"context"
	"slices"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Options say how to read a marketplace. All are optional.
type Options struct {
	Ref     string
	Sparse  []string // folders to limit the snapshot to; their files are fetched now
	Name    string   // in place of the catalog's
	Catalog string   // "codex", "claude" or "copilot", to read that one alone
}

// Add registers a source and snapshots it. Adding the same repository
// under the same name again replaces its options. On error nothing changes.
func (s *Service) Add(ctx context.Context, text string, o Options) (Marketplace, error) {
	from, err := source.Parse(source.Typed{Text: text, Ref: o.Ref, Marketplace: true})
	if err != nil {
		return Marketplace{}, err
	}
	market, err := newMarketplace(from, o)
	if err != nil {
		return Marketplace{}, err
	}
	read := s.read(ctx, market, "")
	err = read.Err
	if err == nil {
		err = s.store.Update(read.Register)
	}
	if err != nil {
		s.changed(ctx, change.Prune) // of what was fetched in vain
		return Marketplace{}, err
	}
	s.changed(ctx, change.Prune, read.event())
	return read.Marketplace(), nil
}

// ReadLocked reads those of a lockfile's marketplaces that state does not have as it says. It stores nothing.
func (s *Service) ReadLocked(ctx context.Context, state *store.State, all []store.LockedMarketplace) []Reading {
	wanted := slices.DeleteFunc(slices.Clone(all), func(locked store.LockedMarketplace) bool {
		here := state.Marketplaces[locked.Name]
		return here != nil && (locked.Source.Local != "" || locked.Matches(here))
	})
	return parallel.Map(wanted, func(locked store.LockedMarketplace) Reading {
		from, sourceErr := locked.Source.Admit()
		market, err := newMarketplace(from, Options{Name: locked.Name, Sparse: locked.Sparse, Catalog: locked.Catalog})
		taken := fault.With(nameIsFree(state, market), fault.RemoveAndRestore.Of())
		if err := cmp.Or(sourceErr, err, taken); err != nil {
			return Reading{market: market, Err: err}
		}
		market.Disabled = locked.Disabled
		return s.read(ctx, market, "")
	})
}

// newMarketplace checks the options. Their Ref must be in from already.
func newMarketplace(from source.Source, o Options) (store.Marketplace, error) {
	market := store.Marketplace{Name: o.Name, Catalog: o.Catalog, Source: from}
	if o.Name != "" {
		if err := manifest.ValidName(o.Name); err != nil {
			return market, err
		}
	}
	for _, sparse := range o.Sparse {
		clean, err := source.CleanPath(sparse)
		if err != nil {
			return market, err
		}
		market.Sparse = append(market.Sparse, clean)
	}
	slices.Sort(market.Sparse)
	market.Sparse = slices.Compact(market.Sparse)
	return market, offer.CheckCatalogKind(o.Catalog)
}

// Register adds the marketplace to a state that is being updated.
func (r Reading) Register(state *store.State) error {
	if err := nameIsFree(state, r.market); err != nil {
		return fault.With(err, fault.RenameMarketplace.Of())
	}
	state.Marketplaces[r.market.Name] = &r.market
	return r.store.PutSnapshot(r.market.Name, r.snapshot)
}

func nameIsFree(state *store.State, market store.Marketplace) error {
	other := state.MarketplaceLike(market.Name)
	if other != nil && (other.Name != market.Name || other.Source.Origin() != market.Source.Origin()) {
		return fault.NameTaken.Errorf("the marketplace %q from %s is already added", other.Name, other.Source)
	}
	return nil
}
