package fetch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/plugrack/plugrack/fetch/git"
	"github.com/plugrack/plugrack/fetch/internal/transfer"
)

// Tree is the files of one commit or one local folder, rooted at the top of the source.
// No path or symlink leads out of it. It is safe for concurrent use.
//
// A commit can be listed at once, but a file's content, its size and a symlink's
// target come with Fetch. Until then the size is 0, and reading is ErrNotFetched.
type Tree struct {
	fsys   fs.FS
	source Source
	git    *git.FS  // nil unless from a repository
	root   *os.Root // nil unless from a folder
}

var _ interface {
	fs.ReadDirFS
	fs.StatFS
	fs.ReadLinkFS
} = (*Tree)(nil)

// FromFS returns files that are already at hand as a Tree.
func FromFS(fsys fs.FS) *Tree { return &Tree{fsys: fsys} }

func openFolder(src Source) (*Tree, error) {
	if src.Ref != "" {
		return nil, transfer.Errorf(ErrNoRef, "%s is a local folder, which is read as it stands; leave out the ref %q", src.Dir, src.Ref)
	}
	info, err := os.Stat(src.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, transfer.Errorf(fs.ErrNotExist, "the folder %s does not exist; check the path", src.Dir)
	}
	if err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; name the folder that holds the plugin or marketplace", src.Dir)
	}
	root, err := os.OpenRoot(src.Dir)
	if err != nil {
		return nil, err
	}
	return &Tree{fsys: root.FS(), source: src, root: root}, nil
}

// Open implements fs.FS.
func (t *Tree) Open(name string) (fs.File, error) { return t.fsys.Open(name) }

// ReadDir implements fs.ReadDirFS.
func (t *Tree) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(t.fsys, name) }

// Stat implements fs.StatFS.
func (t *Tree) Stat(name string) (fs.FileInfo, error) { return fs.Stat(t.fsys, name) }

// Lstat implements fs.ReadLinkFS.
func (t *Tree) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(t.fsys, name) }

// ReadLink implements fs.ReadLinkFS.
func (t *Tree) ReadLink(name string) (string, error) { return fs.ReadLink(t.fsys, name) }

// Source returns what was opened. Its Ref and Path differ from those asked for in one case:
// a pasted link does not show where a ref with slashes ends, and the server does.
func (t *Tree) Source() Source { return t.source }

// Commit returns the full commit hash, or "" for files that are not from a repository.
func (t *Tree) Commit() string {
	if t.git == nil {
		return ""
	}
	return t.git.Commit()
}

// Fetch brings, in one request, each missing file at or under paths, and then what
// the symlinks among them point to. Paths that do not exist are ignored.
func (t *Tree) Fetch(ctx context.Context, paths ...string) error {
	if t.git == nil {
		return nil
	}
	return t.git.Fetch(ctx, paths...)
}

// FetchLinks is Fetch for symlinks alone: afterwards each one at or under paths can be followed.
func (t *Tree) FetchLinks(ctx context.Context, paths ...string) error {
	if t.git == nil {
		return nil
	}
	return t.git.FetchLinks(ctx, paths...)
}

// Borrow has Fetch look among these files, usually an installed version, before it
// asks the network. Files are matched by hash, wherever they lie.
func (t *Tree) Borrow(have fs.FS) {
	if t.git != nil {
		t.git.Borrow(have)
	}
}

// Submodules returns the paths of the submodules that are not mounted. Each reads as an empty folder.
func (t *Tree) Submodules() []string {
	if t.git == nil {
		return nil
	}
	return t.git.Submodules()
}

// Mount lists the files of the submodule at path as part of the tree. Their content comes with Fetch.
func (t *Tree) Mount(ctx context.Context, path string) error {
	if t.git == nil {
		return fmt.Errorf("%s is not a submodule", path)
	}
	return t.git.Mount(ctx, path)
}

// Hash returns the git blob id of a file or symlink. It needs nothing fetched.
func (t *Tree) Hash(name string) (string, error) {
	return git.Hash(t.fsys, name)
}

// Release says that what the tree fetched is installed now, so that Prune may drop it at once.
// The tree stays readable, and Release may follow Close.
func (t *Tree) Release() {
	if t.git != nil {
		t.git.Release()
	}
}

// Close frees the tree's open files.
func (t *Tree) Close() error {
	switch {
	case t.git != nil:
		t.git.Close()
	case t.root != nil:
		return t.root.Close()
	}
	return nil
}
