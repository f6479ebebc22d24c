package plugins_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
)

func TestInstallKeepsModesAndCopiesLinks(t *testing.T) {
	w := newWorld(t)
	w.market(fetchtest.Files{
		"plugins/notes/bin/run":       fetchtest.Executable("#!/bin/sh\n"),
		"plugins/notes/skills/shared": fetchtest.Symlink("../../../common/shared"),
		"common/shared/SKILL.md":      skillText("shared", "linked"),
	})
	w.install("notes")

	files := w.tree("plugins/notes")
	w.says(files["bin/run"], "-rwx")
	w.says(files["skills/shared/SKILL.md"], "-rw-", "linked")
	if report := w.report("notes"); len(report.Skills) != 2 || report.State != "ready" || report.Marketplace != "acme" {
		t.Errorf("report = %+v", report)
	}
}

func TestOneBadTargetDoesNotSinkTheRest(t *testing.T) {
	w := newWorld(t)
	w.market(fetchtest.Files{
		catalogFile:                catalogText(notesEntry, `{"name": "hollow", "source": "./plugins/hollow"}`, `{"name": "packed", "source": {"source": "npm", "package": "x"}}`),
		"plugins/hollow/README.md": "nothing here",
	})
	w.refuses(w.tryInstall("notse", "hollow", "packed", "notes"), fault.Unknown, `"notes"`, "hollow:", "packed:")
	if reports, _ := w.Reports.List(); len(reports) != 1 || reports[0].Name != "notes" {
		t.Errorf("installed %+v", reports)
	}
	entries, err := w.Catalog.Search("hollow")
	if err != nil || entries[0].Reason == "" {
		t.Errorf("Browse does not mark the empty plugin: %+v, %v", entries, err)
	}
}

func TestNamesResolveToEntriesBeforeSSHAddresses(t *testing.T) {
	w := newWorld(t)
	w.market(fetchtest.Files{catalogFile: catalogText(`{"name": "git", "source": "./plugins/notes"}`)})
	_, err := w.Catalog.Add(t.Context(), "acme/market", catalog.Options{Name: "twin"})
	w.must(err)

	w.refuses(w.tryInstall("git"), fault.Ambiguous, "git@acme, git@twin")
	w.refuses(w.tryInstall("git@acem"), fault.Unknown, `"acme"`)
	w.install("git@acme")
	w.says(w.report("git").Source, "acme/market")
}

func TestRemoteCatalogCannotReachLocalFolders(t *testing.T) {
	w := newWorld(t)
	dir := w.folder("private", map[string]string{"skills/jot/SKILL.md": skillText("jot", "mine")})
	w.market(fetchtest.Files{catalogFile: catalogText(
		`{"name": "by-path", "source": "`+dir+`"}`,
		`{"name": "by-url", "source": {"source": "url", "url": "file://`+dir+`"}}`,
	)})
	w.refuses(w.tryInstall("by-path", "by-url"), fault.Invalid, "by-path:", "by-url:")
}

func TestDependenciesAreOfferedInTheSameReview(t *testing.T) {
	w := newWorld(t)
	w.market(fetchtest.Files{
		catalogFile: catalogText(notesEntry, `{"name": "suite", "source": "./plugins/suite"}`),
		"plugins/suite/.claude-plugin/plugin.json": `{"name": "suite", "dependencies": ["notes", "absent"]}`,
		"plugins/suite/skills/all/SKILL.md":        skillText("all", ""),
	})
	plan, err := w.Install.PlanInstall(t.Context(), []string{"suite"}, install.Options{})
	w.must(err)
	if len(plan.Changes) != 2 || plan.Changes[1].Name != "notes" || plan.Changes[1].RequiredBy != "suite" {
		t.Fatalf("changes = %+v", plan.Changes)
	}
	w.says(strings.Join(plan.Changes[0].Warnings, "\n"), "depends on absent@acme")
	w.must(w.carryOut(plan, nil))

	notices, err := w.Install.Remove(t.Context(), "notes", false)
	w.must(err)
	w.says(notices[0].Text, "suite depends on notes")
}

