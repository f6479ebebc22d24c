package plugins

import (
	"context"
	"fmt"
	"slices"

	"github.com/plugrack/plugrack/plugins/internal/store"
)

// PlanUpdate refreshes the marketplaces of the named plugins, or of all, and
// compares each plugin's content with its source, side by side. What it finds
// also shows in later reports. An entry that moved to another repository is
// followed only when it is named.
func (m *Manager) PlanUpdate(ctx context.Context, names ...string) (*Plan, error) {
	records, err := m.installedAll(names)
	if err != nil {
		return nil, err
	}
	pl, err := m.refreshedPlanner(ctx, slices.DeleteFunc(slices.Clone(records), func(p *store.Plugin) bool { return p.Pinned }))
	if err != nil {
		return nil, err
	}
	steps := sideBySide(records, func(p *store.Plugin) step {
		if p.Pinned {
			return pinnedSkip(p)
		}
		return pl.update(ctx, p, len(names) > 0)
	})
	plan := newPlan()
	for i, s := range steps {
		if s.change != nil && plan.find(s.change.Name) != nil { // two were renamed alike
			s.change.candidate.close()
			pl.keepNames = true
			steps[i] = pl.update(ctx, records[i], len(names) > 0)
		}
		plan.add(steps[i])
	}
	pl.addDependencies(ctx, plan)
	if ctx.Err() == nil {
		if err := m.recordChecks(records, steps); err != nil {
			plan.Close()
			return nil, err
		}
	}
	return finish(ctx, plan)
}

func pinnedSkip(p *store.Plugin) step {
	return skipped(p.Name, SkipPinned, fmt.Sprintf("pinned at %s; plugrack unpin %s lets it move", revisionOf(p.Current), p.Name))
}

// An updatePlanner knows which marketplaces could not be refreshed.
type updatePlanner struct {
	*planner
	unreachable map[string]error
	keepNames   bool
}

func (m *Manager) refreshedPlanner(ctx context.Context, records []*store.Plugin) (updatePlanner, error) {
	state, err := m.store.Read()
	if err != nil {
		return updatePlanner{}, err
	}
	used := slices.DeleteFunc(state.Registered(), func(market *store.Marketplace) bool {
		return !slices.ContainsFunc(records, func(p *store.Plugin) bool { return p.Marketplace == market.Name })
	})
	reads, err := m.refresh(ctx, used)
	if err != nil {
		return updatePlanner{}, err
	}
	unreachable := map[string]error{}
	for _, read := range reads {
		unreachable[read.market.Name] = read.err
	}
	pl, err := m.planner()
	return updatePlanner{planner: pl, unreachable: unreachable}, err
}

func (pl updatePlanner) update(ctx context.Context, p *store.Plugin, followMove bool) step {
	at := placeOf(p, p.Current)
	at.commit = ""
	if p.Marketplace != "" {
		var stop *step
		if at, stop = pl.listedPlace(p); stop != nil {
			return *stop
		}
	}
	if moved(p, at.source) && !followMove {
		return failed(p.Name, fmt.Errorf("its source moved from %s to %s; to review that, update it alone: plugrack update %s",
			p.Current.Source.Repository(), at.source.Repository(), p.Name))
	}
	relabelled := at.name != p.Name || at.listing != p.Listing || at.source.Origin() != p.Origin
	if !relabelled {
		same, err := pl.unchanged(ctx, &at, p.Current)
		if err != nil {
			return failed(p.Name, fmt.Errorf("check for an update: %w", err))
		}
		if same {
			return skipped(p.Name, SkipCurrent, "up to date")
		}
	}
	c, err := pl.read(ctx, at, readOptions{have: &p.Current})
	if err != nil {
		return failed(p.Name, fmt.Errorf("check for an update: %w", err))
	}
	if c.digest == p.Current.Digest && !relabelled {
		c.close()
		return skipped(p.Name, SkipCurrent, "up to date")
	}
	return pl.move(p, c)
}

// listedPlace is where p's catalog puts it now, or else the step that says why it does not.
func (pl updatePlanner) listedPlace(p *store.Plugin) (place, *step) {
	stop := func(s step) (place, *step) { return place{}, &s }
	market := pl.state.Marketplaces[p.Marketplace]
	if market == nil {
		return stop(skipped(p.Name, SkipUnlisted, fmt.Sprintf("its marketplace %s was removed; add that again to get updates", p.Marketplace)))
	}
	if err := pl.unreachable[market.Name]; err != nil {
		return stop(failed(p.Name, fmt.Errorf("refresh %s: %w", market.Name, err)))
	}
	c := pl.catalog(market)
	if c.err != nil {
		return stop(failed(p.Name, c.err))
	}
	e := c.follow(p.Entry)
	if e == nil {
		return stop(skipped(p.Name, SkipUnlisted, fmt.Sprintf("no longer listed in %s; it stays installed, with no updates", market.Name)))
	}
	at, err := c.place(e, p.Catalog)
	if err != nil {
		return stop(failed(p.Name, err))
	}
	if at.unavailable != "" {
		return stop(skipped(p.Name, SkipUnlisted, fmt.Sprintf("%s no longer offers it (%s); it stays installed", market.Name, at.unavailable)))
	}
	// A rename leaves alone a name that the user chose, and one that is taken.
	if holder := pl.state.PluginLike(at.name); pl.keepNames || p.Name != usableName(p.Entry) || holder != nil && holder.Name != p.Name {
		at.name = p.Name
	}
	return at, nil
}

// unchanged tells, from the commit or its file list, that a git source still
// holds v. It settles at.commit. False means that the content must be read.
func (pl updatePlanner) unchanged(ctx context.Context, at *place, v store.Version) (same bool, err error) {
	if !at.source.Git() {
		return false, nil
	}
	if at.commit == "" {
		if at.commit, err = pl.git.Resolve(ctx, at.source.Source); err != nil {
			return false, err
		}
	}
	if at.commit == v.Commit {
		return store.EntryParts(at.entry) == store.EntryParts(v.Manifest), nil
	}
	digest, err := pl.digestAt(ctx, *at)
	return digest == v.Digest, err
}

func (m *Manager) recordChecks(records []*store.Plugin, steps []step) error {
	checks := map[string]store.Check{} // by the folder of the version that was checked
	for i, s := range steps {
		var check store.Check
		switch {
		case s.change != nil && s.change.To.Version == s.change.From.Version:
			check.Available = Revision{Commit: s.change.To.Commit, Digest: s.change.To.Digest}.String()
		case s.change != nil:
			check.Available = s.change.To.String()
		case s.skip.Kind == SkipFailed || s.skip.Kind == SkipUnlisted:
			check.Problem = s.skip.Reason
		}
		if check != records[i].Check {
			checks[records[i].Current.Folder] = check
		}
	}
	if len(checks) == 0 {
		return nil
	}
	return m.store.Update(func(state *store.State) error {
		for _, p := range state.Plugins {
			if check, ok := checks[p.Current.Folder]; ok {
				p.Check = check
			}
		}
		return nil
	})
}
