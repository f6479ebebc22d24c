package source

import (
	"context"
	"io/fs"

	"github.com/plugrack/plugrack/fetch"
)

// Opener opens sources of every kind.
type Opener struct {
	Git *fetch.Client
	// Example is the built-in marketplace, if the program has one.
	Example fs.FS
}

// Open returns the files of s at commit or, with none, where its ref points.
// It also returns s as corrected, where the server knows better.
func (o *Opener) Open(ctx context.Context, s Source, commit string, options ...fetch.Option) (*fetch.Tree, Source, error) {
	tree, err := s.kind().open(ctx, o, s, commit, options...)
	if err == nil && s.Git() && commit == "" {
		s.Source = tree.Source()
	}
	return tree, s, err
}

// Resolve returns the commit that the ref of s points to, or "" for a source that has no commits.
func (o *Opener) Resolve(ctx context.Context, s Source) (string, error) {
	if !s.Git() {
		return "", nil
	}
	return o.Git.Resolve(ctx, s.Source)
}
