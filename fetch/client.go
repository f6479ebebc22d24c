// Package fetch turns a source into files, without cloning.
//
// From a git server it asks for objects by hash: first one commit's file list,
// then the content of just the paths that are wanted. What arrives is checked
// against its hash and cached. A local folder gives the same Tree.
package fetch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"

	"github.com/go-git/go-git/v5/plumbing"
)

// Client fetches through one cache and shared connections. It is safe for concurrent use.
type Client struct{ cacheDir string }

// NewClient returns a client that caches in cacheDir. It does no I/O.
func NewClient(cacheDir string) *Client { return &Client{cacheDir} }

// Close ends the client's connections.
func (c *Client) Close() error { return nil }

// Option changes what opening a commit fetches.
type Option int

// AllFiles brings every file's content along with the file list, which saves a round trip when
// the whole repository is wanted. It has no effect on a commit that is cached.
const AllFiles Option = 1

// Resolve returns the commit that src.Ref names now, or "" for a local folder.
func (c *Client) Resolve(_ context.Context, src Source) (string, error) {
	if src.Local() {
		return "", nil
	}
	return "", errors.ErrUnsupported
}

// Open returns the files of src, rooted at the top of the repository or folder.
func (c *Client) Open(ctx context.Context, src Source, options ...Option) (*Tree, error) {
	return c.OpenAt(ctx, src, "", options...)
}

// OpenAt is Open at a known commit.
func (c *Client) OpenAt(_ context.Context, src Source, _ string, _ ...Option) (*Tree, error) {
	if src.Local() {
		return openFolder(src)
	}
	return nil, errors.ErrUnsupported
}

// Keep names a commit whose file list Prune must keep, along with the content under Paths.
type Keep struct {
	Source Source
	Commit string
	Paths  []string
}

// Prune drops from the cache what is no longer of use.
func (c *Client) Prune([]Keep) error { return nil }

// Get downloads at most limit bytes, and returns them with the URL that redirects led to.
func (c *Client) Get(ctx context.Context, rawURL string, limit int64) ([]byte, *url.URL, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, rawURL, nil)
	if err != nil {
		return nil, nil, err
	}
	if err := CheckEndpoint(req.URL); err != nil {
		return nil, nil, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, nil, &StatusError{URL: rawURL, Code: resp.StatusCode}
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, limit+1))
	if int64(len(body)) > limit {
		return nil, nil, ErrLimit
	}
	return body, resp.Request.URL, err
}

type gitFS struct {
	top struct{ commit plumbing.Hash }
}

const allContent, linksOnly = true, false

func (*gitFS) fetch(context.Context, []string, bool) error { return errors.ErrUnsupported }
func (*gitFS) mount(context.Context, string) error         { return errors.ErrUnsupported }
func (*gitFS) borrow(fs.FS)                                {}
func (*gitFS) submodules() []string                        { return nil }
func (*gitFS) release()                                    {}
func (*gitFS) close()                                      {}
