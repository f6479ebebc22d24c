package fetch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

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
func (g *gitFS) walk(paths []string, visit func(node)) {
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

func (g *gitFS) fetch(ctx context.Context, paths []string, wanted scope) error {
	// Each round may uncover symlinks, and so more to fetch.
	for range maxLinkHops {
		missing, links := g.missing(paths, wanted)
		if wanted == allContent {
			if targets := g.foresee(links); len(targets) > 0 {
				missing, _ = g.missing(slices.Concat(paths, targets), wanted)
			}
		}
		if len(missing) == 0 {
			return nil
		}
		for s, blobs := range missing {
			if err := g.obtain(ctx, s, blobs, wanted); err != nil {
				return s.source.failed(err)
			}
		}
	}
	return g.top.source.failed(because(ErrLimit, "symlinks lead to symlinks more than the limit of %d times", maxLinkHops))
}

// missing returns the wanted blobs under paths that are not at hand, and the symlinks among them.
func (g *gitFS) missing(paths []string, wanted scope) (blobs map[*snapshot]blobSet, links []node) {
	blobs = map[*snapshot]blobSet{}
	g.walk(paths, func(n node) {
		isLink := n.mode == filemode.Symlink
		if wanted == linksOnly && !isLink || n.snapshot.objects.has(n.id) {
			return
		}
		if blobs[n.snapshot] == nil {
			blobs[n.snapshot] = blobSet{}
		}
		if isLink && !blobs[n.snapshot][n.id] {
			links = append(links, n)
		}
		blobs[n.snapshot][n.id] = true
	})
	return blobs, links
}

// obtain gets blobs from the cheapest place that has them: the cache, borrowed files, the server.
func (g *gitFS) obtain(ctx context.Context, s *snapshot, blobs blobSet, wanted scope) error {
	if err := s.objects.load(); err != nil {
		return err
	}
	maps.DeleteFunc(blobs, func(id plumbing.Hash, _ bool) bool { return s.objects.has(id) })
	g.mu.RLock()
	lenders := g.borrowed
	g.mu.RUnlock()
	for _, have := range lenders {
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

func (g *gitFS) borrow(have fs.FS) {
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
