package git

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/plugrack/plugrack/fetch/safefile"

	"github.com/go-git/go-git/v5/plumbing"
)

// The cache is one flat folder of segments:
//
//	REPOSITORY-COMMIT-RANDOM  one download, made for that commit
//	REPOSITORY-kept-DIGEST    what Prune was last told to keep
//	tmp-RANDOM                a segment being written, or a folder that is being fetched into
//
// Repositories share nothing, so one can never serve another's private files.

func repositoryKey(rawURL string) string { return shortDigest(Origin(rawURL)) }

func shortDigest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// tempDir makes a folder in the cache, and opens it under a lock that tells Prune that its user lives.
func tempDir(cacheDir string) (*os.File, error) {
	if err := os.MkdirAll(cacheDir, 0o700); err != nil {
		return nil, cacheError(err)
	}
	path, err := os.MkdirTemp(cacheDir, tempPrefix)
	if err != nil {
		return nil, cacheError(err)
	}
	dir, err := os.Open(path)
	if err != nil {
		return nil, cacheError(err)
	}
	tryLock(dir, safefile.Shared)
	return dir, nil
}

// objects is a view of one repository's cache, on behalf of one commit.
// It keeps its segments open, so no other process can take an object from under it.
type objects struct {
	dir, repository string
	commit          plumbing.Hash

	mu       sync.RWMutex
	segments map[string]*segment
	index    map[plumbing.Hash]object
}

func newObjects(dir, repository string, commit plumbing.Hash) *objects {
	return &objects{
		dir: dir, repository: repository, commit: commit,
		segments: map[string]*segment{}, index: map[plumbing.Hash]object{},
	}
}

func (o *objects) ownPrefix() string { return o.repository + "-" + o.commit.String() + "-" }

// load takes in the segments that have appeared since the last call.
func (o *objects) load() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	// If a segment vanishes meanwhile, Prune has moved what matters into one that a second look finds.
	for range 3 {
		entries, err := os.ReadDir(o.dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		vanished := false
		for _, entry := range entries {
			name := entry.Name()
			if !strings.HasPrefix(name, o.repository) || o.segments[name] != nil {
				continue
			}
			s, records, err := openSegment(filepath.Join(o.dir, name))
			switch {
			case err == nil:
				o.add(name, s, records)
			case errors.Is(err, fs.ErrNotExist):
				vanished = true
			case !errors.Is(err, errDamaged):
				return err
			}
		}
		if !vanished {
			break
		}
	}
	return nil
}

func (o *objects) add(name string, s *segment, records []record) {
	if strings.HasPrefix(name, o.ownPrefix()) {
		// This commit may be about to be kept, which a Prune elsewhere cannot know yet.
		tryLock(s.file, safefile.Shared)
	}
	o.segments[name] = s
	if len(o.index) == 0 {
		o.index = make(map[plumbing.Hash]object, len(records))
	}
	for _, r := range records {
		o.index[r.id] = r.object
	}
}

// write publishes the objects that fill adds: all of them, or on error none.
func (o *objects) write(fill func(*segmentWriter) error) error {
	w, err := createSegment(o.dir)
	if err != nil {
		return err
	}
	if err := fill(w); err != nil || len(w.records) == 0 {
		w.discard()
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	name := o.ownPrefix() + rand.Text()[:10]
	if err := w.publish(name); err != nil {
		w.discard()
		return err
	}
	o.add(name, w.segment, w.records)
	return nil
}

// writePack is write for the answer to a request.
func (o *objects) writePack(request packRequest, fill func(*segmentWriter) error) error {
	return o.write(func(w *segmentWriter) error {
		err := fill(w)
		if err == nil && !request.mustHold.IsZero() && !w.holds(request.mustHold) {
			return errNotInPack
		}
		return err
	})
}

func (o *objects) find(id plumbing.Hash) (object, bool) {
	o.mu.RLock()
	defer o.mu.RUnlock()
	found, ok := o.index[id]
	return found, ok
}

func (o *objects) has(id plumbing.Hash) bool {
	_, ok := o.find(id)
	return ok
}

// stale reports whether a segment has been removed or cut short since it was opened.
func (o *objects) stale() bool {
	o.mu.RLock()
	defer o.mu.RUnlock()
	for _, s := range o.segments {
		if info, err := os.Stat(s.path); err != nil || info.Size() != s.size {
			return true
		}
	}
	return false
}

// release backdates this commit's downloads, which makes them too old for Prune to keep.
func (o *objects) release() {
	o.mu.RLock()
	defer o.mu.RUnlock()
	for name, s := range o.segments {
		if strings.HasPrefix(name, o.ownPrefix()) {
			_ = os.Chtimes(s.path, time.Time{}, time.Unix(1, 0))
			safefile.UnlockFile(s.file)
		}
	}
}

func (o *objects) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, s := range o.segments {
		_ = s.file.Close()
	}
}
