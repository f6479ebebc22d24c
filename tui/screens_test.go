package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	_ "github.com/plugrack/plugrack/fetch/fetchtest/seeded"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
)

// lived returns a world whose plugins are in every state, with an update to come.
func lived(t *testing.T) *world {
	t.Helper()
	w := newWorld(t, fetchtest.Options{})
	// Codex lists the paths of skills, so the costs on the screens depend on the length of the store's.
	dir := t.TempDir()
	w.open(filepath.Join(dir, strings.Repeat("s", max(120-len(dir), 1))), "")
	w.add()
	for _, name := range []string{"code-review", "docs-search", "honyaku", "pg-tools", "terraform", "tracker"} {
		w.install(install.ApplyOptions{}, name) // one at a time, so that the log has one order
		err := w.Servers.Check(t.Context(), name)
		w.must(err)
	}
	w.install(install.ApplyOptions{Disabled: true}, "design-kit")
	for _, agent := range []string{"claude", "codex"} {
		_, err := w.Agents.Connect(t.Context(), agent)
		w.must(err)
	}
	w.releaseCodeReview()
	plan, err := w.Install.CheckUpdates(t.Context())
	w.must(err)
	plan.Close()
	return w
}

// still draws the screen with what differs from run to run replaced: times and temporary folders.
func (d *driver) still(width, height int) string {
	now := time.Now().Add(3*time.Hour + 30*time.Minute)
	d.Now = func() time.Time { return now }
	for i := range d.store.installed {
		r := &d.store.installed[i]
		r.Path = "~/.plugrack/plugins/" + r.Name
		r.DataPath = "~/.plugrack/plugin-data/" + r.Name
	}
	for i := range d.store.approvals {
		d.store.approvals[i].Expires = now.Add(102 * time.Second)
	}
	for i, line := range d.log.feed.lines {
		line.Time = time.Date(now.Year(), now.Month(), now.Day(), 14, 2, i, 0, time.Local)
		if line.Took > 0 {
			line.Took = 300 * time.Millisecond
		}
	}
	d.resize(width+1, height) // makes the pages lay themselves out again
	d.resize(width, height)
	return d.View()
}

// golden compares the screen at both sizes with testdata/screens.
func (d *driver) golden(name string) {
	d.t.Helper()
	for _, size := range [][2]int{{80, 24}, {120, 32}} {
		var screen strings.Builder
		for line := range strings.Lines(ansi.Strip(d.still(size[0], size[1]))) {
			screen.WriteString(strings.TrimRight(line, " \n") + "\n")
		}
		matchFile(d.t, fmt.Sprintf("../testdata/screens/%s-%dx%d.txt", name, size[0], size[1]), screen.String())
	}
}

func matchFile(t testing.TB, path, got string) {
	t.Helper()
	if *rewrite {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs; if that is meant, run go test ./tui -run Screens -update\n%s", path, diff)
	}
}

func TestScreensOfTheFirstRun(t *testing.T) {
	d := drive(t, newWorld(t, fetchtest.Options{}).Manager)
	d.golden("first-run")
	d.press("+")
	d.golden("add-marketplace")
}

