package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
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
	plan.add(planEach(ctx, m, lock.Plugins, func(locked store.LockedPlugin) step { return pl.restore(ctx, locked) })...)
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
		return here != nil && (locked.Source.Local != "" || locked.Matches(here))
	})
	return sideBySide(wanted, func(locked store.LockedMarketplace) marketplaceRead {
		source, sourceErr := unlockSource(locked.Source)
		market, err := newMarketplace(source, MarketplaceOptions{Name: locked.Name, Sparse: locked.Sparse, Catalog: locked.Catalog})
		if err = cmp.Or(sourceErr, err, nameIsFree(pl.state, market, 0, "remove that, and restore again")); err != nil {
			return marketplaceRead{market: market, err: err}
		}
		market.Disabled = locked.Disabled
		return pl.readMarketplace(ctx, market, "")
	})
}

func (pl *planner) restore(ctx context.Context, locked store.LockedPlugin) step {
	errs := []error{manifest.ValidName(locked.Name), checkCatalogKind(locked.Catalog)}
	for i, text := range locked.Agents {
		name, err := agent.Parse(text)
		locked.Agents[i], errs = string(name), append(errs, err)
	}
	if err := cmp.Or(errs...); err != nil {
		return failed(locked.Name, err)
	}
	change, err := pl.restoreFiles(ctx, locked)
	if err != nil {
		return failed(locked.Name, err)
	}
	if p := change.before; change.candidate == nil &&
		p.SwitchedLike(locked.Switches) && p.Listing == locked.Listing && p.Current.Source.Ref == locked.Source.Ref {
		return skipped(p.Name, SkipCurrent, "already as locked")
	}
	change.listing, change.version.Source.Ref = locked.Listing, locked.Source.Ref
	change.switches = func(s *store.Switches) { *s = locked.Switches }
	change.Report.Enabled, change.Report.Pinned = !locked.Disabled, locked.Pinned
	if len(locked.DirectServers) > 0 {
		change.Warnings = append(change.Warnings, "agents reach these servers without plugrack's approval: "+someOf(locked.DirectServers))
	}
	return step{change: change}
}

// restoreFiles plans the change that gives a plugin the locked bytes.
func (pl *planner) restoreFiles(ctx context.Context, locked store.LockedPlugin) (*Change, error) {
	p := pl.state.PluginLike(locked.Name)
	source, err := unlockSource(locked.Source)
	at := place{source: source, commit: locked.Commit, name: locked.Name, listing: locked.Listing, entry: locked.Manifest}
	if p != nil && locked.Source.Local != "" && p.Current.Source.Local() {
		at.source = p.Current.Source // the folder may have any path here
	}
	same := p != nil && at.succeeds(p)
	switch {
	case same && p.Origin == at.source.Origin() && p.Current.Digest == locked.Digest:
		if edits, err := pl.store.Edits(p.Current); err != nil || len(edits.Changed) > 0 {
			return pl.repair(ctx, p)
		}
		return pl.keepFiles(p), nil
	case err != nil:
		return nil, err
	case p != nil && !same:
		return nil, fmt.Errorf("its name is taken by %s from %s; remove that, and restore again", p.Name, p.Current.Source)
	}
	c, err := pl.readExactly(ctx, at, locked.Digest, locked.PinnedRef)
	if err != nil {
		return nil, err
	}
	return pl.change(p, c), nil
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
