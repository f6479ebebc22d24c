package tui

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/mcptest"
)

func TestGoodAndCrashingServerShowInListDetailAndLog(t *testing.T) {
	w := stocked(t)
	w.install(install.ApplyOptions{}, w.folder("mixed", mcptest.Config(map[string]mcptest.Mode{"good": mcptest.Good, "bad": mcptest.Crash})))
	d := drive(t, w.Manager)
	d.seeRow("mixed", "not checked")
	d.press("r")
	d.seeRow("mixed", "1/2", "failed")
	d.see(mcptest.CrashMessage)
	d.press("enter")
	d.rest()
	d.seeRow("good", "ready, 5 tools")
	d.seeRow("Cause", mcptest.CrashMessage)
	d.press("L")
	d.seeRow(" good ", "connected, 5 tools")
	d.press("v", "v")
	d.see("error and above")
	d.seeRow(" bad ", "exited 3")
	d.lacks("connected")
}

func TestSetUpFixesAServerAndHidesTheSecret(t *testing.T) {
	d := drive(t, stocked(t, "tracker", "pg-tools").Manager)
	d.press("R")
	d.goTo("tracker")
	d.see("TRACKER_TOKEN; press s to set it up")
	d.press("s")
	d.see("Set up tracker")
	d.press("hunter2")
	d.lacks("hunter2")
	d.press("enter")
	d.seeRow("❯ ✓ tracker", "2 tools") // the cursor has followed it into another group

	d.goTo("pg-tools")
	d.press("sDATABASE_URL", "tab", "postgres:///acme", "enter") // typed ahead of the form
	d.seeRow("❯ ✓ pg-tools", "2 tools")
}

func TestLoginByPasteAndByCallback(t *testing.T) {
	w := stocked(t)
	remote := mcptest.Serve(t, mcptest.Sessions, mcptest.NewAuthority(t).Protect)
	w.install(install.ApplyOptions{}, w.folder("remote", fmt.Sprintf(`{"mcpServers": {"api": {"type": "http", "url": %q}}}`, remote.URL)))
	d := drive(t, w.Manager)
	link := func() string {
		d.see("needs auth")
		d.rest()
		d.press("s")
		d.see("Log in to remote/api")
		d.press("ctrl+y")
		d.see("Copied the link")
		return d.copied()
	}
	d.press("enter", "j")
	address, err := mcptest.BrowseElsewhere(link())
	w.must(err)
	d.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(address), Paste: true})
	d.press("enter")
	d.seeRow("api", "ready, 5 tools")

	d.rest()
	d.press("S")
	w.must(mcptest.Browse(link()))
	d.seeRow("api", "ready, 5 tools")
}

// copied returns the text of the last OSC 52 sequence.
func (d *driver) copied() string {
	sequences := d.clipboard.String()
	encoded, _, _ := strings.Cut(sequences[strings.LastIndex(sequences, "]52;c;")+len("]52;c;"):], "\a")
	text, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		d.t.Fatal(err)
	}
	return string(text)
}

func TestUpdateWithDiffThenRollBackAndPin(t *testing.T) {
	w := stocked(t, "code-review", "release-notes")
	d := drive(t, w.Manager)
	d.press("u")
	d.see("code-review: up to date")
	d.press("z")
	d.see("no earlier version")

	w.releaseCodeReview()
	d.press("R")
	d.see("1 update to review", "1.5.0 available")
	d.press("U")
	d.see("Update code-review?", "runs a program")
	d.press("d")
	d.see("code-review: .mcp.json")
	d.press("G")
	d.see("-Read the change first.", "+Run the linter first.")
	d.press("esc", "y")
	d.seeRow("code-review", "1.5.0", "2 tools")

	d.goTo("code-review")
	d.press("z")
	d.see("Roll back code-review?")
	d.press("y")
	d.seeRow("code-review", "1.4.0", "ready")
	d.press("P", "enter")
	d.seeRow("code-review", "1.4.0", "ready, pinned")
	d.press("u")
	d.see("P unpins it")
	d.press("P")
	d.see("follows its source again")
}