func TestScreens(t *testing.T) {
	w := lived(t)
	d := drive(t, w.Manager)
	d.press("4")
	d.see("plugins in the catalog")
	d.golden("log")
	d.press("3")
	d.golden("marketplaces")
	d.press("2", "/", "rel")
	d.until("the pre-check", func() bool { return d.checks.results["release-notes@acme"] != nil })
	d.golden("browse-filtered")
	d.press("esc")
	d.golden("browse")

	d.goTo("pg-tools")
	d.golden("installed")
	d.press("?")
	d.golden("help")
	d.press("esc", "a")
	d.golden("agents")
	d.press("esc", "enter", "j")
	d.rest()
	d.golden("detail")
	d.goTo("docs-search")
	d.press("enter", "j", "enter")
	d.rest()
	d.see("list_notes")
	d.golden("tools")
	d.goTo("terraform")
	d.press("o")
	d.rest()
	d.golden("cost")
	d.press("o", "o", "o")
	d.goTo("tracker")
	d.press("s")
	d.see("Set up tracker")
	d.golden("set-up")
	d.press("esc")
	d.goTo("code-review")
	d.press("u")
	d.see("Update code-review?")
	d.until("its commits", func() bool { return !strings.Contains(d.screen(), "Fetching its commits") })
	d.golden("update-review")
	d.press("d")
	d.see("back to the review")
	d.golden("diff")
	d.press("esc", "n")

	w.agentCalls("docs-search", "docs")
	d.see("codex is waiting", "1 agent running")
	d.goTo("pg-tools")
	matchFile(t, "../docs/screenshot.svg", picture(d.still(132, 34), 132, 34, darkPalette))
	matchFile(t, "../docs/screenshot-light.svg", picture(d.still(132, 34), 132, 34, lightPalette))
	d.store.approvals[0].Folder = "~/src/billing"
	d.press("p")
	d.golden("approval")
}

// Commands are dropped here, so no key changes the store and each run starts alike.
func TestNoLineOverflowsAtAnySize(t *testing.T) {
	w := lived(t)
	w.call("docs-search", strings.Repeat("長い\x1b[2J text ", 40))
	source := drive(t, w.Manager)
	source.press("4")
	source.see("is waiting to run", "plugins in the catalog")
	plan, err := w.Install.CheckUpdates(t.Context())
	w.must(err)
	defer plan.Close()
	names := strings.Fields("1 2 3 4 j j j G g pgdown enter enter esc space m / ? + a c M v w x P p e K r i u y l tab 日本語日本語日本語 ctrl+c")

	rapid.Check(t, func(t *rapid.T) {
		o := source.Options
		o.Theme = style.New(style.Options{Attributes: true, Color: rapid.Bool().Draw(t, "colour"), Unicode: rapid.Bool().Draw(t, "unicode")})
		m, err := newApp(source.Context(), w.Manager, o)
		if err != nil {
			t.Fatal(err)
		}
		m.store = source.store
		m.log.feed.lines = source.log.feed.lines
		m.log.show()
		if rapid.Bool().Draw(t, "review") {
			review := m.installs.review(&install.Plan{Changes: plan.Changes}, nil)
			review.Declined = func() {}
			m.Offer(review, &shell.Job{})
		}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 25).Draw(t, "keys") {
			width := rapid.IntRange(1, 200).Draw(t, "width")
			height := rapid.IntRange(1, 60).Draw(t, "height")
			if rapid.IntRange(0, 3).Draw(t, "roomy") > 0 {
				width = width + shell.MinWidth - 1
				height = height + shell.MinHeight - 1
			}
			m.Update(tea.WindowSizeMsg{Width: width, Height: height})
			checkFits(t, m, width, height)
			m.Update(keyMsg(name))
			checkFits(t, m, width, height)
		}
	})
}

func checkFits(t *rapid.T, m *app, width, height int) {
	view := m.View()
	roomy := width >= shell.MinWidth && height >= shell.MinHeight
	lines := strings.Split(view, "\n")
	if len(lines) > height || roomy && len(lines) != height {
		t.Fatalf("%d lines on a screen of %d:\n%s", len(lines), height, view)
	}
	for _, line := range lines {
		if style.Width(line) > width {
			t.Fatalf("%q is wider than %d", line, width)
		}
		// Clean takes out colour codes, and would change the text if any other code were left.
		if text := strings.TrimSpace(ansi.Strip(line)); style.Clean(line) != text || strings.ContainsFunc(text, unicode.IsControl) {
			t.Fatalf("%q holds foreign control characters", line)
		}
	}
	if d := m.Dialog(); d != nil && roomy {
		for _, a := range d.Actions() {
			if !a.Hidden && a.Why == "" && !strings.Contains(view, m.Theme.Accent.Render(a.Name())+" "+a.Label[:2]) {
				t.Fatalf("the dialog hides its key %s:\n%s", a.Name(), view)
			}
		}
	}
}
