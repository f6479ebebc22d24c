package git

import (
	"io"
	"io/fs"
	"syscall"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// A node is its own fs.FileInfo and fs.DirEntry.

func (n node) Name() string               { return n.name }
func (n node) IsDir() bool                { return n.Mode().IsDir() }
func (n node) Type() fs.FileMode          { return n.Mode().Type() }
func (n node) ModTime() time.Time         { return time.Time{} }
func (n node) Sys() any                   { return n.id }
func (n node) Info() (fs.FileInfo, error) { return n, nil }

func (n node) Size() int64 {
	o, _ := n.content()
	return o.size
}

func (n node) Mode() fs.FileMode {
	switch n.mode {
	case filemode.Dir, filemode.Submodule:
		return fs.ModeDir | 0o755
	case filemode.Symlink:
		return fs.ModeSymlink | 0o777
	case filemode.Executable:
		return 0o755
	default:
		return 0o644
	}
}

type openFile struct {
	node node
	io.Reader
}

func (f *openFile) Stat() (fs.FileInfo, error) { return f.node, nil }
func (f *openFile) Close() error               { return nil }

// WriteTo spares io.Copy a new buffer for each file.
func (f *openFile) WriteTo(w io.Writer) (int64, error) { return copyPooled(w, f.Reader) }

type openFolderFile struct {
	node   node
	unread []fs.DirEntry
}

func (f *openFolderFile) Stat() (fs.FileInfo, error) { return f.node, nil }
func (f *openFolderFile) Close() error               { return nil }

func (f *openFolderFile) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.node.path, Err: syscall.EISDIR}
}

func (f *openFolderFile) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unread) {
		n = len(f.unread)
	}
	entries := f.unread[:n:n]
	f.unread = f.unread[n:]
	return entries, nil
}