func TestFailedCheckIsNeverUpToDate(t *testing.T) {
	w := stocked(t, "code-review")
	d := drive(t, w.Manager)
	w.server.Close()
	d.press("u")
	d.seeRow("code-review", "failed")
	d.lacks("up to date")
	d.press("esc")
	d.seeRow("code-review", "cannot update")
}

func TestRemoveKeepsDataUnlessToldOtherwise(t *testing.T) {
	w := stocked(t, "code-review", "design-kit", "terraform")
	notes := map[string]string{}
	for _, name := range []string{"code-review", "design-kit", "terraform"} {
		notes[name] = filepath.Join(w.report(name).DataPath, "note")
		w.must(os.MkdirAll(filepath.Dir(notes[name]), 0o700))
		w.must(os.WriteFile(notes[name], nil, 0o600))
	}
	d := drive(t, w.Manager)
	d.press("m", "m", "z")
	d.see("That takes one plugin")
	d.press("x", "y")
	d.see("Removed code-review, design-kit")
	d.press("enter", "x", "X")
	d.see("No plugin is installed")
	for name, path := range notes {
		if _, err := os.Stat(path); (err == nil) == (name == "terraform") {
			t.Errorf("the data of %s: %v", name, err)
		}
	}
}

func TestDetailReadsAndSwitchesParts(t *testing.T) {
	w := stocked(t, "docs-search")
	d := drive(t, w.Manager)
	d.press("enter")
	d.rest()
	d.press("j", "enter")
	d.seeRow("list_notes", "allow", "read-only")
	d.press("/", "add", "enter", "enter")
	d.see(`"text"`, "other clients ask")
	d.press("esc", "t")
	d.see("Calls to docs-search/docs/add_note")
	d.press("k", "enter")
	d.seeRow("add_note", "deny")
	d.press("esc", "esc", "j", "enter")
	d.see("Read the change first.")
	d.press("esc", "space")
	d.seeRow("cite-sources", "off")
	if r := w.report("docs-search"); !r.Enabled || r.Skills[0].State != activity.Off {
		t.Errorf("enabled %v, skill %s; want only the skill off", r.Enabled, r.Skills[0].State)
	}
}

func TestOwnSkillShadowsAPlugins(t *testing.T) {
	w := stocked(t, "design-kit")
	for _, folder := range []string{".claude", ".agents"} {
		dir := filepath.Join(os.Getenv("HOME"), folder, "skills", "tokens")
		w.must(os.MkdirAll(dir, 0o700))
		w.must(os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte(skillFile("tokens", "Mine.")), 0o600))
	}
	d := drive(t, w.Manager)
	d.press("K")
	d.seeRow("~ tokens", "design-kit")
	d.see("shadowed by")
}

func TestApprovalNeedsItsOwnKey(t *testing.T) {
	w := stocked(t, "docs-search")
	d := drive(t, w.Manager)
	outcome := w.call("docs-search", "milk")
	d.see("is waiting to run docs-search/add_note")
	d.lacks("Allow this call?")
	d.press("p", "enter")
	d.see("Allow this call?", "milk")
	d.resize(30, 8)
	d.press("y")
	d.resize(100, 30)
	d.see("Allow this call?")
	d.press("y")
	d.see("Allowed")
	if got := <-outcome; !strings.Contains(got, "milk") {
		t.Errorf("the call gave %q", got)
	}

	outcome = w.call("docs-search", "eggs")
	d.see("is waiting to run")
	d.press("p")
	w.must(w.Approvals.Answer(d.store.approvals[0].ID, "no"))
	d.see("answered elsewhere")
	if got := <-outcome; strings.Contains(got, "eggs") {
		t.Errorf("a denied call gave %q", got)
	}
}

