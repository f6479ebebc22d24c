package view

import (
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/fetch/safefile"
)

// Folder is the place of one view. Beside it lies an index, which tells what the plugin has written there since.
type Folder struct {
	Dir  string
	Leaf string // the one child of Dir that is the view; "" if Dir itself is
}

const indexSuffix = ".index"

// Root is the plugin's root folder.
func (f Folder) Root() string { return filepath.Join(f.Dir, f.Leaf) }

// Exists reports whether the view has been built to the end.
func (f Folder) Exists() bool {
	_, rootErr := os.Stat(f.Root())
	_, indexErr := os.Stat(f.Dir + indexSuffix)
	return rootErr == nil && indexErr == nil
}

// InUse reports whether a gateway that was started from the view still runs. Each holds a lock on the root.
func (f Folder) InUse() bool {
	root, err := os.Open(f.Root())
	if err != nil {
		return false
	}
	defer root.Close()
	_, err = safefile.LockFile(root, safefile.Exclusive|safefile.NoWait) // closing the file ends the lock
	return errors.Is(err, safefile.ErrLocked)
}

// Remove deletes the view, with whatever the plugin wrote there.
func (f Folder) Remove() error {
	return errors.Join(os.RemoveAll(f.Dir), os.RemoveAll(f.Dir+indexSuffix))
}

// A stamp changes whenever a file is written.
type stamp struct {
	Size     int64 `json:"s"`
	Modified int64 `json:"m"`
}

type stamps map[string]stamp

type index struct {
	Leaf  string `json:"leaf,omitempty"`
	Built stamps `json:"built"`
	// Sums tell a file that was only touched, as by a copy of the home folder, from one that was edited.
	Sums map[string]uint32 `json:"sums"`
	// Saved are the written files that have been passed on to another view, or kept as edits.
	Saved stamps `json:"saved,omitempty"`
}

// Folders returns the names of the views' folders in dir.
func Folders(dir string) []string {
	entries, _ := os.ReadDir(dir) // it may not exist yet
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// FolderAt returns the view that was built in dir.
func FolderAt(dir string) Folder {
	known, _ := safefile.ReadJSON[index](dir + indexSuffix) // without an index it has no leaf
	return Folder{Dir: dir, Leaf: known.Leaf}
}

func (f Folder) writeIndex(known index) error {
	data, err := json.Marshal(known)
	if err != nil {
		return err
	}
	return safefile.WriteCache(f.Dir+indexSuffix, data)
}

// create fills a folder beside f and renames it, so that no agent sees half a view.
func (f Folder) create(fill func(*tree) error) error {
	next := Folder{Dir: f.Dir + ".next", Leaf: f.Leaf}
	if err := os.RemoveAll(next.Dir); err != nil { // left by a crash
		return err
	}
	defer os.RemoveAll(next.Dir)
	if err := os.MkdirAll(filepath.Dir(next.Dir), 0o700); err != nil {
		return err
	}
	tree := newTree(next.Root())
	if err := fill(tree); err != nil {
		return err
	}
	built, err := scan(next.Root())
	if err != nil {
		return err
	}
	if f.Exists() {
		written, _, err := f.written()
		if err == nil {
			err = linkAll(next.Root(), f.Root(), slices.Collect(maps.Keys(written)))
		}
		if err != nil {
			return err
		}
	}
	if err := f.Remove(); err != nil {
		return err
	}
	if err := os.Rename(next.Dir, f.Dir); err != nil {
		return err
	}
	return f.writeIndex(index{Leaf: f.Leaf, Built: built, Sums: tree.sums})
}

func scan(root string) (stamps, error) {
	found := stamps{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&^fs.ModeSymlink != 0 {
			return nil //nolint:nilerr // a running plugin may delete what is being listed
		}
		if info, err := entry.Info(); err == nil {
			found[name] = stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
		}
		return nil
	})
	return found, err
}

// written returns the files that are not as the build left them.
func (f Folder) written() (stamps, index, error) {
	known, err := safefile.ReadJSON[index](f.Dir + indexSuffix)
	if err != nil || known.Built == nil {
		return nil, known, nil //nolint:nilerr // without an index, nothing tells them from the package's
	}
	present, err := scan(f.Root())
	maps.DeleteFunc(present, func(name string, now stamp) bool {
		built, ok := known.Built[name]
		return ok && (built == now || built.Size == now.Size && hasSum(filepath.Join(f.Root(), name), known.Sums[name]))
	})
	return present, known, err
}

func hasSum(path string, want uint32) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	return err == nil && sum.Sum32() == want
}

// CarryTo gives next, a view of the same version, what the plugin has written in f.
func (f Folder) CarryTo(next Folder) error {
	written, known, err := f.written()
	if err != nil {
		return err
	}
	// If next has been current before, what it passed on then is out of date, or has been deleted since.
	there, nextKnown, err := next.written()
	if err != nil {
		return err
	}
	for name, now := range there {
		_, packaged := nextKnown.Built[name]
		switch {
		case nextKnown.Saved[name] != now && now.Modified > written[name].Modified:
			delete(written, name) // a session that still runs there wrote it later
		case !packaged && nextKnown.Saved[name] == now:
			_ = os.Remove(filepath.Join(next.Root(), name))
		}
	}
	// An edit to a file that the switch changes must not undo the switch. It stays in f, to be saved.
	maps.DeleteFunc(written, func(name string, _ stamp) bool { return known.Sums[name] != nextKnown.Sums[name] })
	if len(written) == 0 {
		return nil
	}
	if err := linkAll(next.Root(), f.Root(), slices.Collect(maps.Keys(written))); err != nil {
		return err
	}
	known.Saved = written
	return f.writeIndex(known)
}

// Save passes keep the files that the plugin has written in f and that are not safe elsewhere yet.
func (f Folder) Save(keep func(root string, names []string) error) error {
	written, known, err := f.written()
	if err != nil {
		return err
	}
	var names []string
	for name, now := range written {
		if known.Saved[name] != now {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	if err := keep(f.Root(), names); err != nil {
		return err
	}
	known.Saved = written
	return f.writeIndex(known)
}

// Reuse prepares a view that has been current before. The plugin keeps the files that were saved from it.
func (f Folder) Reuse() error {
	known, err := safefile.ReadJSON[index](f.Dir + indexSuffix)
	if err != nil || len(known.Saved) == 0 {
		return err
	}
	known.Saved = nil
	return f.writeIndex(known)
}

// linkAll uses hard links, so that a session in the old view and one in the new share a file.
func linkAll(to, from string, names []string) error {
	tree := newTree(to)
	for _, name := range names {
		_ = os.Remove(filepath.Join(to, name))
		if err := tree.link(name, filepath.Join(from, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
