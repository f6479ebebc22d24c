package git

import (
	"context"
	"crypto/x509"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/fetch/internal/transfer"
)

type files = fetchtest.Files

func TestMain(m *testing.M) {
	// Go reads the system's authorities once. Have it do so before a test names the test server's in SSL_CERT_FILE.
	_, _ = x509.SystemCertPool()
	for _, name := range []string{"GIT_ASKPASS", "SSH_ASKPASS", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy", "NO_PROXY", "no_proxy"} {
		_ = os.Unsetenv(name)
	}
	m.Run()
}

// serve starts a server that stands in for GitHub, with one empty repository.
func serve(tb testing.TB, o fetchtest.Options) (*fetchtest.Server, *fetchtest.Repo) {
	tb.Helper()
	server := fetchtest.New(tb, o)
	server.Setenv(tb)
	return server, server.Repo(tb, "acme/tools")
}

func newClient(tb testing.TB) *Client { return clientAt(tb, tb.TempDir()) }

func clientAt(tb testing.TB, dir string) *Client {
	c := NewClient(dir)
	c.timeouts.backoff = time.Millisecond
	tb.Cleanup(c.Close)
	return c
}

// location reads URL#REF, where OWNER/NAME stands for a URL on GitHub.
func location(text string) Location {
	url, ref, _ := strings.Cut(text, "#")
	if IsShorthand(url) {
		url = GitHubURL + url
	}
	return Location{URL: url, Ref: ref}
}

func open(tb testing.TB, c *Client, text string) *FS {
	tb.Helper()
	return openAt(tb, c, location(text), false)
}

func openWhole(tb testing.TB, c *Client, text string) *FS {
	tb.Helper()
	return openAt(tb, c, location(text), true)
}

func openAt(tb testing.TB, c *Client, at Location, allFiles bool) *FS {
	tb.Helper()
	tree, err := c.Open(tb.Context(), at, "", allFiles)
	must(tb, err)
	tb.Cleanup(tree.Close)
	return tree
}

func openError(ctx context.Context, tb testing.TB, c *Client, text string) error {
	tb.Helper()
	tree, err := c.Open(ctx, location(text), "", false)
	if err != nil {
		return err
	}
	defer tree.Close()
	return tree.Fetch(ctx, ".")
}

func background(tb testing.TB) context.Context { return transfer.WithBudget(tb.Context(), 1<<20) }

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// wantError checks an error's cause, if one is given, and its words.
func wantError(tb testing.TB, err, cause error, words ...string) {
	tb.Helper()
	if err == nil || (cause != nil && !errors.Is(err, cause)) {
		tb.Fatalf("got error %v, want %v", err, cause)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			tb.Errorf("error %q does not say %q", err, word)
		}
	}
}

func wantContent(tb testing.TB, tree fs.FS, name, want string) {
	tb.Helper()
	got, err := fs.ReadFile(tree, name)
	must(tb, err)
	if string(got) != want {
		tb.Errorf("%s holds %.80q, want %.80q", name, got, want)
	}
}

// wantFetched fetches one file, and checks it.
func wantFetched(tb testing.TB, tree *FS, name, want string) {
	tb.Helper()
	must(tb, tree.Fetch(tb.Context(), name))
	wantContent(tb, tree, name, want)
}

func wantRequests(tb testing.TB, server *fetchtest.Server, want int) {
	tb.Helper()
	if got := server.Requests(); got != want {
		tb.Errorf("made %d requests, want %d", got, want)
	}
	server.Reset()
}

// noise returns bytes that do not compress.
func noise(seed byte, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return string(data)
}

func cacheSize(tb testing.TB, c *Client) (size int64, count int) {
	tb.Helper()
	listed, _ := c.list()
	for _, f := range listed {
		size += f.Size()
	}
	return size, len(listed)
}

func appendConfig(tb testing.TB, server *fetchtest.Server, text string) {
	tb.Helper()
	old, err := os.ReadFile(server.ConfigFile())
	must(tb, err)
	must(tb, os.WriteFile(server.ConfigFile(), append(old, text...), 0o600))
}

func writeScript(tb testing.TB, name, body string) string {
	tb.Helper()
	file := filepath.Join(tb.TempDir(), name)
	must(tb, os.WriteFile(file, []byte("#!/bin/sh\n"+body), 0o700))
	return file
}

func TestOneFolderTakesThreeRequestsAndNoOtherContent(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	commit := repo.Commit(files{"git/a.md": "a", "git/sub/b.md": "b", "github/large": noise(1, 1<<20)})
	dir := t.TempDir()

	tree := open(t, clientAt(t, dir), "acme/tools")
	_, err := fs.ReadFile(tree, "git/a.md")
	wantError(t, err, ErrNotFetched)
	must(t, tree.Fetch(t.Context(), "./git/", "absent"))
	wantContent(t, tree, "git/sub/b.md", "b")
	if tree.Commit() != commit || server.Bytes() > 20_000 || server.Connections() != 1 {
		t.Errorf("commit %s in %d bytes over %d connections", tree.Commit(), server.Bytes(), server.Connections())
	}
	wantRequests(t, server, 3)

	wantFetched(t, open(t, clientAt(t, dir), "acme/tools#"+commit), "git/a.md", "a")
	wantRequests(t, server, 0)
}

func TestAllFilesAtACommitTakesOneRequest(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	commit := repo.Commit(files{"a": "a", "link": fetchtest.Symlink("a")})
	wantFetched(t, openWhole(t, newClient(t), "acme/tools#"+commit), "link", "a")
	wantRequests(t, server, 1)
}

func TestOneCommitOpenedInParallelIsFetchedOnce(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	commit := repo.Commit(files{"a": "a"})
	client := newClient(t)
	var opens errgroup.Group
	for range 8 {
		opens.Go(func() error {
			tree, err := client.Open(t.Context(), Location{URL: repo.URL}, commit, false)
			if err != nil {
				return err
			}
			tree.Close()
			return nil
		})
	}
	must(t, opens.Wait())
	wantRequests(t, server, 1)
}
