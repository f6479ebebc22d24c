package git

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/plugrack/plugrack/fetch/safefile"

	"github.com/go-git/go-git/v5/plumbing"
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
	URL    string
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

// Prune drops from the cache what keep does not name. See fetch.Client.Prune.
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
	_, _ = safefile.LockFile(dir, safefile.Exclusive)

	kept := map[string][]Keep{}
	for _, k := range keep {
		if plumbing.IsHash(k.Commit) {
			repository := repositoryKey(k.URL)
			kept[repository] = withKeep(kept[repository], k)
		}
	}
	var problems []error
	for repository, keeps := range kept {
		if err := c.gather(repository, keeps); err != nil {
			problems = append(problems, Location{URL: keeps[0].URL}.wrap(err))
			kept[repository] = nil
		}
	}
	return errors.Join(append(problems, c.sweep(kept))...)
}

// withKeep has one Keep for each commit, so that its file list is read once however many plugins come from it.
func withKeep(keeps []Keep, k Keep) []Keep {
	i := slices.IndexFunc(keeps, func(other Keep) bool { return strings.EqualFold(other.Commit, k.Commit) })
	if i < 0 {
		return append(keeps, k)
	}
	keeps[i].Paths = slices.Concat(keeps[i].Paths, k.Paths)
	keeps[i].Names = slices.Concat(keeps[i].Names, k.Names)
	return keeps
}

// Trim is Prune with what the last one kept, and reads no download.
func (c *Client) Trim() error {
	files, err := c.list()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	kept := map[string][]Keep{}
	for _, f := range files {
		if f.label == keptLabel {
			kept[f.repository] = nil
		}
	}
	return errors.Join(err, c.sweep(kept))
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
			// An empty one, or a folder, may be so new that its writer has not locked it yet.
			if (f.Size() == 0 || f.IsDir()) && time.Since(f.ModTime()) < time.Minute {
				continue
			}
		case isKept && (keeps == nil || f.label == keptLabel):
			continue
		case f.label == keptLabel:
		case isKept && !slices.ContainsFunc(keeps, func(k Keep) bool { return strings.EqualFold(k.Commit, f.label) }):
		case time.Since(f.ModTime()) < leftoverAge && bytes+f.Size() <= leftoverBytes && count < leftoverFiles:
			bytes += f.Size()
			count++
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
		if info, err := entry.Info(); err == nil && (info.Mode().IsRegular() || strings.HasPrefix(entry.Name(), tempPrefix)) {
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
		free := tryLock(f, safefile.Exclusive)
		if free {
			err = os.RemoveAll(path)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
