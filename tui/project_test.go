package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/plugins/install"
)

// inRepository moves the user into a new repository, which has this lockfile if that is not empty.
func (w *world) inRepository(lockfile string) (path string) {
	root := w.t.TempDir()
	path = filepath.Join(root, "plugrack.lock")
	w.must(os.Mkdir(filepath.Join(root, ".git"), 0o700))
	if lockfile != "" {
		w.must(os.WriteFile(path, []byte(lockfile), 0o600))
	}
	w.open(w.Home(), root)
	return path
}

func (w *world) read(path string) string {
	data, err := os.ReadFile(path)
	w.must(err)
	return string(data)
}

func TestAPluginIsInstalledUpdatedAndRolledBackForTheProject(t *testing.T) {
	w := stocked(t, "release-notes")
	lockfile := w.inRepository("")
	d := drive(t, w.Manager)
	d.press("2")
	d.see("code-review")
	d.press("/", "code-review", "enter")
	d.press("i")
	d.see("for this project instead")
	d.press("P")
	d.see("Install code-review for this project?")
	d.press("y")
	d.see("Installed code-review")
	d.press("1")
	d.see("This project")
	first := w.read(lockfile)

	w.releaseCodeReview()
	d.rest()
	d.goTo("code-review")
	d.press("u")
	d.see("Update code-review for this project?")
	d.press("y")
	d.until("the lockfile changes", func() bool { return w.read(lockfile) != first })
	d.rest()
	d.press("z")
	d.see("Roll back code-review for this project?")
	d.press("y")
	d.until("the lockfile is as at first", func() bool { return w.read(lockfile) == first })

	d.rest()
	d.goTo("release-notes")
	d.press("H")
	d.see("release-notes is off in this project")

	// A teammate sees one line, and then two questions.
	committed := w.read(lockfile)
	w.open(filepath.Join(t.TempDir(), "store"), "")
	w.inRepository(committed)
	d = drive(t, w.Manager)
	d.see("plugins wait for your review")
	d.press("p", "s")
	d.see("Fetch them", "code-review from")
	d.press("y")
	d.see("Accept these changes for this project?", "turns off your own")
	d.lacks("leave it off")
	d.press("y")
	d.see("This project", "code-review")
	d.rest()
	d.lacks("wait for your review")
}

func TestAnInstalledPluginIsAddedToTheProjectAndKeepsItsCost(t *testing.T) {
	w := stocked(t, "release-notes")
	_, err := w.Agents.Connect(t.Context(), "claude")
	w.must(err)
	lockfile := w.inRepository("")
	t.Chdir(filepath.Dir(lockfile))
	d := drive(t, w.Manager)
	d.see("release-notes")
	d.press("O", "+")
	d.see("Which of your plugins")
	d.press("enter")
	d.see("Install release-notes for this project?")
	d.press("y")
	d.see("This project")
	d.rest()
	if locked := w.read(lockfile); !strings.Contains(locked, `"release-notes"`) {
		t.Errorf("the lockfile lacks it:\n%s", locked)
	}
	if r := w.report("release-notes"); r.Project == "" || r.Costs[0].Tokens == 0 {
		t.Errorf("in the project %q it costs %+v", r.Project, r.Costs)
	}
}

func TestAProjectGetsTheUsersOwnVersionPinAndSkills(t *testing.T) {
	w := stocked(t)
	apply := func(plan *install.Plan, err error) {
		w.must(err)
		_, err = plan.Apply(t.Context(), install.ApplyOptions{})
		w.must(err)
	}
	commit := strings.TrimSpace(w.repo.Git("rev-parse", "main"))
	apply(w.Install.PlanInstall(t.Context(), []string{"code-review"}, install.Options{Ref: commit, Skills: []string{"review-diff", "suggest-fix"}}))
	_, err := w.Install.SetEnabled(t.Context(), "plugin:code-review:suggest-fix", false)
	w.must(err)
	own := w.report("code-review")
	w.releaseCodeReview()
	_, err = w.Install.CheckUpdates(t.Context())
	w.must(err)

	lockfile := w.inRepository("")
	d := drive(t, w.Manager)
	d.press("O")
	d.see("add one of yours")
	d.lacks("review and accept")
	d.press("+", "enter")
	d.see("for this project?")
	d.press("y")
	d.see("This project")
	d.rest()
	if r := w.report("code-review"); r.Project == "" || r.Digest != own.Digest || !r.Pinned || len(r.Skills) != 2 || !strings.Contains(w.read(lockfile), "offSkills") {
		t.Errorf("the project has %+v, and its lockfile:\n%s", r, w.read(lockfile))
	}
	_, err = w.Project.Check(t.Context())
	w.must(err)
}
