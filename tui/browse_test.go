package tui

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/install"
)

func TestFirstRunAddsNothingUnasked(t *testing.T) {
	w := newWorld(t, fetchtest.Options{})
	d := drive(t, w.Manager)
	d.see("Welcome", "example", "anthropics/claude-plugins-official", "openai/plugins", "github/awesome-copilot", "Agents found here")
	if n := w.server.Requests(); n > 0 {
		t.Errorf("the first screen made %d requests", n)
	}
	d.press("G", "enter")
	d.see("copilot is connected")
	if markets, _ := w.Catalog.List(); len(markets) > 0 {
		t.Errorf("added %v", markets)
	}
}

func TestTypoInAFormCostsOnlyTheTypo(t *testing.T) {
	d := drive(t, newWorld(t, fetchtest.Options{}).Manager)
	d.press("+", "enter")
	d.see("Source needs a value")
	d.press(acme, "tab", "mainn", "enter")
	d.seeRow(acme, "failed")
	d.see(`no ref "mainn"`)
	d.press("+", "tab", "backspace", "enter")
	d.see("Added acme, with 9 plugins", "pg-tools")
	d.press("3")
	d.lacks("failed")
}

func TestBrowseFilters(t *testing.T) {
	d := drive(t, stocked(t).Manager)
	d.press("2", "/", "review")
	d.seeRow("❯", "code-review") // a name ranks above terraform's description
	d.see("terraform", "1/2")
	d.press("esc", "v")
	d.see("usable here")
	d.lacks("empty-shell")
	d.press("c", "G", "enter")
	d.see("writing, usable here", "honyaku", "release-notes")
	d.lacks("terraform")
	d.press("esc")
	d.see("terraform", "empty-shell")
}

func TestPluginWithNothingUsableSaysWhyNot(t *testing.T) {
	d := drive(t, stocked(t).Manager)
	d.press("2", "/", "empty", "enter", "i")
	d.see("empty-shell cannot be installed: it has no skill")
	d.press("enter", "i")
	d.see("empty-shell cannot be installed")
}

func TestRestingCursorLooksInsideAndMovingOnCancelsIt(t *testing.T) {
	var stall atomic.Bool
	var stalled, abandoned atomic.Int32
	w := newWorld(t, fetchtest.Options{Intercept: func(rw http.ResponseWriter, r *http.Request, git http.Handler) {
		if !stall.Load() {
			git.ServeHTTP(rw, r)
			return
		}
		stalled.Add(1)
		<-r.Context().Done()
		abandoned.Add(1)
	}})
	w.add()
	d := drive(t, w.Manager)
	d.press("2")
	d.see("1.4.0: 3 skills")

	stall.Store(true)
	d.press("j")
	d.poll("the pre-check to ask", func() bool { return stalled.Load() > 0 })
	d.press("k")
	d.poll("the pre-check to give up", func() bool { return abandoned.Load() > 0 })
}

func TestSkillIsReadBeforeInstall(t *testing.T) {
	d := drive(t, stocked(t).Manager)
	d.press("2", "enter")
	d.see("can be installed")
	d.press("j", "enter")
	d.see("plugin:code-review:review-diff", "Read the change first.")
}

func TestMarkedEntriesInstallAfterOneReview(t *testing.T) {
	w := stocked(t)
	d := drive(t, w.Manager)
	d.press("2", "m", "/", "docs", "enter", "m", "i")
	d.see("Install 2 plugins?", "runs a program")
	d.press("enter")
	d.see("Install 2 plugins?")
	d.press("t")
	d.seeRow("docs-search", "ready, 2 tools")
	if rules, _ := w.Policy.Rules("docs-search"); len(rules) != 1 || !w.report("code-review").Enabled {
		t.Errorf("rules = %v, want the one that leaves calls to the agent", rules)
	}
}

func TestReviewWaitsForAUserWhoHasMovedOn(t *testing.T) {
	w := stocked(t)
	d := drive(t, w.Manager)
	d.press("2", "i", "j")
	d.see("Ready for you: Install code-review?")
	d.press("y")
	d.see("It is not installed")
	d.press("p", "d")
	d.see("+Read the change first.")
	d.press("esc", "n")
	d.lacks("Install code-review?")
	if reports, _ := w.Reports.List(); len(reports) > 0 {
		t.Errorf("%s was installed without consent", reports[0].Name)
	}
}

func TestPluginThatIsOffIsNeverStarted(t *testing.T) {
	w := stocked(t)
	started := filepath.Join(t.TempDir(), "started")
	dir := w.folder("toucher", `{"mcpServers": {"touch": {"command": "touch", "args": ["`+started+`"]}}}`)
	d := drive(t, w.Manager)
	d.press("+", dir, "enter")
	d.see("Install toucher?")
	d.press("o")
	d.seeRow("toucher", "off")
	d.press("r")
	d.see("It is off; space turns it on")
	d.press("R", "enter")
	d.rest()
	if _, err := os.Stat(started); err == nil {
		t.Fatal("its server was started")
	}
	d.press("space")
	d.see("failed")
	if _, err := os.Stat(started); err != nil {
		t.Fatal("turning it on did not load it")
	}
}

