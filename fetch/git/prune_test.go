package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

func keepOf(tree *FS, paths ...string) []Keep {
	return []Keep{{URL: tree.Location().URL, Commit: tree.Commit(), Paths: paths}}
}

func TestPruneKeepsWhatIsNamedAndDropsWhatIsReleased(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	commit := repo.Commit(files{"sparse/link": symlink("../shared"), "shared": "s", "installed": noise(1, 100_000)})
	c := newClient(t)
	tree := open(t, c, "acme/tools")
	must(t, c.Prune(keepOf(tree, "sparse")))
	must(t, tree.Fetch(t.Context(), "."))
	tree.Release()
	must(t, c.Prune(keepOf(tree, "sparse")))
	if size, count := cacheSize(t, c); size > 2000 || count != 1 {
		t.Errorf("the cache holds %d files of %d bytes", count, size)
	}
	wantContent(t, tree, "installed", noise(1, 100_000))

	server.Reset()
	wantFetched(t, open(t, c, "acme/tools#"+commit), "sparse/link", "s")
	wantRequests(t, server, 0)

	must(t, c.Prune(nil))
	if _, count := cacheSize(t, c); count != 0 {
		t.Errorf("with nothing kept the cache holds %d files", count)
	}
}

func TestPruneKeepsCachedFilesByName(t *testing.T) {
	_, repo := serve(t, fetchtest.Options{})
	commit := repo.Commit(files{"a/plugin.json": "a", "a/other": "other", "never/plugin.json": "never fetched"})
	c := newClient(t)
	tree := open(t, c, "acme/tools")
	must(t, tree.Fetch(t.Context(), "a"))
	tree.Release()
	must(t, c.Prune([]Keep{{URL: tree.Location().URL, Commit: commit, Names: []string{"plugin.json"}}}))
	tree = open(t, c, "acme/tools#"+commit)
	wantContent(t, tree, "a/plugin.json", "a")
	_, err := tree.Open("a/other")
	wantError(t, err, ErrNotFetched)
}

func TestPruneDropsSupersededCommitsButNotOneThatIsOpen(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	c := newClient(t)
	var keep []Keep
	for i := range byte(5) {
		repo.Commit(files{"catalog": "the same", "looked-at": noise(i, 50_000)})
		tree := open(t, c, "acme/tools")
		must(t, tree.Fetch(t.Context(), "."))
		must(t, c.Prune(keep)) // as another process would, knowing only the earlier commit
		keep = keepOf(tree, "catalog")
		tree.Close()
		must(t, c.Prune(keep))
	}
	if size, _ := cacheSize(t, c); size > 60_000 {
		t.Errorf("the cache holds %d bytes", size)
	}
	server.Reset()
	must(t, openError(t.Context(), t, c, "acme/tools#"+keep[0].Commit))
	wantRequests(t, server, 0)
}

func TestPruneBoundsLeftoversAndClearsAfterTheDead(t *testing.T) {
	c := newClient(t)
	living, err := createSegment(c.cacheDir)
	must(t, err)
	defer living.discard()
	stays := map[string]bool{}
	add := func(name string, size int64, age time.Duration, stay bool) {
		file := filepath.Join(c.cacheDir, name)
		f, err := os.OpenFile(file, os.O_CREATE|os.O_WRONLY, 0o600)
		must(t, err)
		must(t, errors.Join(f.Truncate(size), f.Close(), os.Chtimes(file, time.Time{}, time.Now().Add(-age))))
		stays[name] = stay
	}
	add(filepath.Base(living.segment.path), 1, time.Hour, true)
	add(tempPrefix+"killed", 1, 0, false)
	add("r-c-recent", leftoverBytes*2/3, time.Minute, true)
	add("r-c-earlier", leftoverBytes*2/3, time.Hour, false)
	add("r-c-old", 1, leftoverAge+time.Hour, false)
	killed := filepath.Join(c.cacheDir, tempPrefix+"scratch")
	must(t, os.MkdirAll(filepath.Join(killed, "objects"), 0o700))
	must(t, os.Chtimes(killed, time.Time{}, time.Now().Add(-time.Hour)))
	stays[filepath.Base(killed)] = false
	must(t, c.Prune(nil))
	for name, want := range stays {
		if _, err := os.Stat(filepath.Join(c.cacheDir, name)); (err == nil) != want {
			t.Errorf("%s: stays is %t, want %t", name, err == nil, want)
		}
	}
}