func TestOnlyASubmoduleThatHoldsAPartIsFetched(t *testing.T) {
	w := newWorld(t)
	skills := w.server.Repo(t, "acme/skills").Commit(fetchtest.Files{"jot/SKILL.md": skillText("jot", "from the submodule")})
	w.server.Repo(t, "acme/kit").Commit(fetchtest.Files{
		".gitmodules": "[submodule \"a\"]\npath = skills\nurl = ../skills.git\n[submodule \"b\"]\npath = evals\nurl = ../private.git\n",
		"skills":      fetchtest.Submodule(skills),
		"evals":       fetchtest.Submodule(strings.Repeat("1", 40)),
	})
	w.install("acme/kit")
	w.says(w.read("plugins/kit/skills/jot/SKILL.md"), "from the submodule")
}

func TestFolderThatChangesAfterTheReviewIsNotInstalled(t *testing.T) {
	w := newWorld(t)
	dir := w.folder("draft", map[string]string{"skills/jot/SKILL.md": skillText("jot", "reviewed")})
	plan, err := w.Install.PlanInstall(t.Context(), []string{dir}, install.Options{})
	w.must(os.WriteFile(filepath.Join(dir, "skills/jot/SKILL.md"), []byte(skillText("jot", "swapped")), 0o644))
	w.refuses(w.carryOut(plan, err), fault.Changed)
	if left := w.tree("versions"); len(left) != 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestDataOutlivesEverythingButAPurge(t *testing.T) {
	w := newWorld(t)
	repo := w.market(nil)
	w.install("notes")
	w.write("plugin-data/notes/db", "precious")

	repo.Change(fetchtest.Files{notesSkill: skillText("jot", "second")})
	w.update()
	w.must(w.carryOut(w.Install.PlanRollback(w.t.Context(), "notes")))
	w.turn("notes", false)
	w.remove("notes", false)
	w.says(w.read("plugin-data/notes/db"), "precious")
	if left := w.tree("versions"); len(left) != 0 || w.read("plugins/notes/skills/jot/SKILL.md") != "" {
		t.Errorf("files stayed after the removal: %v", left)
	}
	w.install("notes")
	w.says(w.read("plugin-data/notes/db"), "precious")

	w.remove("notes", false)
	w.remove("notes", true)
	if _, err := os.Stat(filepath.Join(w.Home(), "plugin-data/notes")); err == nil {
		t.Error("the purge left the data folder")
	}
}

func TestNamesakeNeitherGetsNorDestroysData(t *testing.T) {
	w := newWorld(t)
	w.lone("acme/notes", "original")
	w.lone("other/notes", "namesake")
	w.install("acme/notes")
	w.write("plugin-data/notes/db", "precious")
	w.offers(w.tryInstall("other/notes"), fault.NameTaken, fault.RenamePlugin.Of())

	w.remove("notes", false)
	w.install("other/notes")
	if got := w.read("plugin-data/notes/db"); got != "" {
		t.Fatalf("the namesake reads %q", got)
	}
	w.write("plugin-data/notes/db", "the namesake's")
	w.remove("notes", true)

	w.install("https://github.com/acme/notes.git")
	w.says(w.read("plugin-data/notes/db"), "precious")
}

func TestMovedFolderTakesOverItsDataWhenTheUserAgrees(t *testing.T) {
	w := newWorld(t)
	files := map[string]string{"skills/jot/SKILL.md": skillText("jot", "")}
	before := w.folder("notes", files)
	w.install(before)
	w.write("plugin-data/notes/db", "precious")
	w.remove("notes", false)

	plan, err := w.Install.PlanInstall(t.Context(), []string{w.folder("notes", files)}, install.Options{})
	w.must(err)
	w.says(plan.Changes[0].KeptDataFrom, before)
	_, err = plan.Apply(t.Context(), install.ApplyOptions{AdoptData: true})
	w.must(err)
	w.says(w.read("plugin-data/notes/db"), "precious")
}

func TestDamagedStateIsNamedAndLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.lone("acme/notes", "")
	w.install("acme/notes")
	for _, damage := range []string{"", "{}", "null", `{"format": 1}`, `{"format": 1, "plugins": {`} {
		w.write("state.json", damage)
		_, err := w.Reports.List()
		w.offers(err, fault.Damaged, fault.Recover.Of(), "state.json")
		w.offers(w.Catalog.Remove(w.t.Context(), "any"), fault.Damaged, fault.Recover.Of(), "state.json")
		if w.read("state.json") != damage || len(w.tree("versions")) == 0 {
			t.Fatalf("the store changed under the state %q", damage)
		}
	}
	w.write("state.json", `{"format": 3, "plugins": []}`)
	_, err := w.Reports.List()
	w.refuses(err, fault.NewerFormat)
}

