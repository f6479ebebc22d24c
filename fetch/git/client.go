// Package git reads one commit of a remote repository, without cloning it.
//
// It asks for objects by hash: first the commit's file list, then the content of just the
// paths that are wanted. What arrives is checked against its hash and cached. Plain HTTPS
// is spoken here; every other set-up is carried by the user's ssh or git (see route.go).
package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/plugrack/plugrack/fetch/internal/transfer"
	"github.com/plugrack/plugrack/fetch/redact"
	"github.com/plugrack/plugrack/fetch/web"
)

// Location is a place in a repository.
type Location struct {
	URL  string
	Ref  string // a branch, tag or full commit; empty is the default branch
	Path string // only read where its start may be the rest of a Ref with slashes
}

// Client fetches through one cache and shared connections. It is safe for concurrent
// use, and any number of processes may share a cache.
type Client struct {
	cacheDir   string
	timeouts   timeouts
	maxScratch int64 // bytes that one git fetch may write
	web        *web.Transport
	terminal   semaphore // it fits one question at a time
	configs    configCache
	objects    objectPool

	remotes registry[*remote]   // by URL
	hosts   registry[*host]     // by web origin or SSH host
	opening registry[semaphore] // by repository and commit
}

// NewClient returns a client that caches in cacheDir. It does no I/O.
func NewClient(cacheDir string) *Client {
	return &Client{
		cacheDir:   cacheDir,
		timeouts:   defaultTimeouts(),
		maxScratch: transfer.MaxDownload,
		web:        web.NewTransport(),
		terminal:   make(semaphore, 1),
	}
}

// Close ends the client's connections.
func (c *Client) Close() {
	for _, r := range c.remotes.all() {
		r.close()
	}
	c.web.CloseIdleConnections()
}

// Resolve returns the commit that at.Ref names now. A full commit hash resolves to itself, with no network.
func (c *Client) Resolve(ctx context.Context, at Location) (commit string, err error) {
	_, found, err := c.resolve(ctx, at)
	if err != nil {
		return "", at.wrap(err)
	}
	return found.commit.String(), nil
}

// Tags returns the names of the repository's tags that start with prefix.
func (c *Client) Tags(ctx context.Context, at Location, prefix string) ([]string, error) {
	if hasControl(prefix) {
		return nil, nil
	}
	r, err := c.remote(ctx, at.URL)
	if err != nil {
		return nil, at.wrap(err)
	}
	listed, err := r.listRefs(ctx, []string{tagPrefix + prefix})
	if err != nil {
		return nil, at.wrap(err)
	}
	return slices.DeleteFunc(listed.under(tagPrefix), func(name string) bool { return !strings.HasPrefix(name, prefix) }), nil
}

func (c *Client) resolve(ctx context.Context, at Location) (Location, ref, error) {
	if plumbing.IsHash(at.Ref) {
		return at, commitRef(plumbing.NewHash(at.Ref)), nil
	}
	r, err := c.remote(ctx, at.URL)
	if err != nil {
		return at, ref{}, err
	}
	return r.resolve(ctx, at)
}

// Open returns the files of a commit, or with an empty one, of at.Ref. Given a commit, at.Ref only says where
// to look, should the server refuse to send one by its hash. allFiles brings the content along with the list.
func (c *Client) Open(ctx context.Context, at Location, commit string, allFiles bool) (*FS, error) {
	if plumbing.IsHash(commit) {
		return c.open(ctx, at, commitRef(plumbing.NewHash(commit)), allFiles)
	}
	if commit != "" {
		return nil, at.wrap(transfer.Errorf(ErrNoRef, "%q is not a commit; give it in full, as 40 digits", commit))
	}
	resolved, found, err := c.resolve(ctx, at)
	if err != nil {
		return nil, at.wrap(err)
	}
	return c.open(ctx, resolved, found, allFiles)
}

func (c *Client) open(ctx context.Context, at Location, target ref, allFiles bool) (*FS, error) {
	// Of several plugins in one commit, the first fetches its file list and the others find that cached.
	opening := c.opening.get(Origin(at.URL)+"@"+target.commit.String(), func() semaphore { return make(semaphore, 1) })
	if err := opening.acquire(ctx); err != nil {
		return nil, err
	}
	defer opening.release()
	top, err := c.openSnapshot(ctx, at, target, allFiles)
	if err != nil {
		return nil, err
	}
	return newFS(top), nil
}

// wrap names the repository in front of err.
func (l Location) wrap(err error) error {
	shown := redact.URL(l.URL)
	if strings.Contains(err.Error(), shown+":") || strings.Contains(err.Error(), strconv.Quote(shown)) {
		return err
	}
	return fmt.Errorf("%s: %w", ShortName(l.URL), err)
}

// registry holds one value for each key, for the life of a client.
type registry[T any] struct{ values sync.Map }

func (r *registry[T]) find(key string) (value T, ok bool) {
	found, _ := r.values.Load(key)
	value, ok = found.(T)
	return value, ok
}

// get may call create for a key that has a value, and drop the result.
func (r *registry[T]) get(key string, create func() T) T {
	if value, ok := r.find(key); ok {
		return value
	}
	value, _ := r.values.LoadOrStore(key, create())
	return value.(T)
}

func (r *registry[T]) all() (values []T) {
	for _, value := range r.values.Range {
		values = append(values, value.(T))
	}
	return values
}
