package git

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"

	"github.com/plugrack/plugrack/fetch/internal/transfer"

	"github.com/go-git/go-git/v5/plumbing"
	"pgregory.net/rapid"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

var symlink = fetchtest.Symlink

func TestCommitIsAProperFileSystem(t *testing.T) {
	_, repo := serve(t, fetchtest.Options{})
	repo.Commit(files{"a/b.txt": "b", "a.txt": "", "a-b/ü ber": "u", "run": fetchtest.Executable("#!"), "link": symlink("a/b.txt")})
	tree := open(t, newClient(t), "acme/tools")
	if hash, err := Hash(tree, "a/b.txt"); hash != repo.Git("rev-parse", "main:a/b.txt") {
		t.Errorf("before any fetch the hash is %q (%v)", hash, err)
	}
	must(t, tree.Fetch(t.Context(), "."))
	must(t, fstest.TestFS(tree, "a/b.txt", "a.txt", "a-b/ü ber", "run", "link"))
	if info, err := tree.Stat("run"); err != nil || info.Mode() != 0o755 {
		t.Errorf("run is %v (%v)", info, err)
	}
}

func TestFetchFollowsSymlinks(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	repo.Commit(files{
		"plugin/skill": symlink("../hop/skill"), "hop": symlink("shared"), "shared/skill/SKILL.md": "skill",
		"shared/skill/license": symlink("../../LICENSE"), "LICENSE": "MIT", "shared/unused": "no",
		"plugin/loop": symlink("loop"), "plugin/self": symlink("."), "plugin/dangling": symlink("absent"),
		"plugin/out": symlink("../../etc"), "plugin/absolute": symlink("/LICENSE"),
	})
	tree := open(t, newClient(t), "acme/tools")
	server.Reset()
	must(t, tree.FetchLinks(t.Context(), "plugin"))
	_, err := tree.Stat("plugin/skill/license")
	must(t, err)
	_, err = tree.Open("plugin/skill/license")
	wantError(t, err, ErrNotFetched)
	must(t, tree.Fetch(t.Context(), "plugin"))
	wantRequests(t, server, 2)

	wantContent(t, tree, "plugin/self/skill/license", "MIT")
	for name, cause := range map[string]error{
		"shared/unused": ErrNotFetched, "plugin/loop": syscall.ELOOP, "plugin/dangling": fs.ErrNotExist,
		"plugin/out": errEscapes, "plugin/absolute": errEscapes, "../x": fs.ErrInvalid,
	} {
		_, err := tree.Open(name)
		wantError(t, err, cause, name)
	}
}

func TestPathsResolveAsInALocalFolder(t *testing.T) {
	_, repo := serve(t, fetchtest.Options{})
	dir := t.TempDir()
	content := files{"a/f": "1", "a/a/f": "2", "f": "3"}
	for name, text := range content {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	for name, target := range map[string]string{"x": "a/a", "y": "x/../f", "a/x": "..", "a/y": "../..", "a/a/x": "./../x//y", "a/a/y": "/"} {
		must(t, os.Symlink(target, filepath.Join(dir, name)))
		content[name] = symlink(target)
	}
	repo.Commit(content)
	c := newClient(t)
	commit := openWhole(t, c, "acme/tools")
	root, err := os.OpenRoot(dir)
	must(t, err)
	defer root.Close()
	local := root.FS()
	rapid.Check(t, func(r *rapid.T) {
		name := strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "f", "x", "y"}), 1, 4).Draw(r, "path"), "/")
		describe := func(tree fs.FS) string {
			data, err := fs.ReadFile(tree, name)
			hash, _ := Hash(tree, name)
			return fmt.Sprint(string(data), err == nil, errors.Is(err, fs.ErrNotExist), hash)
		}
		if describe(commit) != describe(local) {
			r.Fatalf("from git: %s; from the folder: %s", describe(commit), describe(local))
		}
	})
}

