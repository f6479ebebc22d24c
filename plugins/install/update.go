package install

import (
	"context"
	"fmt"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/report"
)

// An updatePlanner knows which marketplaces could not be refreshed.
type updatePlanner struct {
	*planner
	unreachable map[string]error
	// named is set if the user named the plugins, and so may be shown a move to another repository, or a version that was rolled back from.
	named bool
	// keepNames has a plugin keep its name though its entry was renamed.
	keepNames bool
}

// plan compares each plugin's content with its source, side by side. It also returns each one's step.
func (pl updatePlanner) plan(ctx context.Context, records []*store.Plugin) (*Plan, []step) {
	steps := planAll(ctx, pl.planner, records, func(p *store.Plugin) step {
		if p.Pinned {
			return pl.checkPinned(ctx, p)
		}
		return pl.update(ctx, p)
	})
	plan := pl.newPlan()
	for i, s := range steps {
		if s.change != nil && plan.find(s.change.Name) != nil { // two were renamed alike
			s.change.close()
			pl.keepNames = true
			steps[i] = pl.update(ctx, records[i])
		}
		plan.add(steps[i])
	}
	pl.addDependencies(ctx, plan)
	return plan, steps
}

func (pl updatePlanner) update(ctx context.Context, p *store.Plugin) step {
	at, stop := pl.placeNow(p)
	if stop != nil {
		return *stop
	}
	if p.MovesTo(at.Source) && !pl.named {
		err := fault.Changed.Errorf("its source moved from %s to %s", p.Current.Source.Repository(), at.Source.Repository())
		return failed(p.Name, err.With(fault.Update, p.Name))
	}
	asked := pl.rangesOn(p.Listing, nil)
	at, err := pl.withinRanges(ctx, at, asked)
	if err != nil {
		return failed(p.Name, fmt.Errorf("check for an update: %w", err))
	}
	relabelled := at.Name != p.Name || at.Listing != p.Listing || at.Source.Origin() != p.Origin
	if !relabelled {
		same, err := pl.offers.Unchanged(ctx, &at, p.Current)
		if err != nil {
			return failed(p.Name, fmt.Errorf("check for an update: %w", err))
		}
		if same {
			return skipped(p.Name, SkipCurrent, "up to date")
		}
	}
	c, err := pl.offers.Read(ctx, at, offer.ReadOptions{Have: &p.Current})
	if err != nil {
		return failed(p.Name, fmt.Errorf("check for an update: %w", err))
	}
	if c.Digest == p.Current.Digest && !relabelled {
		c.Close()
		return skipped(p.Name, SkipCurrent, "up to date")
	}
	if p.RolledBackFrom != "" && c.Digest == p.RolledBackFrom && !pl.named {
		c.Close()
		return skipped(p.Name, SkipRolledBack, "you rolled back from %s, which is still the newest", report.RevisionOf(c.Version())).with(fault.Update.Of(p.Name))
	}
	if version := releaseOf(c); c.Contents.Refusal == "" && !asked.accept(version) {
		c.Close()
		return heldByRange(p, version, asked)
	}
	return pl.move(p, c)
}

// placeNow is where p's newest version is, or else the step that says why there is none.
func (pl updatePlanner) placeNow(p *store.Plugin) (offer.Place, *step) {
	if p.Marketplace == "" {
		at := offer.PlaceOf(p)
		at.Commit = ""
		return at, nil
	}
	stop := func(s step) (offer.Place, *step) { return offer.Place{}, &s }
	if err := pl.unreachable[p.Marketplace]; err != nil {
		return stop(failed(p.Name, fmt.Errorf("refresh %s: %w", p.Marketplace, err)))
	}
	market := pl.state.Marketplaces[p.Marketplace]
	if market == nil {
		return stop(skipped(p.Name, SkipUnlisted, "its marketplace %s was removed; add that again to get updates", p.Marketplace))
	}
	c := pl.offers.Catalog(market)
	if c.Err != nil {
		return stop(failed(p.Name, c.Err))
	}
	e := c.Follow(p.Entry)
	if e == nil {
		return stop(skipped(p.Name, SkipUnlisted, "no longer listed in %s; it stays installed, with no updates", market.Name))
	}
	at, err := c.Place(e, p.Catalog)
	if err != nil {
		return stop(failed(p.Name, err))
	}
	if at.Unavailable != "" {
		return stop(skipped(p.Name, SkipUnlisted, "%s no longer offers it (%s); it stays installed", market.Name, at.Unavailable))
	}
	// A rename leaves alone a name that the user chose, and one that is taken.
	holder := pl.state.PluginLike(at.Name)
	if pl.keepNames || p.Name != offer.UsableName(p.Entry) || holder != nil && holder.Name != p.Name {
		at.Name = p.Name
	}
	return at.WithSkills(p.Current.Source.Skills), nil
}
