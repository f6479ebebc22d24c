package git

import (
	"fmt"
	"slices"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

func TestLogListsWhatChangedAFolder(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	from := repo.Commit(files{"p/q/a": "0", "large": noise(1, 1<<20)})
	first := repo.Change(files{"p/q/a": "1"})
	var tip string
	for i := range logDepths[0] {
		tip = repo.Change(files{"p/other": fmt.Sprint(i)})
	}
	side := repo.Change(files{"p/q/a": "2"})
	merge := repo.Git("commit-tree", "-p", tip, "-p", side, "-m", "Merge pull request #1 from acme/x", "-m", "Take notes", side+"^{tree}")
	repo.Git("update-ref", "refs/heads/main", merge)

	c := newClient(t)
	at := Location{URL: repo.URL, Path: "p/q"}
	commits, more, err := c.Log(t.Context(), at, from, merge, 10)
	must(t, err)
	var hashes []string
	for _, commit := range commits {
		hashes = append(hashes, commit.Hash)
	}
	if !slices.Equal(hashes, []string{merge, first}) || more || commits[0].Subject != "Take notes" || commits[1].Time.Unix() != 1700000000 {
		t.Errorf("got %+v, more %t", commits, more)
	}
	if _, count := cacheSize(t, c); count != 0 || server.Bytes() > 100_000 {
		t.Errorf("took %d bytes, and left %d files", server.Bytes(), count)
	}
	if commits, more, err := c.Log(t.Context(), at, from, merge, 1); len(commits) != 1 || !more {
		t.Errorf("with a limit of one: %+v, more %t (%v)", commits, more, err)
	}
	_, _, err = c.Log(t.Context(), at, merge, from, 10)
	wantError(t, err, ErrNoRef)

	whole, _ := serve(t, fetchtest.Options{Root: server.Root, NoFilter: true})
	_, _, err = newClient(t).Log(t.Context(), location("acme/tools"), from, merge, 10)
	if err == nil || whole.Bytes() > 100_000 {
		t.Errorf("a server without filters sent %d bytes (%v)", whole.Bytes(), err)
	}
}
