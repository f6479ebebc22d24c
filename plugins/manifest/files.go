package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/internal/paths"
)

// ErrLimit is wrapped by the error for a package that is past a limit.
var ErrLimit = errors.New("past a limit")

const (
	maxPathBytes    = 1024 // macOS takes no more
	maxSegmentBytes = 255
)

// Files lists the package at dir, sorted, without .git. It reads no file but symbolic links,
// which it lets lead anywhere in repo; Load holds an Agent Plugins package to its own folder.
// Beside the error for a bad link or file, it returns the files that are sound.
func Files(repo fs.FS, dir string) ([]File, error) {
	t, err := NewRepository(repo).open(dir)
	if err != nil {
		return nil, err
	}
	w, err := t.walk()
	if err != nil {
		return nil, err
	}
	if len(w.faults) > 0 {
		return w.files, w.faults[0]
	}
	return w.files, nil
}

// walker lists a package. It counts what links lead to as often as they do, so that
// the limits bound both its own work and what an install would write.
type walker struct {
	*tree
	files    []File
	faults   []error  // each of which makes the package not installable
	pointers []File   // files of the size of a Git LFS pointer
	open     []string // the folders that the walk is inside
	folders  int
	bytes    int64
}

// walk fails only for a limit, at once.
func (t *tree) walk() (*walker, error) {
	w := &walker{tree: t}
	if err := w.folder(".", t.root); err != nil {
		return nil, err
	}
	slices.SortFunc(w.files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return w, nil
}

func (w *walker) folder(dir, source string) error {
	w.open = append(w.open, source)
	defer func() { w.open = w.open[:len(w.open)-1] }()
	entries, err := w.list(source)
	if err != nil {
		w.faults = append(w.faults, err)
		return nil
	}
	folded := make(map[string]string, len(entries))
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		key := strings.ToLower(strings.ToUpper(norm.NFC.String(entry.Name())))
		if twin, ok := folded[key]; ok {
			w.fault(name, fmt.Sprintf("is the same path as %s on a disk that ignores case", twin), "rename one of them")
		}
		folded[key] = name
		if err := w.checkPath(name); err != nil {
			return err
		}
		if err := w.visit(name, path.Join(source, entry.Name()), entry); err != nil {
			return err
		}
		if err := w.checkTotals(); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) visit(name, source string, entry fs.DirEntry) error {
	if !utf8.ValidString(name) {
		w.fault(strings.ToValidUTF8(name, "?"), "the name is not UTF-8", "rename it")
		return nil
	}
	n := node{source: source, mode: entry.Type()}
	describe := entry.Info
	if n.mode&fs.ModeSymlink != 0 {
		var err error
		n, err = w.target(source)
		if err != nil {
			w.faults = append(w.faults, w.explain(name, err))
			return nil
		}
		describe = func() (fs.FileInfo, error) { return fs.Lstat(w.repo, n.source) }
	}
	switch {
	case n.mode.IsDir():
		w.folders++
		return w.folder(name, n.source)
	case !n.mode.IsRegular():
		w.fault(name, "a pipe, socket or device cannot be installed", "remove it")
		return nil
	}
	info, err := describe()
	if err != nil {
		w.faults = append(w.faults, err)
		return nil
	}
	file := File{Path: name, Source: n.source, Executable: info.Mode()&0o100 != 0}
	w.files = append(w.files, file)
	w.bytes += info.Size()
	if minPointerBytes <= info.Size() && info.Size() <= maxPointerBytes {
		w.pointers = append(w.pointers, file)
	}
	return nil
}

func (w *walker) target(link string) (node, error) {
	n, err := w.follow(link)
	switch {
	case err != nil:
		return node{}, err
	case !paths.Under(w.bound, n.source):
		return node{}, errEscapes
	case n.mode.IsDir() && slices.ContainsFunc(w.open, func(dir string) bool { return paths.Under(n.source, dir) && !paths.Under(gatheredRoot, dir) }):
		return node{}, errCycle
	}
	return n, nil
}

func (w *walker) fault(name, cause, hint string) {
	w.faults = append(w.faults, &textfile.Error{File: name, Cause: cause, Hint: hint})
}

func (w *walker) checkPath(name string) error {
	switch {
	case len(w.open) > MaxDepth:
		return pastLimit("the path %.60s… is deeper than the limit of %d levels", name, MaxDepth)
	case len(name) > maxPathBytes || len(path.Base(name)) > maxSegmentBytes:
		return pastLimit("the path %.60s… is longer than the limit of %d bytes, or %d for one name", name, maxPathBytes, maxSegmentBytes)
	}
	return nil
}

func (w *walker) checkTotals() error {
	switch {
	case len(w.files)+len(w.faults) > MaxFiles:
		return pastLimit("the package has more than the limit of 50,000 files")
	case w.folders > MaxFiles:
		return pastLimit("the package has more than the limit of 50,000 folders")
	case w.bytes > MaxPackageBytes:
		return pastLimit("the package is larger than the limit of 1 GiB")
	}
	return nil
}

type limitError string

func (e limitError) Error() string { return string(e) }
func (limitError) Unwrap() error   { return ErrLimit }

func pastLimit(format string, args ...any) error { return limitError(fmt.Sprintf(format, args...)) }

// A Git LFS pointer is three short lines: a version, a SHA-256 and a size.
const (
	minPointerBytes = 126
	maxPointerBytes = 150
	pointerStart    = "version https://git-lfs.github.com/spec/v1"
)

func isLFSPointer(repo fs.FS, file File) bool {
	data, err := fs.ReadFile(repo, file.Source)
	return err == nil && bytes.HasPrefix(data, []byte(pointerStart))
}
