package git

import (
	"errors"
	"io"
	"io/fs"

	"github.com/go-git/go-git/v5/plumbing"
	gitsync "github.com/go-git/go-git/v5/utils/sync"
)

// Hash returns the blob id of a file or symlink. In an FS it needs nothing fetched.
func Hash(fsys fs.FS, name string) (string, error) {
	info, err := fs.Lstat(fsys, name)
	if err != nil {
		return "", err
	}
	if id, ok := info.Sys().(plumbing.Hash); ok && !info.IsDir() {
		return id.String(), nil
	}
	id, err := hashFile(fsys, name, info)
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

// copyPooled is io.Copy without a new buffer for each of many small files.
func copyPooled(w io.Writer, r io.Reader) (int64, error) {
	buf := gitsync.GetByteSlice()
	defer gitsync.PutByteSlice(buf)
	// The wrappers hide WriteTo and ReadFrom, which would bring a buffer of their own.
	return io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, *buf)
}
