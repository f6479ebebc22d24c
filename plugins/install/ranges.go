package install

import (
	"context"
	"slices"

	"deps.dev/util/semver"

	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/words"
)

// A versionRange is what one plugin asks of a dependency's version, in npm's syntax.
type versionRange struct {
	by, text   string
	constraint *semver.Constraint
}

// ranges are all that are asked of one plugin.
type ranges []versionRange

func (rs ranges) accept(version string) bool {
	return !slices.ContainsFunc(rs, func(r versionRange) bool { return !r.constraint.Match(version) })
}

func (rs ranges) String() string {
	var asked []string
	for _, r := range rs {
		asked = append(asked, r.by+" needs "+r.text)
	}
	return words.List(asked, "and")
}

func parseRange(text string) (*semver.Constraint, error) { return semver.NPM.ParseConstraint(text) }

// rangesOn returns what the plugins ask of an entry, as they will be after the changes.
func (pl *planner) rangesOn(listing store.Listing, changes []*Change) ranges {
	var rs ranges
	add := func(by string, from store.Listing, contents *manifest.Plugin) {
		for _, d := range contents.Dependencies {
			if d.Version == "" || !dependsOn(d, from, listing) {
				continue
			}
			if constraint, err := parseRange(d.Version); err == nil {
				rs = append(rs, versionRange{by, d.Version, constraint})
			}
		}
	}
	replaced := map[string]bool{}
	for _, c := range changes {
		add(c.Name, c.listing, c.contents)
		if c.before != nil {
			replaced[c.before.Name] = true
		}
	}
	for _, p := range pl.dependants() {
		if !replaced[p.Name] {
			add(p.Name, p.Listing, pl.contents.Of(p))
		}
	}
	return rs
}

// dependsOn reports whether d, which a plugin listed at from declares, means the entry at listing.
func dependsOn(d manifest.Dependency, from, listing store.Listing) bool {
	market := marketOf(d, from)
	return d.Name == listing.Entry && (market == "" || market == listing.Marketplace)
}

// heldByRange is the step for a plugin whose newer version its dependants do not accept.
func heldByRange(p *store.Plugin, version string, rs ranges) step {
	return skipped(p.Name, SkipPinned, "held back from %s: %s", version, rs)
}

// withinRanges moves a place to the highest tagged release in range, if any range applies.
func (pl *planner) withinRanges(ctx context.Context, at offer.Place, rs ranges) (offer.Place, error) {
	if len(rs) == 0 {
		return at, nil
	}
	return pl.offers.Release(ctx, at, rs.accept)
}

// releaseOf is the version of c that a range is held against.
func releaseOf(c *offer.Candidate) string { return offer.ReleaseOf(c.Version(), c.Listing) }