func TestUpdateFetchesOnlyWhatChanged(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	large := noise(1, 500_000)
	repo.Commit(files{"p/moved": large, "p/changed": "new", "p/edited": "as published"})
	tree := open(t, newClient(t), "acme/tools")
	tree.Borrow(fstest.MapFS{"large": {Data: []byte(large)}, "changed": {Data: []byte("old")}, "edited": {Data: []byte("by hand")}})
	server.Reset()
	must(t, tree.Fetch(t.Context(), "p"))
	wantContent(t, tree, "p/moved", large)
	wantContent(t, tree, "p/changed", "new")
	wantContent(t, tree, "p/edited", "as published")
	if server.Bytes() > 2000 {
		t.Errorf("fetched %d bytes", server.Bytes())
	}
}

func TestSubmoduleIsFetchedOnlyWhenMounted(t *testing.T) {
	server, repo := serve(t, fetchtest.Options{})
	inner := server.Repo(t, "acme/inner").Commit(files{"deep": "deep"})
	skills := server.Repo(t, "acme/skills")
	pinned := skills.Commit(files{
		"SKILL.md": "pinned", "inner": fetchtest.Submodule(inner),
		".gitmodules": "[submodule \"i\"]\r\n\tpath = inner\r\n\turl = https://github.com/acme/inner\r\n",
	})
	skills.Change(files{"SKILL.md": "later"})
	repo.Commit(files{
		"p/skills": fetchtest.Submodule(pinned), "local": fetchtest.Submodule(pinned), "unlisted": fetchtest.Submodule(pinned),
		".gitmodules": "[submodule \"s\"]\npath = p/skills\nurl = ../skills.git\n[submodule \"l\"]\npath = local\nurl = " + skills.Dir,
	})
	tree := open(t, newClient(t), "acme/tools")
	must(t, tree.Fetch(t.Context(), "."))
	if entries, err := tree.ReadDir("p/skills"); err != nil || len(entries) != 0 {
		t.Errorf("before mounting: %v, %v", entries, err)
	}
	for range 2 {
		must(t, tree.Mount(t.Context(), "p/skills"))
	}
	if got := tree.Submodules(); !slices.Equal(got, []string{"local", "p/skills/inner", "unlisted"}) {
		t.Errorf("the submodules are %v", got)
	}
	must(t, tree.Mount(t.Context(), "p/skills/inner"))
	must(t, tree.Fetch(t.Context(), "p"))
	wantContent(t, tree, "p/skills/SKILL.md", "pinned")
	wantContent(t, tree, "p/skills/inner/deep", "deep")
	wantError(t, tree.Mount(t.Context(), "local"), nil, "submodule local", "not a git URL")
	wantError(t, tree.Mount(t.Context(), "unlisted"), nil, ".gitmodules")
	wantError(t, tree.Mount(t.Context(), "p"), nil, "not a submodule")
}

// rawTree writes a tree that git would not, with each name a folder that holds below.
func rawTree(repo *fetchtest.Repo, below string, names ...string) string {
	var data []byte
	for _, name := range names {
		id := plumbing.NewHash(below)
		data = append(append(data, "40000 "+name+"\x00"...), id[:]...)
	}
	return repo.Pipe(strings.NewReader(string(data)), "hash-object", "-t", "tree", "-w", "--literally", "--stdin")
}

func TestHostileTreesAreRefusedByName(t *testing.T) {
	_, repo := serve(t, fetchtest.Options{})
	leaf := repo.Git("rev-parse", repo.Commit(files{"f": "f"})+"^{tree}")
	at := func(tree string) string { return "acme/tools#" + repo.Git("commit-tree", "-m", "x", tree) }
	c := newClient(t)

	bomb := leaf
	for range 10 {
		bomb = rawTree(repo, bomb, strings.Split("0123456789", "")...)
	}
	wantError(t, openError(t.Context(), t, c, at(bomb)), transfer.ErrLimit, "more files and folders")

	repo.Commit(files{strings.Repeat("d/", maxTreeDepth+1) + "f": "f"})
	wantError(t, openError(t.Context(), t, c, "acme/tools"), transfer.ErrLimit, "nested deeper")

	for _, names := range [][]string{{".."}, {".GIT"}, {"a/b"}, {"a", "a"}} {
		_, err := open(t, c, at(rawTree(repo, leaf, names...))).ReadDir(".")
		wantError(t, err, nil, "unsafe", names[0])
	}
}
