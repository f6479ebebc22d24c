package plugins_test

import (
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
)

func TestStalePlanIsRefused(t *testing.T) {
	w := newWorld(t)
	repo := w.market(nil)
	w.install("notes")
	repo.Change(fetchtest.Files{notesSkill: skillText("jot", "second")})
	stale := w.planUpdate()
	repo.Change(fetchtest.Files{notesSkill: skillText("jot", "third")})
	w.at(w.Home()).update()

	w.refuses(w.carryOut(stale, nil), "meanwhile")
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
	w.refuses(w.carryOut(stale, nil), "meanwhile")
	w.says(w.read(installedSkill), "first")
}