func TestFolderThatHoldsTheStoreIsRefused(t *testing.T) {
	w := newWorld(t)
	dir := w.folder("draft", map[string]string{"skills/jot/SKILL.md": skillText("jot", "")})
	link := filepath.Join(t.TempDir(), "link")
	w.must(os.Symlink(filepath.Join(dir, "skills"), link))
	w.refuses(w.at(filepath.Join(link, "store")).tryInstall(dir), fault.Invalid, "PLUGRACK_HOME")
	w.at(dir + "-store").install(dir)
}

func TestOptionsThatCannotApplyAreRefused(t *testing.T) {
	w := newWorld(t)
	w.offers(w.installWith(w.lone("acme/lone", "").Name, install.Options{Catalog: "codex"}), fault.Invalid, fault.DropOption.Of("catalog"))
	_, err := w.Catalog.Add(t.Context(), catalog.ExampleSource, catalog.Options{Ref: "v1"})
	w.refuses(err, fault.Invalid, `"v1"`)
	_, err = w.Catalog.Add(t.Context(), "acme/lone", catalog.Options{})
	w.explains(err, "no catalog", "plugrack install")
}

func TestCatalogThatTheMarketplaceLacksIsRefused(t *testing.T) {
	w := newWorld(t)
	w.market(nil)
	w.refuses(w.carryOut(w.Install.PlanInstall(t.Context(), []string{"notes"}, install.Options{Catalog: "codex"})), fault.Invalid, "acme", "codex")
	w.must(w.carryOut(w.Install.PlanInstall(t.Context(), []string{"notes"}, install.Options{Catalog: "claude"})))
}

func TestURLWithAKeyIsRefusedBeforeAnyRequest(t *testing.T) {
	w := newWorld(t)
	w.refuses(w.tryInstall(w.server.URL+"/openapi.json?v=2&api_key=hunter2"), fault.Invalid, `"api_key"`)
	if n := w.server.Requests(); n > 0 {
		t.Errorf("%d requests were sent", n)
	}
}

func TestDeclinedPlanLeavesNoFiles(t *testing.T) {
	w := newWorld(t)
	plan, err := w.Install.PlanInstall(t.Context(), []string{w.lone("acme/one", "").Name, w.lone("acme/two", "").Name}, install.Options{})
	w.must(err)
	plan.Close()
	w.must(w.Close())
	for _, name := range []string{"state.json", "versions"} {
		if _, err := os.Stat(filepath.Join(w.Home(), name)); len(plan.Changes) != 2 || !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a plan of %d changes left %s", len(plan.Changes), name)
		}
	}
}

func TestWithdrawnAndCircularNamesAreExplained(t *testing.T) {
	w := newWorld(t)
	w.market(fetchtest.Files{catalogFile: `{"name": "acme", "renames": {"old": null, "ping": "pong", "pong": "ping"}, "plugins": [` + notesEntry + `]}`})
	w.offers(w.tryInstall("old"), fault.Unknown, fault.Search.Of(), "acme")
	w.offers(w.tryInstall("old@acme"), fault.Unknown, fault.Search.Of(), "acme")
	w.offers(w.tryInstall("ping"), fault.Unknown, fault.SearchOrFolder.Of("ping"))
}
