package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

func mount(t *testing.T, dir string, args ...string) {
	t.Helper()
	harness.OptIn(t, "PLUGRACK_TEST_SLOW")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("mount", append(args, dir)...).CombinedOutput(); err != nil {
		t.Skipf("this mount needs root on Linux: %v: %s", err, out)
	}
	t.Cleanup(func() { _ = exec.Command("umount", "-l", dir).Run() })
}

func notesFolder(t testing.TB) string {
	dir := filepath.Join(t.TempDir(), "notes")
	harness.WriteFiles(t, dir, map[string]string{"skills/jot/SKILL.md": "---\nname: jot\ndescription: Jots.\n---\n"})
	return dir
}

// displaceAndPurge moves a data folder away and back, and deletes two: each is a rename that some disks refuse.
func displaceAndPurge(u *harness.User, first string) {
	u.T.Helper()
	data := filepath.Join(u.Store, "plugin-data/notes/db")
	quietly := func(args ...string) {
		u.T.Helper()
		if ended := u.Run(args...); ended.Code != 0 || strings.Contains(ended.Stderr, "clean-up") {
			u.T.Fatal(ended)
		}
	}
	quietly("remove", "notes", "--yes")
	quietly("install", notesFolder(u.T), "--yes")
	if _, err := os.Stat(data); err == nil {
		u.T.Error("the namesake has the first plugin's data")
	}
	quietly("remove", "notes", "--purge", "--yes")
	quietly("install", first, "--yes")
	if text, err := os.ReadFile(data); string(text) != "precious" {
		u.T.Errorf("the data came back as %q, %v", text, err)
	}
	quietly("remove", "notes", "--purge", "--yes")
	if _, err := os.Stat(data); err == nil {
		u.T.Error("the purge left the data")
	}
	quietly("doctor")
}

func installWithData(u *harness.User) (folder string) {
	folder = notesFolder(u.T)
	u.OK("install", folder, "--yes")
	harness.WriteFiles(u.T, u.Store, map[string]string{"plugin-data/notes/db": "precious"})
	return folder
}

func TestStoreWithPartsOnOtherDisks(t *testing.T) {
	u := harness.NewUser(t)
	u.OK("marketplace", "add", "example")
	for _, part := range []string{"plugin-data", "plugins", "private", "versions"} {
		mount(t, filepath.Join(u.Store, part), "-t", "tmpfs", "-o", "mode=700", "tmpfs")
	}
	displaceAndPurge(u, installWithData(u))
}

func TestStoreInAnOverlaysLowerLayer(t *testing.T) {
	u := harness.NewUser(t)
	folder := installWithData(u)
	layers := t.TempDir()
	mount(t, layers, "-t", "tmpfs", "tmpfs")
	harness.WriteFiles(t, layers, map[string]string{"upper/.keep": "", "work/.keep": ""})
	mount(t, u.Store, "-t", "overlay", "-o", "redirect_dir=off,lowerdir="+u.Store+",upperdir="+layers+"/upper,workdir="+layers+"/work", "overlay")
	displaceAndPurge(u, folder)
}

func TestReadOnlyStoreServesAndRefusesChanges(t *testing.T) {
	u := harness.NewUser(t)
	u.OK("marketplace", "add", "example")
	u.OK("install", "notes", "--yes")
	mount(t, u.Store, "--bind", "-o", "ro", u.Store)

	harness.Contains(t, u.OK("list"), "notes")
	harness.Contains(t, u.OK("search"), "signed-notes")
	u.OK("call", "notes", "list_notes")
	if ended := u.Run("remove", "notes", "--yes"); ended.Code != 1 || !strings.Contains(ended.Stderr, "read-only file system") {
		t.Error(ended)
	}
	harness.Contains(t, u.OK("list"), "notes")
}

func TestFailedCleanUpIsReportedAndRetriedAndBlocksNothing(t *testing.T) {
	u := harness.NewUser(t)
	installWithData(u)
	stuck := filepath.Join(u.Store, "plugin-data/notes/stuck")
	harness.WriteFiles(t, stuck, map[string]string{"file": "cannot be deleted"})
	mount(t, stuck, "--bind", "-o", "ro", stuck)

	if ended := u.Run("remove", "notes", "--purge", "--yes"); ended.Code != 0 || !strings.Contains(ended.Stderr, stuck) {
		t.Fatal(ended)
	}
	u.OK("install", notesFolder(t), "--yes")
	dataPath := func() string { return harness.RunJSON[[]struct{ DataPath string }](u, "list")[0].DataPath }
	if dataPath() == filepath.Dir(stuck) || u.Run("doctor").Code != 1 {
		t.Error("the new plugin gets what is left of the old one's data, or doctor sees nothing")
	}

	if out, err := exec.Command("umount", stuck).CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	u.OK("doctor")
	if _, err := os.Stat(stuck); err == nil || dataPath() != filepath.Dir(stuck) {
		t.Errorf("the clean-up was not finished: the data is at %s", dataPath())
	}
}

func TestRootLeavesNoFileThatTheStoresOwnerCannotWrite(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("this needs root")
	}
	const nobody = 65534
	u := harness.NewUser(t)
	for dir := u.Home; dir != os.TempDir(); dir = filepath.Dir(dir) {
		if err := os.Chown(dir, nobody, nobody); err != nil {
			t.Fatal(err)
		}
	}
	u.Setenv("SUDO_UID=65534")
	u.OK("marketplace", "add", "example")
	u.OK("install", "notes", "--yes")
	if out, err := exec.Command("find", u.Store, "!", "-uid", "65534").CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("%v: root owns:\n%s", err, out)
	}
}
