package tui

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
)

func addedFile(path string, lines int, last string) install.FileDiff {
	text := fmt.Sprintf("diff a/%s b/%[1]s\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1,%d @@\n", path, lines+1)
	return install.FileDiff{Path: path, Sign: install.Added, Text: text + strings.Repeat("+filler\n", lines) + "+" + last + "\n"}
}

func TestDiffPageJumpsAndSearches(t *testing.T) {
	withCommand := &plugins.Report{OtherParts: []report.Part{{Kind: manifest.PartCommands, Files: []string{"commands/ship.md"}}}}
	text := newDiffText(
		pluginDiff{"alpha", withCommand, install.Diff{addedFile("README.md", 50, "Needle one"), addedFile("commands/ship.md", 50, "ok\U000E0068\U000E0069\u202e")}},
		pluginDiff{"beta", &plugins.Report{}, install.Diff{addedFile("README.md", 50, "needle two"), addedFile("z.txt", 0, "the end")}})
	d := driveAlone(t, &storeState{}, keys.Installed, func(u *ui) shell.Page { return newDiffPage(u, "Changes", text) })
	d.seeRow("❯ + commands/ship.md", "")
	d.see("alpha: commands/ship.md, command", "file 1/4")
	d.press("pgdown", "pgdown")
	d.see("+ok<hidden: hi><U+202E>")

	d.press("g", "]", "]")
	d.see("beta: README.md ─", "file 3/4")
	d.press("/", "NEEDLE", "enter")
	d.see("+needle two")
	d.press("n")
	d.see("+Needle one", "file 2/4")
	d.press("N")
	d.see("+needle two", "file 3/4")
	d.press("/", "x")
	d.see("no match")

	d.press("esc", "f", "/", "z.t", "enter")
	d.see("+the end", "file 4/4")
}

func TestReviewOpensBeforeItsCommitsArrive(t *testing.T) {
	var stall atomic.Bool
	release := make(chan struct{})
	w := newWorld(t, fetchtest.Options{Intercept: func(rw http.ResponseWriter, r *http.Request, git http.Handler) {
		if stall.Load() {
			select {
			case <-release:
			case <-r.Context().Done():
			}
		}
		git.ServeHTTP(rw, r)
	}})
	w.add()
	w.install(install.ApplyOptions{}, "code-review")
	w.repo.Change(fetchtest.Files{"README.md": "elsewhere"})
	w.releaseCodeReview()
	other := w.repo.Git("log", "-1", "--skip=1", "--format=%h", "--abbrev=7")
	plan, err := w.Install.CheckUpdates(t.Context())
	w.must(err)

	d := drive(t, w.Manager)
	stall.Store(true)
	d.launch(d.Shell.Start(d.installs.planJob("checking", nil, func(context.Context) (*install.Plan, error) { return plan, nil })))
	d.see("Update code-review?", "Fetching its commits")
	close(release)
	d.see("Run the linter before a review")
	d.lacks(other)
	d.press("n")
}

func TestPinnedPluginSaysThatThereIsANewerVersion(t *testing.T) {
	w := stocked(t, "code-review")
	d := drive(t, w.Manager)
	d.press("P", "enter")
	d.seeRow("code-review", "ready, pinned")
	w.releaseCodeReview()
	d.press("U")
	d.seeRow("code-review", "1.4.0", "pinned, 1.5.0 available")
	d.press("d")
	d.see("code-review: .mcp.json")
	if r := w.report("code-review"); r.Version != "1.4.0" {
		t.Errorf("it moved to %s", r.Version)
	}
}

func TestRollBackIsOfferedOnARowThatChanged(t *testing.T) {
	w := stocked(t, "code-review", "design-kit", "release-notes")
	w.repo.Change(fetchtest.Files{"plugins/design-kit/new.txt": "1", "plugins/release-notes/new.txt": "2"})
	d := drive(t, w.Manager)
	d.press("U")
	d.see("Update 2 plugins?")
	d.press("y")
	d.see("z on design-kit rolls it back")
	d.seeRow("❯", "design-kit")
}

func TestTheRestOfALongLineDoesNotPassForAnotherLine(t *testing.T) {
	d := drive(t, stocked(t).Manager)
	pieces := newDiffPage(d.ui, "", newDiffText()).layOutLine("+"+strings.Repeat("-", 30), 20)
	if len(pieces) != 2 || !strings.HasPrefix(ansi.Strip(pieces[1]), d.Theme.Ellipsis+"-") {
		t.Errorf("it is laid out as %q", pieces)
	}
}
