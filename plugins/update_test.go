package plugins_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
)

const installedSkill = "plugins/notes/skills/jot/SKILL.md"

func TestUpdateIsDetectedByContent(t *testing.T) {
	for name, c := range map[string]struct {
		change fetchtest.Files
		update bool
	}{
		"a file, under the same version": {fetchtest.Files{notesSkill: skillText("jot", "second")}, true},
		"a mode":                         {fetchtest.Files{notesSkill: fetchtest.Executable(skillText("jot", "first"))}, true},
		"what a link points to":          {fetchtest.Files{"common/guide.md": "second"}, true},
		"the entry's parts":              {fetchtest.Files{catalogFile: catalogText(`{"name": "notes", "source": "./plugins/notes", "skills": ["./extra"]}`)}, true},
		"the entry's description":        {fetchtest.Files{catalogFile: catalogText(`{"name": "notes", "source": "./plugins/notes", "description": "new"}`)}, false},
		"another folder":                 {fetchtest.Files{"plugins/notes-2/README.md": "new"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			repo := w.market(fetchtest.Files{
				"plugins/notes/guide.md": fetchtest.Symlink("../../common/guide.md"), "common/guide.md": "first",
				"plugins/notes/extra/SKILL.md": skillText("extra", ""),
			})
			w.install("notes")
			repo.Change(c.change)
			plan := w.planUpdate()
			w.must(plan.Err())
			if plan.Empty() == c.update || (w.report("notes").Update != "") != c.update {
				t.Fatalf("want update %t, got %+v", c.update, plan)
			}
			w.must(w.carryOut(plan, nil))
			if again := w.planUpdate(); !again.Empty() || w.report("notes").Update != "" {
				t.Errorf("still not current: %+v", again.Changes)
			}
		})
	}
}

func TestUpdateFetchesOnlyChangedFiles(t *testing.T) {
	w := newWorld(t)
	repo := w.market(fetchtest.Files{"plugins/notes/big.bin": noise(1 << 20)})
	w.install("notes")
	repo.Change(fetchtest.Files{notesSkill: skillText("jot", "second")})
	w.server.Reset()
	w.update()
	if got := w.server.Bytes(); got > 50_000 || len(w.read("plugins/notes/big.bin")) != 1<<20 {
		t.Errorf("the update moved %d bytes", got)
	}
}

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.Read(data)
	return string(data)
}

func TestFailedCheckIsNeverUpToDate(t *testing.T) {
	w := newWorld(t)
	w.market(nil)
	w.lone("acme/lone", "")
	w.install("notes", "acme/lone")
	w.must(os.RemoveAll(filepath.Join(w.server.Root, "acme")))

	w.explains(w.planUpdate().Err(), "notes: refresh acme", "lone: check for an update")
	w.says(w.report("notes").UpdateProblem, "refresh acme")
}

func TestFailedUpdateKeepsOldVersionAndSparesTheRest(t *testing.T) {
	w := newWorld(t)
	market := w.market(nil)
	lone := w.lone("acme/lone", "first")
	w.install("notes", "acme/lone")
	market.Change(fetchtest.Files{"plugins/notes/secrets": fetchtest.Symlink("/etc/passwd")})
	lone.Change(fetchtest.Files{"skills/jot/SKILL.md": skillText("jot", "second")})

	w.refuses(w.carryOut(w.planUpdate(), nil), fault.Invalid, "1.0.0", "secrets")
	w.says(w.read(installedSkill), "first")
	w.says(w.read("plugins/lone/skills/jot/SKILL.md"), "second")
}

