package offer

import (
	"context"

	"github.com/plugrack/plugrack/fetch"
)

// Log is fetch.Client.Log for the commits that led from a commit to c, which must come from git.
func (f *Finder) Log(ctx context.Context, c *Candidate, from string, limit int) (commits []fetch.Commit, more bool, err error) {
	return f.sources.Git.Log(ctx, c.Source.Source, from, c.Commit, limit)
}
