// Package fetch turns a source into files, without cloning.
//
// From a git server it asks for objects by hash: first one commit's file list,
// then the content of just the paths that are wanted. What arrives is checked
// against its hash and cached. A local folder gives the same Tree.
package fetch

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
)

// Client fetches through one cache and shared connections. It is safe for concurrent
// use, and any number of processes may share a cache.
type Client struct {
	cacheDir  string
	patience  patience
	prompting turn

	mu      sync.Mutex
	remotes map[string]*remote
	web     map[route]*pool
	opening map[string]turn // by repository and commit
}

// NewClient returns a client that caches in cacheDir. It does no I/O.
func NewClient(cacheDir string) *Client {
	return &Client{
		cacheDir:  filepath.Join(cacheDir, "objects"),
		patience:  defaultPatience(),
		prompting: newTurn(),
		remotes:   map[string]*remote{},
		web:       map[route]*pool{},
		opening:   map[string]turn{},
	}
}

// Close ends the client's connections.
func (c *Client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.remotes {
		r.transport.close()
	}
	for _, t := range c.web {
		t.CloseIdleConnections()
	}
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
	_, found, err := c.resolve(ctx, src)
	if err != nil {
		return "", src.failed(err)
	}
	return found.commit.String(), nil
}

func (c *Client) resolve(ctx context.Context, src Source) (Source, ref, error) {
	if plumbing.IsHash(src.Ref) {
		id := plumbing.NewHash(src.Ref)
		return src, ref{id, id}, nil
	}
	r, err := c.remote(src)
	if err != nil {
		return src, ref{}, err
	}
	return r.resolve(ctx, src)
}

// Open returns the files of src, rooted at the top of the repository or folder, whatever src.Path says.
// If src.Ref is a full commit hash that is cached, it needs no network.
func (c *Client) Open(ctx context.Context, src Source, options ...Option) (*Tree, error) {
	if src.Local() {
		return openFolder(src)
	}
	resolved, found, err := c.resolve(ctx, src)
	if err != nil {
		return nil, src.failed(err)
	}
	return c.openTree(ctx, resolved, found, options)
}

// OpenAt is Open at a known commit; with an empty one, it is just Open.
// src.Ref only says where to look, should the server refuse to send a commit by its hash.
func (c *Client) OpenAt(ctx context.Context, src Source, commit string, options ...Option) (*Tree, error) {
	if src.Local() || commit == "" {
		return c.Open(ctx, src, options...)
	}
	if !plumbing.IsHash(commit) {
		return nil, src.failed(because(ErrNoRef, "%q is not a commit; give it in full, as 40 digits", commit))
	}
	id := plumbing.NewHash(commit)
	return c.openTree(ctx, src, ref{id, id}, options)
}

func (c *Client) openTree(ctx context.Context, src Source, at ref, options []Option) (*Tree, error) {
	// Of several plugins in one commit, the first fetches its file list and the others find that cached.
	opening := c.turnToOpen(src, at.commit)
	if err := opening.take(ctx); err != nil {
		return nil, err
	}
	top, err := c.openSnapshot(ctx, src, at, slices.Contains(options, AllFiles))
	opening.give()
	if err != nil {
		return nil, err
	}
	git := newGitFS(top)
	return &Tree{fsys: git, git: git, source: src}, nil
}

func (c *Client) turnToOpen(src Source, commit plumbing.Hash) turn {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := src.Origin() + "@" + commit.String()
	if c.opening[key] == nil {
		c.opening[key] = newTurn()
	}
	return c.opening[key]
}

// failed names the repository in front of err.
func (s Source) failed(err error) error {
	if err == nil {
		return nil
	}
	name := Source{URL: s.URL}.String()
	if strings.Contains(err.Error(), redact(s.URL)+":") || strings.Contains(err.Error(), strconv.Quote(redact(s.URL))) {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func (c *Client) remote(src Source) (*remote, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r := c.remotes[src.URL]; r != nil {
		return r, nil
	}
	t, err := c.newTransport(src.URL)
	if err != nil {
		return nil, err
	}
	_, overHTTP := t.(*httpsTransport)
	c.remotes[src.URL] = &remote{origin: src.Origin(), transport: t, patience: c.patience, hopeful: overHTTP}
	return c.remotes[src.URL], nil
}

func (c *Client) newTransport(given string) (transport, error) {
	// A URL may come from a catalog, and never have passed ParseSource.
	if _, err := parseAddress(given); err != nil {
		return nil, err
	}
	config, err := loadGitConfig(given)
	if err != nil {
		return nil, err
	}
	// The user's own rules may do what a source may not: lead to a folder, or add a login.
	target := config.rewrite(given)
	if dir := strings.TrimPrefix(target, "file://"); filepath.IsAbs(dir) {
		return c.newPipeTransport(func(bool) []string { return []string{"git", "upload-pack", dir} }), nil
	}
	var user *url.Userinfo
	if strings.HasPrefix(target, "http") {
		target, user = cutLogin(target)
	}
	addr, err := parseAddress(target)
	switch {
	case err != nil:
		return nil, fmt.Errorf("after insteadOf in your git config, %w", err)
	case addr.web == nil:
		return c.newPipeTransport(func(prompts bool) []string { return sshCommand(config, addr, prompts) }), nil
	default:
		return newHTTPSTransport(c, config, addr.web, &login{remote: given, user: user, turn: c.prompting}), nil
	}
}

func (c *Client) pool(r route) (*pool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t := c.web[r]; t != nil {
		return t, nil
	}
	t, err := r.newPool(c.prompting)
	if err == nil {
		c.web[r] = t
	}
	return t, err
}
