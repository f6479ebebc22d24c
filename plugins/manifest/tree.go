package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/internal/paths"
)

var (
	errEscapes  = errors.New("escapes")
	errDangling = errors.New("points to nothing")
	errCycle    = errors.New("leads back to itself")
)

// maxLinkChain is where Linux, too, takes a chain of links for a cycle.
const maxLinkChain = 40

// tree shows a plugin as it will be once installed, with each link replaced by its target.
// It follows links by itself, so that containment does not rest on the file system it is given.
type tree struct {
	*Repository
	root  string // the plugin root in repo, links resolved
	bound string // the folder of repo that links may not leave

	links     map[string]*followed // by path in repo; each is followed once
	following int                  // how many links deep the present resolution is
	sought    map[string]bool      // unmounted submodules in which something was looked for
}

// node is a file or folder of the repository, by a path with no links in it.
type node struct {
	source string
	mode   fs.FileMode // the type bits only
}

type followed struct {
	target node
	err    error
}

var repoRoot = node{source: ".", mode: fs.ModeDir}

// Repository is a file system whose folders are each listed once, however many
// plugins are read from it. It is not safe for concurrent use.
type Repository struct {
	repo      fs.FS
	listings  map[string][]fs.DirEntry
	unmounted map[string]bool // submodules
	bytesRead int
}

// NewRepository prepares to summarize the plugins of repo, which must not change meanwhile.
func NewRepository(repo fs.FS) *Repository {
	r := &Repository{repo: repo, listings: map[string][]fs.DirEntry{}, unmounted: map[string]bool{}}
	if git, ok := repo.(interface{ Submodules() []string }); ok {
		for _, submodule := range git.Submodules() {
			if entries, _ := fs.ReadDir(repo, submodule); len(entries) == 0 {
				r.unmounted[submodule] = true
			}
		}
	}
	return r
}

func (r *Repository) open(dir string) (*tree, error) {
	t := &tree{Repository: r, bound: ".", links: map[string]*followed{}, sought: map[string]bool{}}
	root, err := t.resolve(repoRoot, dir)
	if err != nil || !root.mode.IsDir() {
		return t, &textfile.Error{File: dir, Cause: "there is no such folder in the source", Hint: "check the plugin's path", Err: err}
	}
	t.root = root.source
	// Most of what is looked for at the root is absent, which one listing answers.
	_, _ = t.list(t.root) // without it, each name is asked for
	return t, nil
}

// find returns what a clean path in the package leads to.
func (t *tree) find(name string) (node, error) {
	if len(name) > maxPathBytes {
		return node{}, fs.ErrNotExist
	}
	at := node{source: t.root, mode: fs.ModeDir}
	reached := "."
	for segment := range strings.SplitSeq(name, "/") {
		reached = path.Join(reached, segment)
		next, err := t.resolve(at, segment)
		if err == nil && !paths.Under(t.bound, next.source) {
			err = errEscapes
		}
		if err != nil {
			return node{}, t.explain(reached, err)
		}
		at = next
	}
	return at, nil
}

