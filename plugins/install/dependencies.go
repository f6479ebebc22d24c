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

// addDependencies offers what the plan's plugins need and the store lacks, level by level.
func (pl *planner) addDependencies(ctx context.Context, plan *Plan) {
	type need struct {
		by     *Change
		target string
	}
	asked := map[string]bool{}
	for next := 0; next < len(plan.Changes); {
		var needs []need
		for _, change := range plan.Changes[next:] {
			for _, dependency := range change.contents.Dependencies {
				if asked[dependency.Name] || pl.state.Plugins[dependency.Name] != nil || plan.find(dependency.Name) != nil {
					continue
				}
				asked[dependency.Name] = true
				target := dependency.Name
				if market := cmp.Or(dependency.Marketplace, change.listing.Marketplace); market != "" {
					target += "@" + market
				}
				if _, err := pl.state.Plugin(target); err != nil {
					needs = append(needs, need{change, target})
				}
			}
		}
		next = len(plan.Changes)
		steps := parallel.Map(needs, func(n need) step {
			// A dependency is a marketplace's entry: a manifest may not point to any source it likes.
			if at, err := pl.offers.Locate(pl.state, offer.Target{Text: n.target}); at.Listing.Marketplace == "" {
				return failed(n.target, cmp.Or(err, errors.New("it is in no marketplace")))
			}
			return pl.installTarget(ctx, n.target, Options{})
		})
		for i, s := range steps {
			switch by := needs[i].by; {
			case s.change != nil:
				s.change.RequiredBy = by.Name
				plan.addUnique(s)
			case s.skip.Err != nil:
				by.warn("it depends on %s, which is left out: %s", needs[i].target, s.skip.Reason)
			}
		}
	}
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
