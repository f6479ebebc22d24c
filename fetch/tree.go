package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/go-git/go-git/v5/plumbing"
	gitsync "github.com/go-git/go-git/v5/utils/sync"
)

// Tree is the files of one commit or one local folder, rooted at the top of the source.
// No path or symlink leads out of it. It is safe for concurrent use.
//
// A commit can be listed at once, but a file's content, its size and a symlink's
// target come with Fetch. Until then the size is 0, and reading is ErrNotFetched.
type Tree struct {
	fsys   fs.FS
	source Source
	git    *gitFS   // nil unless from a repository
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
		return nil, because(ErrNoRef, "%s is a local folder, which is read as it stands; leave out the ref %q", src.Dir, src.Ref)
	}
	info, err := os.Stat(src.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, because(fs.ErrNotExist, "the folder %s does not exist; check the path", src.Dir)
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
// a pasted /tree/ URL does not show where a ref with slashes ends, and the server does.
func (t *Tree) Source() Source { return t.source }

// Commit returns the full commit hash, or "" for files that are not from a repository.
func (t *Tree) Commit() string {
	if t.git == nil {
		return ""
	}
	return t.git.top.commit.String()
}

// Fetch brings, in one request, each missing file at or under paths, and then what
// the symlinks among them point to. Paths that do not exist are ignored.
func (t *Tree) Fetch(ctx context.Context, paths ...string) error {
	if t.git == nil {
		return nil
	}
	return t.git.fetch(ctx, paths, allContent)
}

// FetchLinks is Fetch for symlinks alone: afterwards each one at or under paths can be followed.
func (t *Tree) FetchLinks(ctx context.Context, paths ...string) error {
	if t.git == nil {
		return nil
	}
	return t.git.fetch(ctx, paths, linksOnly)
}

// Borrow has Fetch look among these files, usually an installed version, before it
// asks the network. Files are matched by hash, wherever they lie.
func (t *Tree) Borrow(have fs.FS) {
	if t.git != nil {
		t.git.borrow(have)
	}
}

// Submodules returns the paths of the submodules that are not mounted. Each reads as an empty folder.
func (t *Tree) Submodules() []string {
	if t.git == nil {
		return nil
	}
	return t.git.submodules()
}

// Mount lists the files of the submodule at path as part of the tree. Their content comes with Fetch.
func (t *Tree) Mount(ctx context.Context, path string) error {
	if t.git == nil {
		return fmt.Errorf("%s is not a submodule", path)
	}
	return t.git.mount(ctx, path)
}

// Hash returns the git blob id of a file or symlink. It needs nothing fetched.
func (t *Tree) Hash(name string) (string, error) {
	info, err := t.Lstat(name)
	if err != nil {
		return "", err
	}
	if id, ok := info.Sys().(plumbing.Hash); ok && !info.IsDir() {
		return id.String(), nil
	}
	id, err := hashFile(t.fsys, name, info)
	if err != nil {
		return "", err
	}
	return id.String(), nil
}

func hashFile(fsys fs.FS, name string, info fs.FileInfo) (plumbing.Hash, error) {
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := fs.ReadLink(fsys, name)
		return plumbing.ComputeHash(plumbing.BlobObject, []byte(target)), err
	}
	if !info.Mode().IsRegular() {
		return plumbing.ZeroHash, &fs.PathError{Op: "hash", Path: name, Err: errors.New("not a regular file")}
	}
	f, err := fsys.Open(name)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	defer f.Close()
	hasher := plumbing.NewHasher(plumbing.BlobObject, info.Size())
	_, err = copyPooled(hasher, f)
	return hasher.Sum(), err
}

// Release says that what the tree fetched is installed now, so that Prune may drop it at once.
// The tree stays readable, and Release may follow Close.
func (t *Tree) Release() {
	if t.git != nil {
		t.git.release()
	}
}

// Close frees the tree's open files.
func (t *Tree) Close() error {
	switch {
	case t.git != nil:
		t.git.close()
	case t.root != nil:
		return t.root.Close()
	}
	return nil
}

// copyPooled is io.Copy without a new buffer for each of many small files.
func copyPooled(w io.Writer, r io.Reader) (int64, error) {
	buf := gitsync.GetByteSlice()
	defer gitsync.PutByteSlice(buf)
	// The wrappers hide WriteTo and ReadFrom, which would bring a buffer of their own.
	return io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, *buf)
}
