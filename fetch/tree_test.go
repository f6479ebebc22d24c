package fetch

import (
	"errors"
	"io/fs"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

func TestLocalFolderFaults(t *testing.T) {
	dir := t.TempDir()
	c := NewClient(t.TempDir())
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600))
	tree, err := c.Open(t.Context(), Source{Dir: dir})
	must(t, err)
	defer tree.Close()
	if hash, err := tree.Hash("pipe"); err == nil {
		t.Errorf("a pipe has the hash %s", hash)
	}
	for src, want := range map[Source]error{{Dir: dir + "/absent"}: fs.ErrNotExist, {Dir: dir, Ref: "v1"}: ErrNoRef, {Dir: dir + "/pipe"}: nil} {
		if _, err := c.Open(t.Context(), src); err == nil || (want != nil && !errors.Is(err, want)) {
			t.Errorf("%+v: got %v, want %v", src, err, want)
		}
	}
}

func TestPastedLinkOpensTheRefThatItNames(t *testing.T) {
	server := fetchtest.New(t, fetchtest.Options{})
	server.Setenv(t)
	repo := server.Repo(t, "acme/tools")
	tagged := repo.Commit(fetchtest.Files{"pg/SKILL.md": "tagged"})
	repo.Tag("release/1", tagged)
	branch := repo.Branch("release/1").Commit(fetchtest.Files{"pg/SKILL.md": "branch"})
	c := NewClient(t.TempDir())
	defer c.Close()
	for link, want := range map[string]string{
		"/src/tag/release/1/pg": tagged, "/-/tree/release/1/pg?ref_type=tags": tagged, "/blob/release/1/pg/SKILL.md#L1": branch,
	} {
		src, err := ParseSource(server.URL + "/acme/tools" + link)
		must(t, err)
		tree, err := c.Open(t.Context(), src)
		must(t, err)
		if tree.Commit() != want || tree.Source().Path != "pg" {
			t.Errorf("%s opened %+v at %s, want pg at %s", link, tree.Source(), tree.Commit(), want)
		}
		must(t, tree.Close())
	}
}
