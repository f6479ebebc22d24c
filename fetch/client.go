// Package fetch turns a source into files: a commit of a git repository, which is never cloned, or a local folder.
// Both give the same Tree.
package fetch

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/fetch/git"
)

// Client fetches through one cache and shared connections. It is safe for concurrent
// use, and any number of processes may share a cache.
type Client struct{ git *git.Client }

// NewClient returns a client that caches in cacheDir. It does no I/O.
func NewClient(cacheDir string) *Client {
	return &Client{git: git.NewClient(filepath.Join(cacheDir, "objects"))}
}

// Close ends the client's connections.
func (c *Client) Close() error {
	c.git.Close()
	return nil
}

// Option changes what opening a commit fetches.
type Option int

// AllFiles brings every file's content along with the file list, which saves a round trip when
// the whole repository is wanted. It has no effect on a commit that is cached.
const AllFiles Option = 1

// Resolve returns the commit that src.Ref names now, or "" for a local folder.
// A full commit hash resolves to itself, with no network.
func (c *Client) Resolve(ctx context.Context, src Source) (commit string, err error) {
	if src.Local() {
		return "", nil
	}
	return c.git.Resolve(ctx, src.location())
}

// Tags returns the names of the tags of src that start with prefix. A local folder has none.
func (c *Client) Tags(ctx context.Context, src Source, prefix string) ([]string, error) {
	if src.Local() {
		return nil, nil
	}
	return c.git.Tags(ctx, src.location(), prefix)
}

// Commit is one line of a log.
type Commit = git.Commit

// Log returns the commits after from and up to to that change src.Path, newest first. It follows first parents, for
// at most 200 commits, and caches nothing. more reports that the list is cut short, by that bound or by limit.
// It fails on a server without filters, and with ErrNoRef if the whole history of to lacks from.
func (c *Client) Log(ctx context.Context, src Source, from, to string, limit int) (commits []Commit, more bool, err error) {
	return c.git.Log(ctx, src.location(), from, to, limit)
}

// Open returns the files of src, rooted at the top of the repository or folder, whatever src.Path says.
// If src.Ref is a full commit hash that is cached, it needs no network.
func (c *Client) Open(ctx context.Context, src Source, options ...Option) (*Tree, error) {
	return c.OpenAt(ctx, src, "", options...)
}

// OpenAt is Open at a known commit; with an empty one, it is just Open.
// src.Ref only says where to look, should the server refuse to send a commit by its hash.
func (c *Client) OpenAt(ctx context.Context, src Source, commit string, options ...Option) (*Tree, error) {
	if src.Local() {
		return openFolder(src)
	}
	files, err := c.git.Open(ctx, src.location(), commit, slices.Contains(options, AllFiles))
	if err != nil {
		return nil, err
	}
	at := files.Location()
	return &Tree{fsys: files, git: files, source: Source{URL: at.URL, Ref: at.Ref, Path: at.Path}}, nil
}

// Keep names a commit whose file list Prune must keep, along with the content under Paths.
type Keep struct {
	Source Source
	Commit string
	Paths  []string
	// Names are base names, such as plugin.json. Such files stay wherever they lie, if they are cached.
	Names []string
}

// Prune drops from the cache what keep does not name: at once if it was released, or was
// fetched for another commit of a kept repository, and otherwise by age and size.
// It clears what killed processes left, and never disturbs an open Tree.
func (c *Client) Prune(keep []Keep) error {
	var commits []git.Keep
	for _, k := range keep {
		if !k.Source.Local() {
			commits = append(commits, git.Keep{URL: k.Source.URL, Commit: k.Commit, Paths: k.Paths, Names: k.Names})
		}
	}
	return c.git.Prune(commits)
}

// Trim is Prune for a caller that has changed nothing, and reads no download. It clears what killed
// processes left, and holds the downloads of repositories that the last Prune did not keep to their bounds.
func (c *Client) Trim() error { return c.git.Trim() }
