package git

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// gather copies all that keeps name into one segment, after which the repository's other segments are free to go.
// Its name is a digest of keeps, so a Prune with nothing new to do reads nothing.
func (c *Client) gather(repository string, keeps []Keep) error {
	var lines []string
	for _, k := range keeps {
		lines = append(lines, fmt.Sprintf("%s %q %q", k.Commit, k.Paths, k.Names))
	}
	slices.Sort(lines)
	prefix := repository + "-" + keptLabel + "-"
	name := prefix + shortDigest(strings.Join(lines, "\n"))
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
	live = map[plumbing.Hash]object{}
	whole = true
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
			for _, file := range filesNamed(cached, id, k.Names) {
				mark(file)
			}
		}
		// Symlinks are part of the file list: Borrow cannot supply them.
		for id := range s.survey.links {
			mark(id)
		}
		newFS(s).walk(k.Paths, func(n node) { whole = mark(n.id) && whole })
	}
	return live, whole
}

// filesNamed returns the files of one tree that have one of names.
func filesNamed(cached *objects, tree plumbing.Hash, names []string) (files []plumbing.Hash) {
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
		err = w.copy(record{id, o})
		if err != nil {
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