func TestReviewPutsWhatWillRunFirst(t *testing.T) {
	w := newWorld(t)
	repo := w.market(fetchtest.Files{
		"plugins/notes/skills/old/SKILL.md": skillText("old", ""),
		"plugins/notes/.mcp.json":           `{"kept": {"command": "serve"}}`,
	})
	w.install("notes")
	repo.Change(fetchtest.Files{
		notesSkill: skillText("jot", "second"), "plugins/notes/skills/old/SKILL.md": fetchtest.Deleted,
		"plugins/notes/hooks/hooks.json": `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "notify"}]}]}}`,
		"plugins/notes/.mcp.json": `{"kept": {"command": "serve", "env": {"NODE_OPTIONS": "-r x"}}, "lint": {"command": "npx", "args": ["lint"]},
			"api": {"url": "https://api.example.com/mcp", "headers": {"Authorization": "Bearer ${API_TOKEN}"}}}`,
	})
	change := w.planUpdate().Changes[0]
	var risky, rest string
	for _, d := range change.Differences {
		line := fmt.Sprintf("%s %s %s\n", d.Sign, d.What, d.Detail)
		if !d.Risky {
			rest += line
		} else if risky += line; rest != "" {
			t.Errorf("%q comes after harmless lines", line)
		}
	}
	w.says(risky, "+ runs a program npx lint", "+ connects to https://api.example.com/mcp", "API_TOKEN, for api.example.com", "+ runs a hook notify", "~ server kept (environment)")
	w.says(rest, "~ skill jot", "- skill old", "+ server lint")

	files, err := change.Diff()
	diff := files.String()
	w.must(err)
	w.says(diff, "--- a/skills/jot/SKILL.md", "\n-first\n+second\n", "+++ /dev/null")
}

func TestRenameKeepsDataAndSwitches(t *testing.T) {
	w := newWorld(t)
	repo := w.market(nil)
	w.install("notes")
	w.write("plugin-data/notes/db", "precious")
	w.turn("plugin:notes:jot", false)
	repo.Change(fetchtest.Files{catalogFile: `{"name": "acme", "renames": {"notes": "memo", "memo": "journal"}, "plugins": [{"name": "journal", "source": "./plugins/notes"}]}`})
	w.update()

	w.says(w.read("plugin-data/journal/db"), "precious")
	if reports, _ := w.Reports.List(); len(reports) != 1 || reports[0].Skills[0].Ref != "plugin:journal:jot" || reports[0].Skills[0].State != "off" {
		t.Errorf("reports = %+v", reports)
	}
	if w.read(installedSkill) != "" {
		t.Error("the old name still leads to the plugin")
	}
}

func TestPluginThatLeftItsCatalogStaysAndIsMarked(t *testing.T) {
	w := newWorld(t)
	repo := w.market(nil)
	w.install("notes")
	repo.Change(fetchtest.Files{catalogFile: catalogText()})
	if plan := w.planUpdate(); plan.Err() != nil || plan.Skipped[0].Kind != install.SkipUnlisted {
		t.Fatalf("plan = %+v", plan)
	}
	w.says(w.report("notes").UpdateProblem, "no longer listed in acme")
	w.says(w.read(installedSkill), "first")
}

func TestMovedSourceIsFollowedOnlyWhenNamed(t *testing.T) {
	w := newWorld(t)
	repo := w.market(nil)
	w.install("notes")
	w.lone("other/notes", "moved")
	repo.Change(fetchtest.Files{catalogFile: catalogText(`{"name": "notes", "source": {"source": "github", "repo": "other/notes"}}`)})

	w.offers(w.planUpdate().Err(), fault.Changed, fault.Update.Of("notes"))
	plan := w.planUpdate("notes")
	w.says(strings.Join(plan.Changes[0].Warnings, "\n"), "github.com/other/notes", "secrets")
	w.must(w.carryOut(plan, nil))
	w.says(w.read(installedSkill), "moved")
}

func TestLocalFolderUpdatesAndHandEditsAreKept(t *testing.T) {
	w := newWorld(t)
	dir := w.folder("notes", map[string]string{"skills/jot/SKILL.md": skillText("jot", "first")})
	w.install(dir)
	if !w.planUpdate().Empty() {
		t.Fatal("an untouched folder has an update")
	}
	w.write(installedSkill, skillText("jot", "my edit"))
	w.must(os.WriteFile(filepath.Join(dir, "skills/jot/SKILL.md"), []byte(skillText("jot", "second")), 0o644))

	plan := w.planUpdate()
	w.says(strings.Join(plan.Changes[0].Warnings, "\n"), "edited by hand", "skills/jot/SKILL.md")
	w.must(w.carryOut(plan, nil))
	w.says(w.read(installedSkill), "second")
	w.says(fmt.Sprint(w.tree("kept-data")), "my edit")
}

