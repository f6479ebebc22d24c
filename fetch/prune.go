package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Downloads that nothing keeps, mostly from looking at plugins, stay within these bounds.
const (
	leftoverAge   = 3 * 24 * time.Hour
	leftoverBytes = 64 << 20
	leftoverFiles = 256
)

const keptLabel = "kept"

// Keep names a commit whose file list Prune must keep, along with the content under Paths.
type Keep struct {
	Source Source
	Commit string
	Paths  []string
	// Names are base names, such as plugin.json. Such files stay wherever they lie, if they are cached.
	Names []string
}

// cacheFile is a segment as a listing of the cache shows it.
type cacheFile struct {
	fs.FileInfo
	path              string
	repository, label string // label is a commit, or keptLabel
}

// Prune drops from the cache what keep does not name: at once if it was released, or was
// fetched for another commit of a kept repository, and otherwise by age and size.
// It clears what killed processes left, and never disturbs an open Tree.
func (c *Client) Prune(keep []Keep) error {
	dir, err := os.Open(c.cacheDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer dir.Close()
	// One at a time, or each could remove what the other has just gathered.
	_ = syscall.Flock(int(dir.Fd()), syscall.LOCK_EX)

	kept := map[string][]Keep{}
	for _, k := range keep {
		if !k.Source.Local() && plumbing.IsHash(k.Commit) {
			kept[repositoryKey(k.Source)] = append(kept[repositoryKey(k.Source)], k)
		}
	}
	var problems []error
	for repository, keeps := range kept {
		if err := c.gather(repository, keeps); err != nil {
			problems = append(problems, keeps[0].Source.failed(err))
			kept[repository] = nil
		}
	}
	return errors.Join(append(problems, c.sweep(kept))...)
}

// sweep removes downloads and dead temporary files. It leaves alone a repository whose keeps are nil.
func (c *Client) sweep(kept map[string][]Keep) error {
	files, err := c.list()
	if err != nil {
		return err
	}
	slices.SortFunc(files, func(a, b cacheFile) int { return b.ModTime().Compare(a.ModTime()) })
	var bytes, count int64
	for _, f := range files {
		keeps, isKept := kept[f.repository]
		switch {
		case strings.HasPrefix(f.Name(), tempPrefix):
			// An empty one may be so new that its writer has not locked it yet.
			if f.Size() == 0 && time.Since(f.ModTime()) < time.Minute {
				continue
			}
		case isKept && (keeps == nil || f.label == keptLabel):
			continue
		case f.label == keptLabel:
		case isKept && !slices.ContainsFunc(keeps, func(k Keep) bool { return strings.EqualFold(k.Commit, f.label) }):
		case time.Since(f.ModTime()) < leftoverAge && bytes+f.Size() <= leftoverBytes && count < leftoverFiles:
			bytes, count = bytes+f.Size(), count+1
			continue
		}
		err = cmp.Or(err, removeUnlessHeld(f.path))
	}
	return err
}

func (c *Client) list() ([]cacheFile, error) {
	entries, err := os.ReadDir(c.cacheDir)
	var files []cacheFile
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			repository, rest, _ := strings.Cut(entry.Name(), "-")
			label, _, _ := strings.Cut(rest, "-")
			files = append(files, cacheFile{info, filepath.Join(c.cacheDir, entry.Name()), repository, label})
		}
	}
	return files, err
}

func removeUnlessHeld(path string) error {
	f, err := os.Open(path)
	if err == nil {
		defer f.Close()
		if flock(f, syscall.LOCK_EX) {
			err = os.Remove(path)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// gather copies all that keeps name into one segment, after which the repository's other segments are free to go.
// Its name is a digest of keeps, so a Prune with nothing new to do reads nothing.
func (c *Client) gather(repository string, keeps []Keep) error {
	var wishes []string
	for _, k := range keeps {
		wishes = append(wishes, fmt.Sprintf("%s %q %q", k.Commit, k.Paths, k.Names))
	}
	slices.Sort(wishes)
	prefix := repository + "-" + keptLabel + "-"
	name := prefix + shortDigest(strings.Join(wishes, "\n"))
	if _, err := os.Stat(filepath.Join(c.cacheDir, name)); err == nil {
		return nil
	}
	cached := newObjects(c.cacheDir, repository, plumbing.ZeroHash)
	defer cached.close()
	if err := cached.load(); err != nil {
		return err
	}
	live, whole := liveObjects(cached, keeps)
	if !whole {
		// Under another name, so that the next Prune looks for the rest.
		name += fmt.Sprint("-", len(live))
	}
	if cached.segments[name] == nil && len(live) > 0 {
		if err := writeKept(c.cacheDir, name, live); err != nil {
			return err
		}
	}
	stillNeeded := map[*segment]bool{}
	for id, o := range cached.index {
		if _, isLive := live[id]; !isLive {
			stillNeeded[o.segment] = true
		}
	}
	for other, s := range cached.segments {
		if other != name && (strings.HasPrefix(other, prefix) || !stillNeeded[s]) {
			_ = os.Remove(s.path)
		}
	}
	return nil
}

// liveObjects returns what the cache has of what keeps name, and whether that is all of it.
func liveObjects(cached *objects, keeps []Keep) (live map[plumbing.Hash]object, whole bool) {
	live, whole = map[plumbing.Hash]object{}, true
	mark := func(id plumbing.Hash) bool {
		o, ok := cached.find(id)
		if ok {
			live[id] = o
		}
		return ok
	}
	for _, k := range keeps {
		s := newSnapshot(cached, plumbing.NewHash(k.Commit))
		if s.read() != nil {
			whole = false
			continue
		}
		mark(plumbing.NewHash(k.Commit))
		mark(s.commit)
		for id := range s.survey.trees {
			mark(id)
			for _, file := range named(cached, id, k.Names) {
				mark(file)
			}
		}
		// Symlinks are part of the file list: Borrow cannot supply them.
		for id := range s.survey.links {
			mark(id)
		}
		newGitFS(s).walk(k.Paths, func(n node) { whole = mark(n.id) && whole })
	}
	return live, whole
}

// named returns the files of one tree that have one of names.
func named(cached *objects, tree plumbing.Hash, names []string) (files []plumbing.Hash) {
	if len(names) == 0 {
		return nil
	}
	data, _ := cached.metadata(tree, plumbing.TreeObject) // The survey has just read it.
	_ = scanTree(data, func(name []byte, mode filemode.FileMode, id plumbing.Hash) error {
		if mode.IsFile() && slices.Contains(names, string(name)) {
			files = append(files, id)
		}
		return nil
	})
	return files
}

func writeKept(dir, name string, live map[plumbing.Hash]object) error {
	w, err := createSegment(dir)
	if err != nil {
		return err
	}
	for id, o := range live {
		if err = w.copy(record{id, o}); err != nil {
			break
		}
	}
	if err == nil {
		err = w.publish(name)
	}
	if err != nil {
		w.discard()
		return err
	}
	return w.segment.file.Close()
}
