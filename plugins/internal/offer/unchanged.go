package offer

import (
	"cmp"
	"context"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Unchanged tells, from the commit or its file list, that a git source still holds v.
// It settles at.Commit. False means that the content must be read.
func (f *Finder) Unchanged(ctx context.Context, at *Place, v store.Version) (same bool, err error) {
	if !at.Source.Git() {
		return false, nil
	}
	if at.Commit == "" {
		at.Commit, err = f.sources.Resolve(ctx, at.Source)
		if err != nil {
			return false, err
		}
	}
	if at.Commit == v.Commit {
		return store.EntryParts(at.Entry) == store.EntryParts(v.Manifest), nil
	}
	if at.onlySkills() {
		return false, nil // reading fetches only what has changed in their folders
	}
	digest, err := f.digestAt(ctx, *at)
	return digest == v.Digest, err
}

// digestAt works out a digest from a commit's file list, fetching only its symlinks.
// It is "" for a package that cannot be listed, which loading explains better.
func (f *Finder) digestAt(ctx context.Context, at Place) (string, error) {
	tree, _, err := f.sources.Open(ctx, at.Source, at.Commit)
	if err != nil {
		return "", err
	}
	defer tree.Close()
	if err := tree.FetchLinks(ctx, at.Source.Root()); err != nil {
		return "", err
	}
	if files, err := manifest.Files(tree, at.Source.Root()); err == nil {
		sums, err := store.Sum(tree, files)
		return sums.Digest(at.Entry), err
	}
	return "", nil
}

// ReadExactly reads a version that is known by its digest. If it was pinned at
// a ref, that leads to the commit on a server that serves none by hash.
func (f *Finder) ReadExactly(ctx context.Context, at Place, digest, pinnedRef string) (*Candidate, error) {
	if at.Source.Git() && !plumbing.IsHash(at.Commit) {
		return nil, fault.Invalid.Errorf("its commit %q is no full hash; make the lockfile again", at.Commit)
	}
	tracked := at.Source.Ref
	at.Source.Ref = cmp.Or(pinnedRef, tracked)
	c, err := f.Read(ctx, at, ReadOptions{})
	// The digest may have been taken without a submodule that can be had now.
	if err == nil && c.Digest != digest && c.hasOptional {
		c.Close()
		c, err = f.Read(ctx, at, ReadOptions{declaredOnly: true})
	}
	if err != nil {
		return nil, err
	}
	c.Source.Ref = tracked
	switch {
	case c.Contents.Refusal != "":
		err = fault.Invalid.Errorf("cannot be installed: %s", c.Contents.Refusal)
	case c.Digest != digest:
		err = fault.Changed.Errorf("%s no longer gives the recorded digest %s, but %s; install it afresh to review what it holds now", c.Source, digest, c.Digest)
	default:
		return c, nil
	}
	c.Close()
	return nil, err
}
