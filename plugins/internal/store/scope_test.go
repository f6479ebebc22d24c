package store

import (
	"os"
	"testing"
)

func TestEachScopeHasItsOwnSet(t *testing.T) {
	user := newStore(t)
	project := user.In(ProjectScope("/work/shop"))
	put(t, user, "notes", "mine")
	put(t, project, "notes", "theirs")
	put(t, project, "tasks", "theirs")

	mine, err := user.Plugins()
	check(t, err)
	theirs, err := project.Plugins()
	check(t, err)
	if len(mine) != 1 || contentOf(user.activePath("notes")) != "mine" || len(theirs) != 2 || contentOf(user.FilesPath(theirs[0].Current)) != "theirs" {
		t.Fatalf("the user has %+v, and the project %+v", mine, theirs)
	}
	if mine[0].ID != theirs[0].ID || user.DataOf(mine[0]) != project.DataOf(theirs[0]) {
		t.Error("plugins of one name and origin do not share their data")
	}

	check(t, project.Update(func(state *State) error {
		state.Plugins["notes"].Purge = true
		state.Remove(state.Plugins["notes"])
		return nil
	}))
	if left := user.list(versionsDir); len(left) != 2 || !mayExist(user.DataOf(mine[0])) {
		t.Errorf("versions = %v, or the user's data is gone", left)
	}
}

func TestAProjectsDataFollowsItsPluginIntoTheUsersSet(t *testing.T) {
	user := newStore(t)
	project := user.In(ProjectScope("/work/shop"))
	put(t, project, "notes", "theirs")
	p, err := project.Plugin("notes")
	check(t, err)
	check(t, makeDir(project.DataOf(p)))
	check(t, os.WriteFile(project.DataOf(p)+"/file", []byte("saved"), 0o600))

	put(t, user, "notes", "mine")
	p, err = project.Plugin("notes")
	check(t, err)
	if project.DataOf(p) != user.DataPath("notes") || contentOf(user.DataPath("notes")) != "saved" {
		t.Errorf("the project's data is at %s", project.DataOf(p))
	}
}

func anyVersion(Version) bool { return true }

func TestAVersionIsFoundByItsDigestUnlessItWasEdited(t *testing.T) {
	user := newStore(t)
	v := put(t, user.In(ProjectScope("/work/shop")), "notes", "theirs")
	state, err := user.Read()
	check(t, err)
	found, release := user.Reuse(user.Stored(state), "notes", v.Digest, anyVersion)
	if found.Folder != v.Folder {
		t.Fatalf("found %+v", found)
	}
	release()

	check(t, os.WriteFile(user.FilesPath(v)+"/file", []byte("edited"), 0o600))
	if _, release := user.Reuse(user.Stored(state), "notes", v.Digest, anyVersion); release != nil {
		t.Error("an edited version is reused")
	}
}

func TestNothingIsSweptWhileAProjectCannotBeRead(t *testing.T) {
	user := newStore(t)
	scope := ProjectScope("/work/shop")
	v := put(t, user.In(scope), "notes", "theirs")
	check(t, os.WriteFile(user.projectPath(scope), []byte("{"), 0o600))
	put(t, user, "tasks", "mine")
	if !mayExist(user.FilesPath(v)) {
		t.Error("the project's version is gone")
	}
}
