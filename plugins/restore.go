package plugins

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/store"
)

// Lock returns the lockfile of what is installed.
func (m *Manager) Lock() ([]byte, error) {
	state, err := m.store.Read()
	if err != nil {
		return nil, err
	}
	return state.Lockfile()
}

// PlanRestore plans to install exactly what a lockfile says, checked against
// its digests and fetched side by side. Errors call the file name. Nothing that
// the file does not mention is touched.
func (m *Manager) PlanRestore(ctx context.Context, name string, r io.Reader) (*Plan, error) {
	lock, err := store.ReadLockfile(name, r)
	if err != nil {
		return nil, err
	}
	pl, err := m.planner()
	if err != nil {
		return nil, err
	}
	plan := newPlan()
	reads := make(chan []marketplaceRead)
	go func() { reads <- pl.restoreMarketplaces(ctx, lock.Marketplaces) }()
	for _, s := range sideBySide(lock.Plugins, func(locked store.LockedPlugin) step { return pl.restore(ctx, locked) }) {
		plan.addUnique(s)
	}
	for _, read := range <-reads {
		if read.err != nil {
			plan.add(failed("marketplace "+read.market.Name, read.err))
			continue
		}
		plan.marketplaces = append(plan.marketplaces, read)
		plan.Marketplaces = append(plan.Marketplaces, describeMarketplace(&read.market))
	}
	return finish(ctx, plan)
}

// restoreMarketplaces reads those that are not here as the lockfile has them.
func (pl *planner) restoreMarketplaces(ctx context.Context, all []store.LockedMarketplace) []marketplaceRead {
	wanted := slices.DeleteFunc(slices.Clone(all), func(locked store.LockedMarketplace) bool {
		here := pl.state.Marketplaces[locked.Name]
		return here != nil && (locked.Source.Local != "" || reflect.DeepEqual(here.Locked(), locked))
	})
	return sideBySide(wanted, func(locked store.LockedMarketplace) marketplaceRead {
		market, err := newMarketplace(ExampleSource, MarketplaceOptions{Name: locked.Name, Sparse: locked.Sparse, Catalog: locked.Catalog})
		if market.Disabled = locked.Disabled; err == nil {
			market.Source, err = unlockSource(locked.Source)
		}
		if err == nil {
			err = nameIsFree(pl.state, market)
		}
		if err != nil {
			return marketplaceRead{market: market, err: err}
		}
		return pl.readMarketplace(ctx, market, "")
	})
}

func (pl *planner) restore(ctx context.Context, locked store.LockedPlugin) step {
	if err := manifest.ValidName(locked.Name); err != nil {
		return failed(locked.Name, err)
	}
	p := pl.state.Plugins[locked.Name]
	source, err := unlockSource(locked.Source)
	samePlace := p != nil && (locked.Source.Local != "" && p.Current.Source.Local() || err == nil && p.Origin == source.Origin())
	var change *Change
	switch {
	case samePlace && p.Current.Digest == locked.Digest:
		if reflect.DeepEqual(p.Switches, locked.Switches) && p.Listing == locked.Listing {
			return skipped(p.Name, SkipCurrent, "already as locked")
		}
		change = pl.keepFiles(p)
		change.listing = locked.Listing
	case err != nil:
		return failed(locked.Name, err)
	case p != nil && !samePlace:
		return failed(p.Name, nameTaken(p))
	default:
		at := place{source: source, commit: locked.Commit, name: locked.Name, listing: locked.Listing, entry: locked.Manifest}
		c, err := pl.readExactly(ctx, at, locked.Digest, locked.PinnedRef)
		if err != nil {
			return failed(locked.Name, err)
		}
		change = pl.change(p, c)
	}
	change.switches = func(s *store.Switches) { *s = locked.Switches }
	change.Report.Enabled, change.Report.Pinned = !locked.Disabled, locked.Pinned
	if len(locked.DirectServers) > 0 {
		change.Warnings = append(change.Warnings, "agents reach these servers without plugrack's approval: "+someOf(locked.DirectServers))
	}
	return step{change: change}
}

// readExactly reads a version that is known by its digest. If it was pinned at
// a ref, that leads to the commit on a server that serves none by hash.
func (m *Manager) readExactly(ctx context.Context, at place, digest, pinnedRef string) (*candidate, error) {
	if at.source.Git() && !plumbing.IsHash(at.commit) {
		return nil, fmt.Errorf("its commit %q is no full hash; make the lockfile again", at.commit)
	}
	tracked := at.source.Ref
	if pinnedRef != "" {
		at.source.Ref = pinnedRef
	}
	c, err := m.read(ctx, at, readOptions{})
	if err != nil {
		return nil, err
	}
	c.source.Ref = tracked
	switch {
	case c.contents.Refusal != "":
		err = errors.New("cannot be installed: " + c.contents.Refusal)
	case c.digest != digest:
		err = fmt.Errorf("%s no longer gives the recorded digest %s, but %s; install it afresh to review what it holds now", c.source, digest, c.digest)
	default:
		return c, nil
	}
	c.close()
	return nil, err
}

// unlockSource checks a lockfile's source as it would a catalog's.
func unlockSource(locked store.LockedSource) (source store.Source, err error) {
	switch {
	case locked.Local != "":
		return source, fmt.Errorf("it came from a local folder, %q, which a lockfile cannot bring; copy that here and install from it", locked.Local)
	case locked.Kind == store.KindExample:
		source.Kind = locked.Kind
	case locked.Kind == store.KindOpenAI:
		source = store.Source{Kind: locked.Kind, Source: fetch.Source{URL: locked.URL}}
	case locked.Kind != "":
		return source, fmt.Errorf("its source is of the unknown kind %q; upgrade plugrack", locked.Kind)
	default:
		if source, err = parseRemote(locked.URL); err != nil {
			return source, err
		}
		source.Ref = ""
	}
	return refine(source, locked.Ref, locked.Path)
}
