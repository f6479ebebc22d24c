package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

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
			for _, dependency := range change.Report.Dependencies {
				if asked[dependency.Name] || pl.state.Plugins[dependency.Name] != nil || plan.find(dependency.Name) != nil {
					continue
				}
				asked[dependency.Name] = true
				target := dependency.Name
				if market := cmp.Or(dependency.Marketplace, change.listing.Marketplace); market != "" {
					target += "@" + market
				}
				if _, err := findPlugin(pl.state, target); err != nil {
					needs = append(needs, need{change, target})
				}
			}
		}
		next = len(plan.Changes)
		steps := sideBySide(needs, func(n need) step {
			// A dependency is a marketplace's entry: a manifest may not point to any source it likes.
			if _, e, err := pl.findEntry(pl.state, n.target); e == nil {
				return failed(n.target, cmp.Or(err, errors.New("it is in no marketplace")))
			}
			return pl.installTarget(ctx, n.target, InstallOptions{})
		})
		for i, s := range steps {
			switch by := needs[i].by; {
			case s.change != nil:
				s.change.RequiredBy = by.Name
				plan.addUnique(s)
			case s.skip.Err != nil:
				by.Warnings = append(by.Warnings, fmt.Sprintf("it depends on %s, which is left out: %s", needs[i].target, s.skip.Reason))
			}
		}
	}
}

// dependants warns of the plugins that need one that was removed.
func (m *Manager) dependants(state *store.State, removed *store.Plugin) []Notice {
	var notices []Notice
	for _, p := range state.Installed() {
		if slices.ContainsFunc(m.contents(p).Dependencies, func(d manifest.Dependency) bool { return d.Name == removed.Name }) {
			notices = append(notices, Notice{Text: p.Name + " depends on " + removed.Name + ", and may not work without it", Warning: true})
		}
	}
	return notices
}
