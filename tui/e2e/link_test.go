package e2e

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// A linked is a new plugin that its author has linked.
type linked struct {
	*harness.User
	dir string
}

func newLinked(t *testing.T) linked {
	t.Helper()
	t.Parallel()
	l := linked{User: harness.NewUser(t)}
	l.dir = harness.RunJSON[struct{ Path string }](l.User, "new", "digest").Path
	l.Link(l.dir)
	return l
}

func (l linked) report() plugins.Report {
	l.T.Helper()
	return harness.RunJSON[[]plugins.Report](l.User, "list")[0]
}

func (l linked) addSkill(name string) {
	l.T.Helper()
	harness.WriteFiles(l.T, l.dir, map[string]string{"skills/" + name + "/SKILL.md": harness.Skill(name)})
}

// awaitSkill runs no command, since one would start a watcher that had died.
func (l linked) awaitSkill(name string) {
	l.T.Helper()
	harness.WaitFor(l.T, "the skill "+name, func() bool {
		text, _ := os.ReadFile(filepath.Join(l.Store, "plugins", "digest", "skills", name, "SKILL.md"))
		return string(text) == harness.Skill(name)
	})
}

func (l linked) files() map[string]string {
	found := map[string]string{}
	_ = fs.WalkDir(os.DirFS(l.dir), ".", func(name string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(filepath.Join(l.dir, name))
		found[name] = string(text)
		return nil
	})
	return found
}

func TestLinkFollowsEditsAndKeepsTheLastGoodVersion(t *testing.T) {
	l := newLinked(t)
	harness.Contains(t, l.OK("list"), "linked")
	l.addSkill("first")
	l.awaitSkill("first")

	for _, file := range []string{"skills/first/SKILL.md", ".claude-plugin/plugin.json"} {
		harness.WriteFiles(t, l.dir, map[string]string{file: `{"name": `})
		harness.WaitFor(t, "the report of the fault", func() bool { return strings.Contains(l.report().UpdateProblem, file) })
		if r := l.report(); len(r.Skills) != 2 || !r.Linked {
			t.Errorf("the plugin did not stay as it was: %+v", r)
		}
	}
	harness.Contains(t, l.OK("list"), "not followed")

	// A folder that is replaced whole is followed too.
	if err := os.RemoveAll(l.dir); err != nil {
		t.Fatal(err)
	}
	l.OK("new", "digest")
	l.addSkill("second")
	l.awaitSkill("second")
	if problem := l.report().UpdateProblem; problem != "" {
		t.Errorf("the fault is still reported: %s", problem)
	}
}

func TestLinkNeverTouchesTheFolder(t *testing.T) {
	l := newLinked(t)
	l.addSkill("first")
	l.awaitSkill("first")
	before := l.files()
	l.OK("rollback", "digest", "--yes")
	if r := l.report(); len(r.Skills) != 1 || !r.Linked {
		t.Errorf("after a rollback: %+v", r)
	}
	l.OK("update", "digest", "--yes")
	if r := l.report(); len(r.Skills) != 2 || !r.Linked {
		t.Errorf("after an update: %+v", r)
	}
	l.OK("doctor", "--fix")
	l.OK("lock")
	l.OK("remove", "digest", "--purge")
	l.AwaitNoWatcher()
	if after := l.files(); !maps.Equal(before, after) {
		t.Errorf("the folder went from %v to %v", before, after)
	}
}

func TestLinkRestsWhilePinnedAndEndsWithAPlainInstall(t *testing.T) {
	l := newLinked(t)
	l.OK("pin", "digest")
	l.addSkill("first")
	if r := l.report(); len(r.Skills) != 1 {
		t.Errorf("a pinned plugin moved: %+v", r.Skills)
	}
	l.OK("unpin", "digest")
	l.awaitSkill("first")

	l.OK("install", l.dir, "--yes")
	l.AwaitNoWatcher()
	if l.report().Linked {
		t.Error("it is still linked")
	}
	l.OK("install", l.dir, "--link", "--yes")
	l.addSkill("second")
	l.awaitSkill("second")
}

func TestACommandOrASessionStartsTheWatcherAgain(t *testing.T) {
	for _, args := range [][]string{{"list"}, {"hook", "--", "true"}} {
		t.Run(args[0], func(t *testing.T) { startsTheWatcherAgain(t, args) })
	}
}

func startsTheWatcherAgain(t *testing.T, args []string) {
	t.Parallel()
	l := linked{User: harness.NewUser(t)}
	l.dir = harness.RunJSON[struct{ Path string }](l.User, "new", "digest").Path
	// While the test holds the lock no watcher starts, so letting go is as a reboot.
	harness.WriteFiles(t, l.Store, map[string]string{"links.lock": ""})
	unlock, err := safefile.LockPath(filepath.Join(l.Store, "links.lock"), safefile.Exclusive)
	if err != nil {
		t.Fatal(err)
	}
	l.Link(l.dir)
	l.addSkill("first")
	unlock()
	l.OK(args...)
	l.awaitSkill("first")
}

// awaitEndAfter waits for the watcher to let go of its lock once a path is deleted.
func (l linked) awaitEndAfter(path string) {
	l.addSkill("first")
	l.awaitSkill("first")
	l.OK("doctor") // lets the update finish
	lock, err := os.Open(filepath.Join(l.Store, "links.lock"))
	if err != nil {
		l.T.Fatal(err)
	}
	defer lock.Close()
	if err := os.RemoveAll(path); err != nil {
		l.T.Fatal(err)
	}
	harness.WaitFor(l.T, "the watcher's end", func() bool {
		_, err := safefile.LockFile(lock, safefile.Exclusive|safefile.NoWait)
		return err == nil
	})
}

func TestTheWatcherEndsWithItsFolder(t *testing.T) {
	l := newLinked(t)
	l.awaitEndAfter(l.dir)
	harness.Contains(t, l.OK("list"), "not followed")
}

func TestTheWatcherEndsWithAStoreThatIsPartlyDeleted(t *testing.T) {
	l := newLinked(t)
	l.awaitEndAfter(filepath.Join(l.Store, "links.lock"))
}

func TestOnlyAFolderCanBeLinked(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	u.OK("marketplace", "add", "example")
	u.Fails(1, "only a folder", "install", "notes", "--link", "--yes")
}

func TestWritingAPluginInTheTUI(t *testing.T) {
	t.Parallel()
	u := harness.NewUser(t)
	term := u.Terminal()
	term.See("Marketplaces")
	term.Press("W")
	term.See("Write a plugin")
	term.Press("\r")
	term.See("New plugin")
	term.Press("digest\r")
	term.See("Link digest?")
	term.Press("y")
	term.See("no further review")
	term.Press("y")
	term.See("ready, linked")
	term.Press("W")
	term.See("Write a plugin")
	term.Press("j")
	term.Press("\r")
	term.See("Nothing is run")
	term.Press("\r") // it offers the linked folder
	term.See("0 errors, 0 warnings")
	u.OK("remove", "digest")
	u.AwaitNoWatcher()
}
