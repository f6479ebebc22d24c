package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins/install"
)

func TestReviewTakesAnotherCatalogsFolder(t *testing.T) {
	w := newWorld(t, fetchtest.Options{})
	catalog := func(folder string) string {
		return `{"name": "acme", "plugins": [{"name": "kit", "source": "./` + folder + `"}]}`
	}
	w.repo.Commit(fetchtest.Files{
		".agents/plugins/marketplace.json": catalog("one"), "one/skills/for-codex/SKILL.md": skillFile("for-codex", "One."),
		".claude-plugin/marketplace.json": catalog("two"), "two/skills/for-claude/SKILL.md": skillFile("for-claude", "Two."),
	})
	w.add()
	d := drive(t, w.Manager)
	d.press("2", "i")
	d.see("for-claude", "c take the codex catalog's folder")
	d.press("c")
	d.see("for-codex", "c take the claude catalog's folder")
	d.press("n")

	w.repo.Change(fetchtest.Files{".github/plugin/marketplace.json": catalog("three"), "three/skills/for-copilot/SKILL.md": skillFile("for-copilot", "Three.")})
	d.press("R")
	d.see("Refreshed")
	d.press("i")
	d.see("c another catalog's folder")
	d.press("c")
	d.see("Which folder of kit")
	d.press("j", "enter")
	d.see("for-copilot", "y install")
	d.press("y")
	d.see("Installed kit")
	if skills := w.report("kit").Skills; len(skills) != 1 || skills[0].Name != "for-copilot" {
		t.Errorf("it has the skills %+v", skills)
	}
}

func TestNamesakeGetsKeptDataOnlyWhenTheUserSaysSo(t *testing.T) {
	for _, adopt := range []bool{false, true} {
		w := stocked(t, "docs-search")
		data := w.report("docs-search").DataPath
		w.must(os.MkdirAll(data, 0o700))
		w.must(os.WriteFile(filepath.Join(data, "notes.txt"), []byte("mine"), 0o600))
		_, err := w.Install.Remove(t.Context(), "docs-search", false)
		w.must(err)

		d := drive(t, w.Manager)
		d.press("1", "+", w.folder("docs-search", `{"mcpServers": {"docs": `+workingServer+`}}`), "enter")
		d.see("left data and secrets", "It will start with no data", "D take over the data")
		if adopt {
			d.press("D")
			d.see("It will get its namesake's data")
		}
		d.press("o")
		d.see("Installed docs-search")
		if _, err := os.Stat(filepath.Join(w.report("docs-search").DataPath, "notes.txt")); (err == nil) != adopt {
			t.Errorf("asked for the data: %v; looking for it: %v", adopt, err)
		}
	}
}

func TestDiffOfAReviewLeadsBackAndConsentsToNothing(t *testing.T) {
	w := stocked(t, "code-review")
	w.releaseCodeReview()
	d := drive(t, w.Manager)
	d.press("u")
	for _, key := range []string{"y", "p", "esc"} {
		d.see("y update")
		d.press("d")
		d.see("esc back to the review")
		d.lacks("Ready for you")
		d.press(key)
	}
	d.see("y update")
	d.press("n")
	d.lacks("back to the review")
	if version := w.report("code-review").Version; version != "1.4.0" || d.clipboard.String() != "" {
		t.Errorf("it is at %s, and copied %q", version, d.clipboard.String())
	}
}

func TestRemoteServerGoesDirectAfterAWarningAndBack(t *testing.T) {
	w := newWorld(t, fetchtest.Options{})
	servers := `{"mcpServers": {"api": {"type": "http", "url": "` + w.server.URL + `/mcp"}, "local": ` + workingServer + `}}`
	w.install(install.ApplyOptions{Disabled: true}, w.folder("remote", servers))
	direct := func() bool { return w.report("remote").MCPServers[0].Direct }
	d := drive(t, w.Manager)
	d.press("enter", "j", "j", "D")
	d.see("Only a remote MCP server")
	d.press("k", "D")
	d.see("no longer see the calls")
	d.press("enter", "n")
	if direct() {
		t.Fatal("it went direct unasked")
	}
	d.press("D", "y")
	d.see("remote/api is direct", "D direct")
	if !direct() {
		t.Fatal("it is not direct")
	}
	d.press("D")
	d.see("behind the gateway again")
	if direct() {
		t.Fatal("it is still direct")
	}
}

func TestMarksOutlastAQuestionThatIsDeclined(t *testing.T) {
	w := stocked(t, "code-review", "design-kit", "release-notes")
	d := drive(t, w.Manager)
	d.press("m", "m", "x")
	d.see("Remove code-review, design-kit?")
	d.press("n")
	d.see("2 marked")
	d.press("x", "y")
	d.see("Removed code-review, design-kit.")
	d.press("k")
	d.lacks("marked")
}

func TestOpeningBringsConnectedAgentsUpToDate(t *testing.T) {
	w := stocked(t, "docs-search")
	_, err := w.Agents.Connect(t.Context(), "claude")
	w.must(err)
	w.setCLI("plugrack", "# a newer one")
	w.server.Reset()
	d := drive(t, w.Manager)
	d.poll("the launcher to be renewed", func() bool {
		launcher, _ := os.ReadFile(filepath.Join(w.Home(), "bin", "plugrack"))
		return strings.Contains(string(launcher), "a newer one")
	})
	d.see("not checked")
	if w.server.Requests() > 0 {
		t.Error("it used the network")
	}
}
