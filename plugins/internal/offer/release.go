package offer

import (
	"context"
	"strings"

	"deps.dev/util/semver"

	"github.com/plugrack/plugrack/plugins/internal/store"
)

// releasePrefix starts the tags of an entry's releases, as Claude Code names them: NAME--v1.2.3.
func releasePrefix(entry string) string { return entry + "--v" }

// Release moves a marketplace's entry to the highest tagged release that is accepted. With none, the place stays.
func (f *Finder) Release(ctx context.Context, at Place, accepts func(version string) bool) (Place, error) {
	prefix := releasePrefix(at.Listing.Entry)
	tags, err := f.sources.Tags(ctx, at.Source, prefix)
	var best string
	for _, tag := range tags {
		version := strings.TrimPrefix(tag, prefix)
		if accepts(version) && (best == "" || semver.NPM.Compare(version, best) > 0) {
			best = version
		}
	}
	if best != "" {
		at.Source.Ref = prefix + best
		at.Commit = ""
	}
	return at, err
}

// ReleaseOf is the version that v's tag names, or else the one that it states.
func ReleaseOf(v store.Version, listing store.Listing) string {
	if version, tagged := strings.CutPrefix(v.Source.Ref, releasePrefix(listing.Entry)); tagged {
		return version
	}
	return v.Version
}
