package plugins_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
)

func TestStalePlanIsRefused(t *testing.T) {
	w := newWorld(t)
	repo := w.market(nil)
	w.install("notes")
	repo.Change(fetchtest.Files{notesSkill: skillText("jot", "second")})
	stale := w.planUpdate()
	repo.Change(fetchtest.Files{notesSkill: skillText("jot", "third")})
	w.at(w.Home()).update()

	w.refuses(w.carryOut(stale, nil), fault.Raced)
	w.says(w.read(installedSkill), "third")
}

func TestSameUpdateInTwoProcessesSucceedsInBoth(t *testing.T) {
	w := newWorld(t)
	repo := w.market(nil)
	w.install("notes")
	repo.Change(fetchtest.Files{notesSkill: skillText("jot", "second")})
	slower := w.planUpdate()
	w.at(w.Home()).update()
	w.must(w.carryOut(slower, nil))

	w.must(w.carryOut(w.Install.PlanRollback(w.t.Context(), "notes")))
	w.says(w.read(installedSkill), "first")
}

func TestPinDuringAReviewHolds(t *testing.T) {
	w := newWorld(t)
	repo := w.market(nil)
	w.install("notes")
	repo.Change(fetchtest.Files{notesSkill: skillText("jot", "second")})
	stale := w.planUpdate()
	w.must(w.carryOut(w.Install.PlanPin(t.Context(), "notes", "")))
	w.refuses(w.carryOut(stale, nil), fault.Raced)
	w.says(w.read(installedSkill), "first")
}

func TestAcceptedPlanIsStagedAheadButTakesEffectOnlyWhenApplied(t *testing.T) {
	w := newWorld(t)
	targets := []string{w.lone("acme/one", "first").Name, w.lone("acme/two", "second").Name}
	expect := func(versions, installed int) {
		t.Helper()
		folders, _ := os.ReadDir(filepath.Join(w.Home(), "versions"))
		reports, err := w.Reports.List()
		w.must(err)
		if len(folders) != versions || len(reports) != installed {
			t.Fatalf("%d versions and %d plugins; want %d and %d", len(folders), len(reports), versions, installed)
		}
	}

	abandoned, err := w.Install.PlanInstall(install.Accepted(t.Context()), targets, install.Options{})
	w.must(err)
	expect(2, 0)
	abandoned.Close()
	w.must(w.at(w.Home()).Close())
	expect(0, 0)

	w.must(w.carryOut(w.Install.PlanInstall(install.Accepted(t.Context()), targets, install.Options{})))
	expect(2, 2)
	w.says(w.read("plugins/two/skills/jot/SKILL.md"), "second")
}
