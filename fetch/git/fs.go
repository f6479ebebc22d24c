package git

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// FS is one commit, with the submodules mounted in it, as a file system. fetch.Tree describes how it behaves.
type FS struct {
	top *snapshot

	mu       sync.RWMutex
	mounts   map[string]*snapshot
	borrowed []fs.FS
}

func newFS(top *snapshot) *FS { return &FS{top: top, mounts: map[string]*snapshot{}} }

// Location returns what was opened, with Ref and Path as the server understands them.
func (g *FS) Location() Location { return g.top.location }

// Commit returns the full commit hash.
func (g *FS) Commit() string { return g.top.commit.String() }

// node is an entry at its place in the file system.
type node struct {
	treeEntry
	path     string // with no symlink in it
	snapshot *snapshot
}

var errEscapes = errors.New("symlink leads out of the repository")

func (g *FS) rootNode() node {
	return node{treeEntry{".", g.top.root, filemode.Dir}, ".", g.top}
}

// entries returns none for a submodule that is not mounted.
func (n node) entries() ([]treeEntry, error) {
	switch n.mode {
	case filemode.Dir:
		return n.snapshot.folder(n.id)
	case filemode.Submodule:
		return nil, nil
	default:
		return nil, syscall.ENOTDIR
	}
}

func (g *FS) child(parent node, entry treeEntry) node {
	n := node{entry, entry.name, parent.snapshot}
	if parent.path != "." {
		n.path = parent.path + "/" + entry.name
	}
	if entry.mode == filemode.Submodule {
		g.mu.RLock()
		defer g.mu.RUnlock()
		if mounted := g.mounts[n.path]; mounted != nil {
			n.id = mounted.root
			n.mode = filemode.Dir
			n.snapshot = mounted
		}
	}
	return n
}

// find walks to name as a kernel would. With ErrNotFetched, it returns the symlink that is in the way.
func (g *FS) find(name string, followLast bool) (node, error) {
	trail := append(make([]node, 0, 12), g.rootNode()) // Room for most paths, on the stack.
	hops := 0
	ahead := name
	for more := true; more; {
		var step string
		step, ahead, more = strings.Cut(ahead, "/")
		here := trail[len(trail)-1]
		entries, err := here.entries()
		switch {
		case err != nil:
			return node{}, err
		case step == "" || step == ".":
			continue
		case step == ".." && len(trail) == 1:
			return node{}, errEscapes
		case step == "..":
			trail = trail[:len(trail)-1]
			continue
		}
		i, ok := slices.BinarySearchFunc(entries, step, func(e treeEntry, name string) int { return strings.Compare(e.name, name) })
		if !ok {
			return node{}, fs.ErrNotExist
		}
		next := g.child(here, entries[i])
		if next.mode != filemode.Symlink || (!more && !followLast) {
			trail = append(trail, next)
			continue
		}
		target, err := next.target()
		hops++
		switch {
		case err != nil:
			return next, err
		case hops > maxLinkHops:
			return node{}, syscall.ELOOP
		case target == "":
			return node{}, fs.ErrNotExist
		case path.IsAbs(target):
			return node{}, errEscapes
		}
		if more {
			target += "/" + ahead
		}
		ahead = target
		more = true
	}
	return trail[len(trail)-1], nil
}

func (n node) content() (object, error) {
	o, ok := n.snapshot.objects.find(n.id)
	if !ok {
		return o, ErrNotFetched
	}
	if o.kind != plumbing.BlobObject {
		return o, errors.New("not a file's content; check the repository with git fsck")
	}
	return o, nil
}

func (n node) target() (string, error) {
	if n.mode != filemode.Symlink {
		return "", fs.ErrInvalid
	}
	o, err := n.content()
	if err != nil {
		return "", err
	}
	if o.size > maxLinkSize {
		return "", syscall.ENAMETOOLONG
	}
	data, err := o.read()
	return string(data), err
}

// withNode runs one operation of the fs interfaces on the node at name.
func withNode[T any](g *FS, op, name string, followLast bool, do func(node) (T, error)) (T, error) {
	var none T
	if !fs.ValidPath(name) {
		return none, &fs.PathError{Op: op, Path: name, Err: fs.ErrInvalid}
	}
	n, err := g.find(name, followLast)
	if err != nil {
		return none, &fs.PathError{Op: op, Path: name, Err: err}
	}
	n.name = path.Base(name)
	result, err := do(n)
	if err != nil {
		return none, &fs.PathError{Op: op, Path: name, Err: err}
	}
	return result, nil
}

// Open implements fs.FS.
func (g *FS) Open(name string) (fs.File, error) {
	return withNode(g, "open", name, true, func(n node) (fs.File, error) {
		if n.IsDir() {
			entries, err := g.list(n)
			return &openFolderFile{n, entries}, err
		}
		o, err := n.content()
		if err != nil {
			return nil, err
		}
		return &openFile{n, o.reader()}, nil
	})
}

// ReadDir implements fs.ReadDirFS.
func (g *FS) ReadDir(name string) ([]fs.DirEntry, error) {
	return withNode(g, "readdir", name, true, g.list)
}

// Stat implements fs.StatFS.
func (g *FS) Stat(name string) (fs.FileInfo, error) {
	return withNode(g, "stat", name, true, node.Info)
}

// Lstat implements fs.ReadLinkFS.
func (g *FS) Lstat(name string) (fs.FileInfo, error) {
	return withNode(g, "lstat", name, false, node.Info)
}

// ReadLink implements fs.ReadLinkFS.
func (g *FS) ReadLink(name string) (string, error) {
	return withNode(g, "readlink", name, false, node.target)
}

func (g *FS) list(folder node) ([]fs.DirEntry, error) {
	entries, err := folder.entries()
	list := make([]fs.DirEntry, len(entries))
	for i, entry := range entries {
		list[i] = g.child(folder, entry)
	}
	return list, err
}

func (g *FS) snapshots() []*snapshot {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return slices.AppendSeq([]*snapshot{g.top}, maps.Values(g.mounts))
}

// Release lets Prune drop at once what was fetched for this commit.
func (g *FS) Release() {
	for _, s := range g.snapshots() {
		s.lease.release()
	}
}

// Close frees the open files of the cache.
func (g *FS) Close() {
	for _, s := range g.snapshots() {
		s.lease.close()
	}
}
