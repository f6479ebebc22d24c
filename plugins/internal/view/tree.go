package view

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// A tree is a folder that is being filled.
type tree struct {
	root   string
	made   map[string]bool   // folders
	sums   map[string]uint32 // of the files that it wrote
	buffer []byte
}

func newTree(root string) *tree {
	return &tree{root: root, made: map[string]bool{}, sums: map[string]uint32{}, buffer: make([]byte, 32<<10)}
}

// prepare returns the path for a file, whose folder then exists.
func (t *tree) prepare(name string) (string, error) {
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("%q leads out of the plugin", name)
	}
	path := filepath.Join(t.root, name)
	parent := filepath.Dir(path)
	if t.made[parent] {
		return path, nil
	}
	for dir := parent; len(dir) >= len(t.root); dir = filepath.Dir(dir) {
		t.made[dir] = true
	}
	return path, os.MkdirAll(parent, 0o755)
}

func (t *tree) create(name string, content io.Reader, mode fs.FileMode) error {
	path, err := t.prepare(name)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	_, err = io.CopyBuffer(io.MultiWriter(file, sum), struct{ io.Reader }{content}, t.buffer) // a file's WriteTo would make a buffer of its own
	t.sums[name] = sum.Sum32()
	return errors.Join(err, file.Close())
}

func (t *tree) write(name string, data []byte) error {
	return t.create(name, bytes.NewReader(data), 0o644)
}

// copy makes no hard link: through one, a hook's edit would change the package too.
func (t *tree) copy(name string, from fs.FS, file manifest.File) error {
	source, err := from.Open(file.Source)
	if err != nil {
		return err
	}
	defer source.Close()
	if file.Executable {
		return t.create(name, source, 0o755)
	}
	return t.create(name, source, 0o644)
}

// link makes name the file or symbolic link at from. Across file systems it copies.
func (t *tree) link(name, from string) error {
	path, err := t.prepare(name)
	if err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, path)
	}
	if os.Link(from, path) == nil {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	return t.create(name, source, info.Mode().Perm())
}
