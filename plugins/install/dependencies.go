package install

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// A need is a dependency that a plan has yet to meet.
type need struct {
	by      *Change
	target  string
	ranges  ranges
	planned *Change // the plan's change of it, whose version is out of range
}

// addDependencies offers what the plan's plugins need and the store lacks, or has out of range, level by level.
func (pl *planner) addDependencies(ctx context.Context, plan *Plan) {
	for pending := slices.Clone(plan.Changes); len(pending) > 0; {
		needs := pl.unmetNeeds(plan, pending)
		pending = nil
		for i, s := range parallel.Map(needs, func(n need) step { return pl.meet(ctx, n) }) {
			n := needs[i]
			if s.change == nil {
				if s.skip.Kind != SkipCurrent {
					n.by.warn("it depends on %s, which is left out: %s", n.target, s.skip.Reason)
				}
				continue
			}
			s.change.RequiredBy = n.by.Name
			plan.drop(n.planned, s.change.Name)
			plan.addUnique(s)
			if slices.Contains(plan.Changes, s.change) {
				pending = append(pending, s.change)
			}
		}
	}
}

// drop takes a plugin's earlier change, which may be nil, and its skip out of the plan.
func (p *Plan) drop(earlier *Change, name string) {
	if earlier != nil {
		earlier.close()
	}
	p.Changes = slices.DeleteFunc(p.Changes, func(c *Change) bool { return c == earlier })
	p.Skipped = slices.DeleteFunc(p.Skipped, func(s Skip) bool { return s.Name == name && s.Err == nil })
}

func marketOf(d manifest.Dependency, from store.Listing) string {
	return cmp.Or(d.Marketplace, from.Marketplace)
}

func (pl *planner) unmetNeeds(plan *Plan, changes []*Change) []need {
	var needs []need
	asked := map[string]bool{}
	for _, change := range changes {
		for _, d := range change.contents.Dependencies {
			if _, err := parseRange(d.Version); err != nil {
				change.warn("it depends on %s at %q, which is no version range; any version is taken", d.Name, d.Version)
			}
			if asked[d.Name] {
				continue
			}
			if n, unmet := pl.needFor(plan, change, d); unmet {
				asked[d.Name] = true
				needs = append(needs, n)
			}
		}
	}
	return needs
}

func (pl *planner) needFor(plan *Plan, by *Change, d manifest.Dependency) (_ need, unmet bool) {
	n := need{by: by, target: d.Name, planned: plan.find(d.Name)}
	listing := store.Listing{Marketplace: marketOf(d, by.listing), Entry: d.Name}
	if listing.Marketplace != "" {
		n.target += "@" + listing.Marketplace
	}
	n.ranges = pl.rangesOn(listing, plan.Changes)
	installed := pl.state.Plugins[d.Name]
	if installed == nil {
		installed, _ = pl.state.Plugin(n.target) // under another name, or nil
	}
	var version string
	var settled bool // by the user, or by an earlier range; this also ends a ring of dependencies
	switch {
	case n.planned != nil:
		version = offer.ReleaseOf(n.planned.version, n.planned.listing)
		settled = n.planned.nextSwitches().Pinned || n.planned.RequiredBy != "" || n.planned.listing.Marketplace == ""
	case installed != nil:
		version = offer.ReleaseOf(installed.Current, installed.Listing)
		settled = installed.Pinned || installed.Name != d.Name || installed.Marketplace == ""
	default:
		return n, true
	}
	if n.ranges.accept(version) {
		return n, false
	}
	if settled {
		by.warn("it depends on %s, which stays at %s though %s", d.Name, cmp.Or(version, "no stated version"), n.ranges)
	}
	return n, !settled
}

func (pl *planner) meet(ctx context.Context, n need) step {
	at, err := pl.offers.Locate(pl.state, offer.Target{Text: n.target})
	// A dependency is a marketplace's entry: a manifest may not point to any source it likes.
	if at.Listing.Marketplace == "" {
		return failed(n.target, cmp.Or(err, errors.New("it is in no marketplace")))
	}
	c, err := pl.readInRange(ctx, at, n.ranges)
	if err != nil {
		return failed(n.target, err)
	}
	return pl.installOrReplace(c, false)
}

// readInRange reads the highest tagged release in range or else, if that is in range, what the catalog offers.
func (pl *planner) readInRange(ctx context.Context, at offer.Place, rs ranges) (*offer.Candidate, error) {
	at, err := pl.withinRanges(ctx, at, rs)
	if err != nil {
		return nil, err
	}
	c, err := pl.offers.Read(ctx, at, offer.ReadOptions{Have: at.InstalledIn(pl.state)})
	if err != nil || c.Contents.Refusal != "" || rs.accept(releaseOf(c)) {
		return c, err
	}
	c.Close()
	return nil, fault.Unknown.Errorf("%s, but its catalog offers %s, and no tag %s--vX.Y.Z is in range",
		rs, cmp.Or(releaseOf(c), "no stated version"), at.Listing.Entry)
}

// findDependants returns the installed plugins that depend on any other.
func (pl *planner) findDependants() []*store.Plugin {
	return slices.DeleteFunc(pl.state.Installed(), func(p *store.Plugin) bool { return len(pl.contents.Of(p).Dependencies) == 0 })
}

// dependants warns of the plugins that need one that was removed.
func (s *Service) dependants(state *store.State, removed *store.Plugin) []fault.Notice {
	var notices []fault.Notice
	for _, p := range state.Installed() {
		if slices.ContainsFunc(s.contents.Of(p).Dependencies, func(d manifest.Dependency) bool { return d.Name == removed.Name }) {
			notices = append(notices, fault.Notice{Text: p.Name + " depends on " + removed.Name + ", and may not work without it", Warning: true})
		}
	}
	return notices
}
