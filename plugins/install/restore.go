package install

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/words"
)

// PlanRestore plans to install exactly what a lockfile says, checked against
// its digests and fetched side by side. name labels the file in errors.
// Nothing that the file does not mention is touched.
func (s *Service) PlanRestore(ctx context.Context, name string, r io.Reader) (*Plan, error) {
	lock, err := store.ReadLockfile(name, r)
	if err != nil {
		return nil, err
	}
	pl, err := s.planner()
	if err != nil {
		return nil, err
	}
	plan := pl.newPlan()
	readings := make(chan []catalog.Reading)
	go func() { readings <- s.catalog.ReadLocked(ctx, pl.state, lock.Marketplaces) }()
	plan.add(planAll(ctx, pl, lock.Plugins, func(locked store.LockedPlugin) step { return pl.restore(ctx, locked) })...)
	for _, reading := range <-readings {
		if reading.Err != nil {
			plan.add(failed("marketplace "+reading.Marketplace().Name, reading.Err))
			continue
		}
		plan.readings = append(plan.readings, reading)
		plan.Marketplaces = append(plan.Marketplaces, reading.Marketplace())
	}
	return pl.finish(ctx, plan)
}

func (pl *planner) restore(ctx context.Context, locked store.LockedPlugin) step {
	if err := checkLocked(&locked); err != nil {
		return failed(locked.Name, err)
	}
	change, err := pl.restoreFiles(ctx, locked)
	if err != nil {
		return failed(locked.Name, err)
	}
	change.rules = locked.Rules
	if change.before != nil {
		change.rules, err = pl.policy.Lacking(pl.state, change.before, locked.Rules)
		if err != nil {
			change.close()
			return failed(locked.Name, err)
		}
	}
	return asLocked(change, locked, ruleDifferences(Added, locked.Name, change.rules))
}

// checkLocked refuses what no plugrack would have written, and spells the agents' names alike.
func checkLocked(locked *store.LockedPlugin) error {
	errs := []error{manifest.ValidName(locked.Name), offer.CheckCatalogKind(locked.Catalog), policy.CheckRestrictions(locked.Rules)}
	for i, text := range locked.Agents {
		name, err := agent.Parse(text)
		locked.Agents[i] = string(name)
		errs = append(errs, err)
	}
	return cmp.Or(errs...)
}

// asLocked gives a change the locked settings, or drops it if the plugin has those already and no rule differs.
func asLocked(change *Change, locked store.LockedPlugin, rules []Difference) step {
	var switches store.Switches
	if p := change.before; p != nil {
		if change.candidate == nil && len(rules) == 0 &&
			p.SwitchedLike(locked.Switches) && p.Listing == locked.Listing && p.Current.Source.Ref == locked.Source.Ref {
			return skipped(p.Name, SkipCurrent, "already as locked")
		}
		switches = p.Switches
	}
	change.Differences = slices.Concat(switchDifferences(switches, locked.Switches), rules, change.Differences)
	change.listing = locked.Listing
	change.version.Source.Ref = locked.Source.Ref
	change.switches = func(s *store.Switches) { *s = locked.Switches }
	if len(locked.DirectServers) > 0 {
		change.warn("agents reach these servers without plugrack's approval: %s", words.Some(locked.DirectServers))
	}
	return step{change: change}
}

// restoreFiles plans the change that gives a plugin the locked bytes.
func (pl *planner) restoreFiles(ctx context.Context, locked store.LockedPlugin) (*Change, error) {
	p := pl.state.PluginLike(locked.Name)
	from, err := locked.Source.Admit()
	at := offer.Place{Source: from, Commit: locked.Commit, Name: locked.Name, Listing: locked.Listing, Entry: locked.Manifest}
	if p != nil && locked.Source.Local != "" && p.Current.Source.Local() {
		at.Source = p.Current.Source // the folder may have any path here
	}
	same := p != nil && at.Succeeds(p)
	switch {
	case same && p.Origin == at.Source.Origin() && p.Current.Digest == locked.Digest:
		return pl.keepOrRepair(ctx, p)
	case err != nil:
		return nil, err
	case p != nil && !same:
		return nil, fault.NameTaken.Errorf("its name is taken by %s from %s", p.Name, p.Current.Source).With(fault.RemoveAndRestore)
	}
	return pl.changeTo(ctx, p, at, locked)
}

// changeTo plans going from p, which may be nil, to a locked version. It uses no network if some set has that very one.
func (pl *planner) changeTo(ctx context.Context, p *store.Plugin, at offer.Place, locked store.LockedPlugin) (*Change, error) {
	// By its digest alone, a lockfile could put any stored files under an origin whose secrets it wants.
	stored, release := pl.store.Reuse(pl.stored(), locked.Name, locked.Digest, func(v store.Version) bool {
		return v.Source.Git() && v.Source.Origin() == at.Source.Origin() && v.Commit == at.Commit &&
			store.EntryParts(v.Manifest) == store.EntryParts(at.Entry)
	})
	if release != nil {
		defer release()
		if c, err := pl.offers.ReadStored(at, stored); err == nil {
			return pl.change(p, c), nil
		}
	}
	c, err := pl.offers.ReadExactly(ctx, at, locked.Digest, locked.PinnedRef)
	if err != nil {
		return nil, err
	}
	return pl.change(p, c), nil
}