func TestPinAndRollbackKeepWhatIsOff(t *testing.T) {
	w := newWorld(t)
	repo := w.market(nil)
	repo.Tag("v1", repo.Git("rev-parse", "main"))
	w.install("notes")
	w.turn("plugin:notes:jot", false)
	expect := func(body string, pinned bool) {
		t.Helper()
		w.says(w.read(installedSkill), body)
		if report := w.report("notes"); report.Pinned != pinned || report.Skills[0].State != "off" {
			t.Fatalf("report = %+v", report)
		}
	}

	w.must(w.carryOut(w.Install.PlanPin(t.Context(), "notes", "")))
	repo.Change(fetchtest.Files{notesSkill: skillText("jot", "second")})
	if plan := w.planUpdate(); plan.Skipped[0].Kind != install.SkipPinned {
		t.Fatalf("plan = %+v", plan)
	}
	files, err := w.Install.Diff(t.Context(), "notes")
	diff := files.String()
	w.must(err)
	w.says(diff, "+second")
	expect("first", true)

	w.must(w.Install.Unpin(w.t.Context(), "notes"))
	w.update()
	expect("second", false)
	w.must(w.carryOut(w.Install.PlanPin(t.Context(), "notes", "v1")))
	expect("first", true)
	w.must(w.Install.Unpin(w.t.Context(), "notes"))
	w.update()

	w.server.Close()
	w.must(w.carryOut(w.Install.PlanRollback(w.t.Context(), "notes")))
	expect("first", false)
	w.must(w.carryOut(w.Install.PlanRollback(w.t.Context(), "notes")))
	expect("second", false)
}

func TestFiftyUpdatesLeaveUnderThreeVersions(t *testing.T) {
	const versionSize = 256 << 10
	w := newWorld(t)
	repo := w.market(fetchtest.Files{"plugins/notes/model.bin": noise(versionSize)})
	w.install("notes")
	for range 50 {
		repo.Change(fetchtest.Files{"plugins/notes/model.bin": noise(versionSize)})
		w.update()
	}
	size := 0
	for _, content := range w.tree(".") {
		size += len(content)
	}
	t.Logf("the store is %.2f versions large", float64(size)/versionSize)
	if size > 3*versionSize {
		t.Errorf("the store holds %d bytes, for versions of %d", size, versionSize)
	}
}

func TestInstallChangesWhatAPluginFollows(t *testing.T) {
	w := newWorld(t)
	repo := w.market(nil)
	repo.Git("branch", "next", "main")
	w.install("notes")

	plan, err := w.Install.PlanInstall(t.Context(), []string{repo.Name}, install.Options{Ref: "main", Path: "plugins/notes"})
	w.must(err)
	w.says(fmt.Sprint(plan.Changes[0].Warnings), "stops following the marketplace acme")
	w.must(w.carryOut(plan, nil))

	w.install("acme/market#next:plugins/notes")
	w.says(w.report("notes").Source, "#next")
	w.install("notes@acme")
	w.says(w.report("notes").Marketplace, "acme")
}

func TestFolderThatMovesInItsRepositoryIsFollowed(t *testing.T) {
	w := newWorld(t)
	repo := w.market(nil)
	w.install("notes")
	other := w.elsewhere()
	w.must(other.carryOut(other.planRestore(w.lock())))
	repo.Commit(fetchtest.Files{
		catalogFile: catalogText(`{"name": "notes", "source": "./notes"}`), "notes/skills/jot/SKILL.md": skillText("jot", "first"),
		"notes/.claude-plugin/plugin.json": `{"name": "notes", "version": "1.0.0"}`,
	})
	w.update()
	w.must(w.carryOut(w.Install.PlanPin(t.Context(), "notes", "main")))
	w.must(other.carryOut(other.planRestore(w.lock())))
	w.says(other.report("notes").Source, "#:notes")
}