// has reports whether anything is at name, be it a broken link.
func (t *tree) has(name string) bool {
	_, err := t.find(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// explain words the fault of a link. Other errors pass unchanged.
func (t *tree) explain(link string, err error) error {
	fault := &textfile.Error{File: link, Cause: "this link " + err.Error(), Hint: "mend or remove it", Err: err}
	switch {
	case errors.Is(err, errEscapes):
		limit := "its repository"
		if t.bound == t.root {
			limit = "the plugin"
		}
		fault.Cause = "this link is absolute or leads outside " + limit
		fault.Hint = "replace it with a copy"
	case !errors.Is(err, errDangling) && !errors.Is(err, errCycle):
		return err
	}
	return fault
}

// resolve walks a relative path as the kernel would, anywhere in the repository.
func (t *tree) resolve(at node, name string) (node, error) {
	if path.IsAbs(name) {
		return node{}, errEscapes
	}
	for segment := range strings.SplitSeq(name, "/") {
		switch {
		case !at.mode.IsDir():
			return node{}, fs.ErrNotExist
		case segment == "" || segment == ".":
		case segment == ".." && at.source == ".":
			return node{}, errEscapes
		case segment == "..":
			at.source = path.Dir(at.source)
		case isGitDir(segment):
			return node{}, fs.ErrNotExist // it may hold credentials, and is no part of a package
		default:
			next, err := t.child(at.source, segment)
			if err != nil {
				return node{}, err
			}
			at = next
		}
	}
	return at, nil
}

func isGitDir(name string) bool { return strings.EqualFold(name, ".git") }

func (t *tree) child(dir, name string) (node, error) {
	n := node{source: path.Join(dir, name)}
	if t.unmounted[n.source] {
		t.sought[n.source] = true
	}
	// A listing matches the name's case exactly, whatever the disk does.
	if entries, listed := t.listings[dir]; listed {
		i, found := slices.BinarySearchFunc(entries, name, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
		if !found {
			return node{}, fs.ErrNotExist
		}
		n.mode = entries[i].Type()
	} else {
		info, err := fs.Lstat(t.repo, n.source)
		if err != nil {
			return node{}, err
		}
		n.mode = info.Mode().Type()
	}
	if n.mode&fs.ModeSymlink != 0 {
		return t.follow(n.source)
	}
	return n, nil
}

func (t *tree) follow(link string) (node, error) {
	if known, ok := t.links[link]; ok {
		return known.target, known.err
	}
	if t.following == maxLinkChain {
		return node{}, errCycle
	}
	t.following++
	defer func() { t.following-- }()
	f := &followed{err: errCycle} // meeting this link again while it is being followed is a cycle
	t.links[link] = f
	target, err := fs.ReadLink(t.repo, link)
	if err == nil {
		f.target, err = t.resolve(node{source: path.Dir(link), mode: fs.ModeDir}, target)
	}
	f.err = err
	if errors.Is(err, fs.ErrNotExist) {
		f.err = errDangling
	}
	return f.target, f.err
}

// list returns the entries of a folder of the repository, sorted, without .git.
func (t *tree) list(source string) ([]fs.DirEntry, error) {
	if entries, listed := t.listings[source]; listed {
		return entries, nil
	}
	entries, err := fs.ReadDir(t.repo, source)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e fs.DirEntry) bool { return isGitDir(e.Name()) })
	t.listings[source] = entries
	return entries, nil
}

// children returns the entries of a folder of the package.
func (t *tree) children(dir string) ([]fs.DirEntry, error) {
	n, err := t.find(dir)
	if err != nil {
		return nil, err
	}
	if !n.mode.IsDir() {
		return nil, &textfile.Error{File: dir, Cause: "not a folder", Hint: "make it one, or remove it"}
	}
	return t.list(n.source)
}

// read returns the text of a file of the package. Its errors name the file by that path.
func (t *tree) read(name string) ([]byte, error) {
	n, err := t.find(name)
	if err != nil {
		return nil, err
	}
	data, err := textfile.Read(t.repo, n.source, MaxFileBytes)
	t.bytesRead += len(data)
	if fault, ok := errors.AsType[*textfile.Error](err); ok {
		fault.File = name
	}
	return data, err
}

func (t *tree) readObject(name string) (textfile.Value, error) {
	data, err := t.read(name)
	if err != nil {
		return textfile.Value{}, err
	}
	return textfile.ParseObject(name, data)
}

// packagePath cleans a path that a vendor's manifest gives.
func packagePath(written string) (string, error) {
	name := path.Clean(ExpandPaths(strings.ReplaceAll(written, `\`, "/"), ".", "/"))
	if !fs.ValidPath(name) {
		return "", fmt.Errorf("the path %q %w the plugin; give one inside it", written, errEscapes)
	}
	return name, nil
}
