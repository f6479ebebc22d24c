package fetch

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

// gitFS is a snapshot, with the submodules mounted in it, as a file system.
type gitFS struct {
	top *snapshot

	mu       sync.RWMutex
	mounts   map[string]*snapshot
	borrowed []fs.FS
}

func newGitFS(top *snapshot) *gitFS { return &gitFS{top: top, mounts: map[string]*snapshot{}} }

// node is an entry at its place in the file system.
type node struct {
	treeEntry
	path     string // with no symlink in it
	snapshot *snapshot
}

var errEscapes = errors.New("symlink leads out of the repository")

func (g *gitFS) rootNode() node {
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

func (g *gitFS) child(parent node, entry treeEntry) node {
	n := node{entry, entry.name, parent.snapshot}
	if parent.path != "." {
		n.path = parent.path + "/" + entry.name
	}
	if entry.mode == filemode.Submodule {
		g.mu.RLock()
		defer g.mu.RUnlock()
		if mounted := g.mounts[n.path]; mounted != nil {
			n.id, n.mode, n.snapshot = mounted.root, filemode.Dir, mounted
		}
	}
	return n
}

// find walks to name as a kernel would. With ErrNotFetched, it returns the symlink that is in the way.
func (g *gitFS) find(name string, followLast bool) (node, error) {
	trail := append(make([]node, 0, 12), g.rootNode()) // Room for most paths, on the stack.
	hops := 0
	for ahead, more := name, true; more; {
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
		switch hops++; {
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
		ahead, more = target, true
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

// at runs one operation of the fs interfaces on the node at name.
func at[T any](g *gitFS, op, name string, followLast bool, do func(node) (T, error)) (result T, err error) {
	var n node
	if !fs.ValidPath(name) {
		err = fs.ErrInvalid
	} else if n, err = g.find(name, followLast); err == nil {
		n.name = path.Base(name)
		result, err = do(n)
	}
	if err != nil {
		var none T
		return none, &fs.PathError{Op: op, Path: name, Err: err}
	}
	return result, nil
}

func (g *gitFS) Open(name string) (fs.File, error) {
	return at(g, "open", name, true, func(n node) (fs.File, error) {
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

func (g *gitFS) ReadDir(name string) ([]fs.DirEntry, error) {
	return at(g, "readdir", name, true, g.list)
}

func (g *gitFS) Stat(name string) (fs.FileInfo, error) { return at(g, "stat", name, true, node.Info) }

func (g *gitFS) Lstat(name string) (fs.FileInfo, error) {
	return at(g, "lstat", name, false, node.Info)
}

func (g *gitFS) ReadLink(name string) (string, error) {
	return at(g, "readlink", name, false, node.target)
}

func (g *gitFS) list(folder node) ([]fs.DirEntry, error) {
	entries, err := folder.entries()
	list := make([]fs.DirEntry, len(entries))
	for i, entry := range entries {
		list[i] = g.child(folder, entry)
	}
	return list, err
}

func (g *gitFS) snapshots() []*snapshot {
	g.mu.RLock()
	defer g.mu.RUnlock()
	return slices.AppendSeq([]*snapshot{g.top}, maps.Values(g.mounts))
}

func (g *gitFS) release() {
	for _, s := range g.snapshots() {
		s.objects.release()
	}
}

func (g *gitFS) close() {
	for _, s := range g.snapshots() {
		s.objects.close()
	}
}
