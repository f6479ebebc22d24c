package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/internal/transfer"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// scope says which content under a path is wanted.
type scope int

const (
	allContent scope = iota
	linksOnly
)

type blobSet map[plumbing.Hash]bool

// walk visits each file and symlink at or under paths, and those that the fetched symlinks
// among them lead to. What cannot be reached is passed over: reading it tells why.
func (g *FS) walk(paths []string, visit func(node)) {
	seen := map[string]bool{}
	ahead := slices.Clone(paths)
	var descend func(node)
	descend = func(n node) {
		if !n.IsDir() {
			visit(n)
			if n.mode == filemode.Symlink {
				ahead = append(ahead, n.path)
			}
			return
		}
		if seen[n.path] {
			return
		}
		seen[n.path] = true
		entries, _ := n.entries()
		for _, entry := range entries {
			descend(g.child(n, entry))
		}
	}
	for len(ahead) > 0 {
		name := strings.TrimLeft(ahead[0], "/")
		ahead = ahead[1:]
		if n, err := g.find(path.Clean(name), true); err == nil {
			descend(n)
		} else if errors.Is(err, ErrNotFetched) {
			visit(n)
		}
	}
}

// Fetch brings each missing file at or under paths, and then what the symlinks among them point to.
func (g *FS) Fetch(ctx context.Context, paths ...string) error {
	return g.fetch(ctx, paths, allContent)
}

// FetchLinks is Fetch for symlinks alone.
func (g *FS) FetchLinks(ctx context.Context, paths ...string) error {
	return g.fetch(ctx, paths, linksOnly)
}

func (g *FS) fetch(ctx context.Context, paths []string, wanted scope) error {
	// Each round may uncover symlinks, and so more to fetch.
	for range maxLinkHops {
		missing := g.missing(paths, wanted)
		if len(missing) == 0 {
			return nil
		}
		for s, blobs := range missing {
			if err := g.obtain(ctx, s, blobs, wanted); err != nil {
				return s.location.wrap(err)
			}
		}
	}
	return g.top.location.wrap(transfer.Errorf(transfer.ErrLimit, "symlinks lead to symlinks more than the limit of %d times", maxLinkHops))
}

// missing returns the wanted blobs under paths that are not at hand.
func (g *FS) missing(paths []string, wanted scope) map[*snapshot]blobSet {
	blobs := map[*snapshot]blobSet{}
	g.walk(paths, func(n node) {
		if (wanted == linksOnly && n.mode != filemode.Symlink) || n.snapshot.objects.has(n.id) {
			return
		}
		if blobs[n.snapshot] == nil {
			blobs[n.snapshot] = blobSet{}
		}
		blobs[n.snapshot][n.id] = true
	})
	return blobs
}

// obtain gets blobs from the cheapest place that has them: the cache, borrowed files, the server.
func (g *FS) obtain(ctx context.Context, s *snapshot, blobs blobSet, wanted scope) error {
	if err := s.objects.load(); err != nil {
		return err
	}
	maps.DeleteFunc(blobs, func(id plumbing.Hash, _ bool) bool { return s.objects.has(id) })
	g.mu.RLock()
	borrowed := g.borrowed
	g.mu.RUnlock()
	for _, have := range borrowed {
		if len(blobs) > 0 && wanted == allContent {
			if err := s.objects.write(func(w *segmentWriter) error { return copyMatches(ctx, have, blobs, w) }); err != nil {
				return err
			}
		}
	}
	if len(blobs) == 0 {
		return nil
	}
	return s.downloadBlobs(ctx, slices.Collect(maps.Keys(blobs)))
}

// Borrow has Fetch look among these files before it asks the network.
func (g *FS) Borrow(have fs.FS) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.borrowed = append(g.borrowed, have)
}

// copyMatches stores each file of have that is in blobs, and strikes it from there.
// A file that cannot be read is left to the server.
func copyMatches(ctx context.Context, have fs.FS, blobs blobSet, w *segmentWriter) error {
	return fs.WalkDir(have, ".", func(name string, entry fs.DirEntry, err error) error {
		if len(blobs) == 0 {
			return fs.SkipAll
		}
		if err == nil && entry.Type().IsRegular() {
			id, err := copyIfWanted(have, name, entry, blobs, w)
			if errors.Is(err, errCache) {
				return err
			}
			delete(blobs, id)
		}
		return ctx.Err()
	})
}

func copyIfWanted(have fs.FS, name string, entry fs.DirEntry, blobs blobSet, w *segmentWriter) (plumbing.Hash, error) {
	info, err := entry.Info()
	if err != nil {
		return plumbing.ZeroHash, err
	}
	if id, err := hashFile(have, name, info); err != nil || !blobs[id] {
		return plumbing.ZeroHash, err
	}
	f, err := have.Open(name)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	defer f.Close()
	// It is hashed again on its way in, as it may have changed meanwhile.
	r, err := w.add(plumbing.BlobObject, info.Size(), func(to io.Writer) error {
		_, err := copyPooled(to, f)
		return err
	})
	return r.id, err
}