func TestEntryWhoseNameIsTakenInstallsUnderAnother(t *testing.T) {
	w := stocked(t)
	w.install(install.ApplyOptions{Disabled: true}, w.folder("code-review", `{"mcpServers": {"own": `+workingServer+`}}`))
	d := drive(t, w.Manager)
	d.press("2", "i")
	d.seeRow("code-review", "failed")
	d.press("+", "tab", "tab", "tab", "reviewer", "enter")
	d.see("Install reviewer?")
	d.press("y")
	d.seeRow("❯ ✓ reviewer")
}

func TestCancelledInstallLeavesNothing(t *testing.T) {
	var stall atomic.Bool
	w := newWorld(t, fetchtest.Options{Intercept: func(rw http.ResponseWriter, r *http.Request, git http.Handler) {
		if stall.Load() {
			<-r.Context().Done()
			return
		}
		git.ServeHTTP(rw, r)
	}})
	w.add()
	stall.Store(true)
	d := drive(t, w.Manager)
	d.press("2", "i")
	d.seeRow("code-review", "fetching")
	d.press("i")
	d.see("code-review is being worked on")
	d.press("q")
	d.see("Quit now?")
	d.press("n", "ctrl+c")
	d.see("Cancelled fetching code-review@acme")
	if reports, _ := w.Reports.List(); len(reports) > 0 || d.quit {
		t.Errorf("installed %v, quit %v", reports, d.quit)
	}
}

func TestMarketplaceIsRefreshedSwitchedAndRemovedOnItsOwn(t *testing.T) {
	w := stocked(t, "code-review")
	d := drive(t, w.Manager)
	d.press("3", "space")
	d.seeRow("acme", "off")
	d.press("2")
	d.see("No marketplace offers a plugin")
	d.press("3", "space")
	d.rest()
	w.server.Close()
	d.press("r")
	d.see("the last snapshot stays")
	d.press("2")
	d.see("pg-tools")
	d.press("3", "x", "y")
	d.see("Removed acme")
	d.press("1")
	d.seeRow("code-review", "1.4.0")
}

func TestInstallByAnotherProcessAppears(t *testing.T) {
	w := stocked(t, "terraform")
	d := drive(t, w.Manager)
	w.install(install.ApplyOptions{}, "code-review")
	d.see("code-review")
	d.seeRow("❯", "terraform")
}

func TestNamesakesShareARow(t *testing.T) {
	w := stocked(t)
	w.server.Repo(t, "zeta/plugins").Commit(fetchtest.Files{
		".claude-plugin/marketplace.json": `{"name": "zeta-official", "plugins": [{"name": "code-review", "version": "9.0.0", "source": "./r"}]}`,
		"r/commands/review.md":            "Review it.",
	})
	_, err := w.Catalog.Add(t.Context(), "zeta/plugins", catalog.Options{})
	w.must(err)
	d := drive(t, w.Manager)
	d.press("2")
	d.seeRow("code-review", "[acme", "] zeta 9.0.0")
	d.see("1/9")
	d.press("l")
	d.seeRow("code-review", "[zeta 9.0.0]")

	// It has only a command, which an agent that is found, and not yet connected, could use.
	d.press("i")
	d.see("Install code-review?")
	d.press("y")
	d.seeRow("code-review", "installed")
	if r := w.report("code-review"); r.Marketplace != "zeta-official" {
		t.Errorf("it came from %s", r.Marketplace)
	}
}

func TestEntryOfAReplacedMarketplaceIsNotInstalled(t *testing.T) {
	w := stocked(t, "code-review")
	w.must(w.Catalog.Remove(t.Context(), "acme"))
	w.server.Repo(t, "other/plugins").Commit(catalogFiles())
	_, err := w.Catalog.Add(t.Context(), "other/plugins", catalog.Options{})
	w.must(err)
	d := drive(t, w.Manager)
	d.press("2")
	d.seeRow("code-review", "Review a diff")
	d.lacks("installed,")
}

func TestWiderTerminalLosesNoColumn(t *testing.T) {
	d := drive(t, stocked(t, "code-review").Manager)
	for width := 80; width <= 200; width++ {
		d.resize(width, 24)
		if !strings.Contains(d.screen(), "AGENTS") {
			t.Fatalf("at %d columns:\n%s", width, d.screen())
		}
	}
}

func TestAMarketplaceOpensAtItsFirstPlugin(t *testing.T) {
	d := drive(t, stocked(t).Manager)
	d.press("2")
	d.see("code-review")
	d.press("G", "3", "enter")
	d.see("1/9")
}