func TestAgentsAreConnectedLimitedAndRetried(t *testing.T) {
	w := stocked(t, "code-review")
	d := drive(t, w.Manager)
	d.press("a", "enter")
	d.seeRow("Claude Code", "connected, 1 plugin")
	w.setCLI("codex", "")
	config := filepath.Join(os.Getenv("HOME"), ".codex", "config.toml")
	w.must(os.MkdirAll(config, 0o700)) // a folder cannot be read as a file
	d.press("j", "enter")
	d.seeRow("Codex", "failed")
	d.press("1")
	d.see("codex did not get it")
	w.must(os.Remove(config))
	d.press("r")
	d.seeRow("code-review", "claude codex")
	d.rest()
	d.press("a", "space")
	d.see("code-review goes to codex, copilot")
	d.press("x", "y")
	d.see("claude is disconnected")
}

func TestAnAgentsOwnCopyIsAFailureThatOneKeyCures(t *testing.T) {
	w := stocked(t, "code-review")
	home := filepath.Join(os.Getenv("HOME"), ".claude")
	w.must(os.MkdirAll(home, 0o700))
	w.must(os.WriteFile(filepath.Join(home, "settings.json"), []byte(`{"enabledPlugins": {"code-review@acme": true}}`), 0o600))
	_, err := w.Agents.Connect(t.Context(), "claude")
	w.must(err)
	d := drive(t, w.Manager)
	d.seeRow("code-review", "failed")
	d.press("r", "y")
	d.seeRow("code-review", "ready")
}

func TestLogFollowsPausesSearchesAndCopies(t *testing.T) {
	w := stocked(t)
	board := activity.Open(filepath.Join(w.Home(), "activity"))
	for i := range logWindow + 10 {
		board.Record(activity.Event{Plugin: "acme", Text: fmt.Sprintf("line %d.", i)})
	}
	d := drive(t, w.Manager)
	d.press("4")
	d.see("following", "line 5009.")
	d.press("k")
	board.Record(activity.Event{Plugin: "acme", Text: "one more"})
	d.see("paused, 2 newer")
	d.seeRow("❯", "line 5008.")
	d.press("/", "line 3.", "enter")
	d.seeRow("❯", "line 3.") // older than what is held in memory
	d.press("y")
	d.see("Copied 1 event")
	if got := d.copied(); !strings.HasSuffix(got, "acme line 3.") {
		t.Errorf("copied %q", got)
	}
}

func TestLockfileIsShownAndRestored(t *testing.T) {
	w := stocked(t, "code-review")
	d := drive(t, w.Manager)
	d.press("=")
	d.see("Lockfile", "code-review")
	d.press("y")
	d.see("Copied")
	file := filepath.Join(t.TempDir(), "plugrack.lock")
	w.must(os.WriteFile(file, []byte(d.copied()), 0o600))
	_, err := w.Install.Remove(t.Context(), "code-review", true)
	w.must(err)
	d.press("i", file, "enter")
	d.see("Install code-review?")
	d.press("y")
	d.seeRow("✓ code-review")

	w.must(os.Remove(filepath.Join(w.report("code-review").Path, "skills/suggest-fix/SKILL.md")))
	d.press("!")
	d.see("Doctor", "suggest-fix")
	d.press("r")
	d.see("repaired")
}

func TestAnEditThatDoesNotLoadShowsAtItsRowAndIsValidated(t *testing.T) {
	w := stocked(t)
	w.setCLI("plugrack", "") // the test follows the link itself, with no watcher
	dir := w.folder("draft", `{"mcpServers": {"db": {"command": "true"}}}`)
	plan, err := w.Install.PlanInstall(t.Context(), []string{dir}, install.Options{Link: true})
	w.must(err)
	_, err = plan.Apply(t.Context(), install.ApplyOptions{})
	w.must(err)
	w.must(os.WriteFile(filepath.Join(dir, ".mcp.json"), []byte(`{"mcpServers": {"db": {"comand": "true"}}}`), 0o644))
	_, err = w.Install.FollowLinks(t.Context())
	w.must(err)

	d := drive(t, w.Manager)
	d.see("Needs you", ".mcp.json:1")
	d.seeRow("draft", "edit not loaded")
	d.press("W", "j", "enter")
	d.see("Nothing is run")
	d.press("enter")
	d.see("Validation", "draft, for claude")
}
