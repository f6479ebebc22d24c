package plugins_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
)

// twoPlugins returns a store in which notes has a previous version, an edit and a secret, and tasks is off.
// It also returns state.json as it was before tasks came.
func twoPlugins(t *testing.T) (w *world, older string) {
	w = newWorld(t)
	repo := w.market(fetchtest.Files{"plugins/notes/.mcp.json": `{"db": {"command": "sh", "env": {"A": "${TOKEN}"}}}`})
	w.install("notes")
	older = w.read("state.json")
	repo.Change(fetchtest.Files{notesSkill: skillText("jot", "second")})
	w.update()
	w.install(w.lone("acme/tasks", "").Name)
	w.turn("tasks", false)
	w.must(w.set("notes", "TOKEN", "secret"))
	w.write("plugins/notes/mine.md", "my edit")
	return w, older
}

func (w *world) delete(names ...string) {
	w.t.Helper()
	for _, name := range names {
		w.must(os.RemoveAll(filepath.Join(w.Home(), name)))
	}
}

func (w *world) versionFiles() []string {
	files := slices.Sorted(maps.Keys(w.tree("versions")))
	return slices.DeleteFunc(files, func(name string) bool { return !strings.Contains(name, "/files/") })
}

func TestTheStoreHasAWayBack(t *testing.T) {
	for name, harm := range map[string]func(w *world, older string){
		"missing":                   func(w *world, _ string) { w.delete("state.json") },
		"older":                     func(w *world, older string) { w.write("state.json", older) },
		"missing, with its history": func(w *world, _ string) { w.delete("state.json", "history") },
		"cut": func(w *world, _ string) {
			w.write("state.json", w.read("state.json")[:100])
			if _, err := w.Reports.List(); !errors.Is(err, fault.Damaged) || fault.FixOf(err).Action != fault.Recover {
				w.t.Errorf("a cut state gives %v", err)
			}
			findings, err := w.Doctor.Run(w.t.Context(), true)
			if err != nil || len(findings) != 1 || !findings[0].Fixed {
				w.t.Errorf("doctor finds %+v, %v", findings, err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, older := twoPlugins(t)
			files := w.versionFiles()
			harm(w, older)

			w.install(w.lone("acme/third", "").Name)
			w.remove("third", true)
			w.must(w.Close())
			if after := w.versionFiles(); !slices.Equal(after, files) {
				t.Errorf("of %v, %v are left", files, after)
			}
			notes := w.report("notes")
			tasks := w.report("tasks")
			if !notes.Enabled || tasks.Enabled || notes.Previous == nil {
				t.Errorf("notes = %+v\ntasks = %+v", notes, tasks)
			}
			if values, err := w.Setup.Values("notes"); err != nil || !values[0].Stored {
				t.Errorf("values = %+v, %v", values, err)
			}
			w.says(w.logOf(""), "state.json was")
		})
	}
}

func TestAStoreOfFormat1IsRebuiltFromItsFiles(t *testing.T) {
	w, lock := openFixture(t, format1)
	w.write("state.json", "{")
	_, err := w.Doctor.Run(t.Context(), true)
	w.must(err)
	if r := w.report("tasks"); len(r.Skills) != 1 {
		t.Errorf("tasks = %+v", r)
	}

	w.must(w.carryOut(w.planRestore(lock)))
	w.says(w.read("plugin-data/notes/notes.txt"), "buy milk")
	if values, err := w.Setup.Values("notes"); err != nil || !values[0].Stored {
		t.Errorf("values = %+v, %v", values, err)
	}
}

func TestAVersionThatWasRolledBackFromIsTakenOnlyByName(t *testing.T) {
	w := newWorld(t)
	repo := w.market(nil)
	w.install("notes")
	repo.Change(fetchtest.Files{notesSkill: skillText("jot", "broken")})
	w.update()
	w.must(w.carryOut(w.Install.PlanRollback(t.Context(), "notes")))

	if plan := w.planUpdate(); !plan.Empty() || plan.Skipped[0].Kind != install.SkipRolledBack || w.report("notes").Update != "" {
		t.Errorf("an update of all plans %+v", plan)
	}
	if w.planUpdate("notes").Empty() {
		t.Error("an update by name plans nothing")
	}
	repo.Change(fetchtest.Files{notesSkill: skillText("jot", "mended")})
	w.update()
	w.says(w.read(installedSkill), "mended")
}