func TestDamagedCacheIsFetchedAgain(t *testing.T) {
	_, repo := serve(t, fetchtest.Options{})
	content := noise(1, 10_000)
	repo.Commit(files{"a": content})
	c := newClient(t)
	for name, damage := range map[string]func([]byte) []byte{
		"cut short": func(data []byte) []byte { return data[:len(data)/2] },
		"emptied":   func([]byte) []byte { return nil },
		"first bit": func(data []byte) []byte { data[0] ^= 1; return data },
	} {
		must(t, os.RemoveAll(c.cacheDir))
		wantFetched(t, open(t, c, "acme/tools"), "a", content)
		listed, _ := c.list()
		for _, f := range listed {
			data, err := os.ReadFile(f.path)
			must(t, err)
			must(t, os.WriteFile(f.path, damage(data), 0o600))
		}
		tree := open(t, c, "acme/tools")
		must(t, tree.Fetch(t.Context(), "a"))
		if _, err := fs.ReadFile(tree, "a"); name == "first bit" {
			wantError(t, err, errDamaged, c.cacheDir, "try again")
			tree = open(t, c, "acme/tools")
		}
		wantFetched(t, tree, "a", content)
	}
}

func TestDiskThatTakesNoMoreLeavesNothing(t *testing.T) {
	c, tree := serveFaulty(t, false, 0, nil)
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	// The limit is set once the server has started, which would inherit it.
	full := WithProgress(t.Context(), func(Progress) {
		_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: largeSize * 9 / 10, Max: limit.Max})
	})
	err := tree.Fetch(full, ".")
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	wantError(t, err, errCache, c.cacheDir)
	wantOnlyTheFileList(t, c)
	must(t, tree.Fetch(t.Context(), "."))
}

func TestManyClientsShareACacheWhileItIsPruned(t *testing.T) {
	_, repo := serve(t, fetchtest.Options{})
	content := files{}
	for i := range 6 {
		content[fmt.Sprint(i)] = noise(byte(i), 5000)
	}
	src := location("acme/tools#" + repo.Commit(content))
	dir := t.TempDir()
	var group errgroup.Group
	for name, want := range content {
		c := clientAt(t, dir)
		round := func() error {
			tree, err := c.Open(t.Context(), src, "", false)
			if err != nil {
				return err
			}
			defer tree.Close()
			err = tree.Fetch(t.Context(), name)
			tree.Release()
			err = errors.Join(err, c.Prune(keepOf(tree, name)))
			if got, readErr := fs.ReadFile(tree, name); string(got) != want {
				return fmt.Errorf("%s reads wrongly: %w", name, errors.Join(err, readErr))
			}
			return err
		}
		group.Go(func() error { return errors.Join(round(), round(), round(), round()) })
	}
	must(t, group.Wait())
}

func BenchmarkManyFiles(b *testing.B) {
	for _, count := range []int{2_000, 20_000} {
		_, repo := serve(b, fetchtest.Options{})
		content := files{}
		for i := range count {
			content[fmt.Sprintf("skills/%d/%d.md", i/10, i)] = fmt.Sprint("file ", i)
		}
		text := "acme/tools#" + repo.Commit(content)
		readAll := func(c *Client) {
			tree := open(b, c, text)
			must(b, tree.Fetch(b.Context(), "."))
			for name, want := range content {
				wantContent(b, tree, name, want)
			}
		}
		b.Run(fmt.Sprint("download/", count), func(b *testing.B) {
			for b.Loop() {
				readAll(newClient(b))
			}
		})
		b.Run(fmt.Sprint("cached/", count), func(b *testing.B) {
			c := newClient(b)
			readAll(c)
			for b.Loop() {
				readAll(c)
			}
		})
	}
}
