package plugins_test

import (
	"fmt"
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

func TestWhatAServerGeneratesIsNoPartOfItsPackage(t *testing.T) {
	w := newWorld(t)
	repo := w.market(fetchtest.Files{"plugins/notes/lib/node_modules/pad/index.js": "published"})
	w.install("notes")
	w.write("plugins/notes/.venv/pyvenv.cfg", "generated")
	w.write("plugins/notes/node_modules/a/index.js", "generated")
	w.write("plugins/notes/node_modules/A/index.js", "generated")
	w.must(os.Symlink(t.TempDir(), filepath.Join(w.Home(), "plugins/notes/python")))

	reports, err := w.status(t.Context())
	w.must(err)
	if r := reports[0]; !r.Installable || r.Failed() || len(r.Skills) != 1 {
		t.Errorf("report = %+v", r)
	}
	w.write("plugins/notes/lib/node_modules/pad/index.js", "patched")
	repo.Change(fetchtest.Files{notesSkill: skillText("jot", "second")})
	change := w.planUpdate().Changes[0]
	files, err := change.Diff()
	diff := files.String()
	w.must(err)
	if strings.Contains(diff, "generated") || len(change.Warnings) != 1 {
		t.Errorf("warnings = %q, diff:\n%s", change.Warnings, diff)
	}
	w.says(change.Warnings[0], "edited by hand", "lib/node_modules/pad/index.js")
}

func TestEditsAreKeptHoweverTheirVersionGoes(t *testing.T) {
	for name, leave := range map[string]func(*world, *fetchtest.Repo){
		"rollback": func(w *world, _ *fetchtest.Repo) { w.must(w.carryOut(w.Install.PlanRollback(w.t.Context(), "notes"))) },
		"restore":  func(w *world, _ *fetchtest.Repo) { w.must(w.carryOut(w.planRestore(w.lock()))) },
		"remove and install": func(w *world, _ *fetchtest.Repo) {
			_, err := w.Install.Remove(w.t.Context(), "notes", true)
			w.must(err)
			w.install("notes")
		},
		"doctor": func(w *world, _ *fetchtest.Repo) {
			_, err := w.Doctor.Run(w.t.Context(), true)
			w.must(err)
		},
		"update, with an edit during the review": func(w *world, repo *fetchtest.Repo) {
			w.write(installedSkill, skillText("jot", "second"))
			repo.Change(fetchtest.Files{notesSkill: skillText("jot", "third")})
			plan := w.planUpdate()
			w.says(fmt.Sprint(plan.Changes[0].Warnings), "keeps copies: data/large.bin", "skills/mine/SKILL.md")
			w.write(installedSkill, "my edit")
			w.must(w.carryOut(plan, nil))
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			repo := w.market(nil)
			w.install("notes")
			repo.Change(fetchtest.Files{notesSkill: skillText("jot", "second")})
			w.update()
			w.write(installedSkill, "my edit")
			w.write("plugins/notes/skills/mine/SKILL.md", "my skill")
			large := noise(2 << 20)
			w.write("plugins/notes/data/large.bin", large)

			leave(w, repo)
			w.says(w.read(installedSkill), "name: jot")
			kept := w.tree("kept-data")
			if len(kept) != 3 || !strings.Contains(fmt.Sprint(kept), large) {
				t.Fatalf("kept are %q", slices.Collect(maps.Keys(kept)))
			}
			w.says(fmt.Sprint(kept), "my edit", "my skill")
		})
	}
}

func TestNextCommandClearsWhatAKilledOneLeft(t *testing.T) {
	w := newWorld(t)
	w.market(nil)
	w.install("notes")
	before := w.tree(".")
	for _, name := range []string{"versions/notes-staged/files/README.md", "trash/old-data/db", "cache/objects/tmp-1", ".tmp-1", "marketplaces/half/snapshot.json"} {
		w.write(name, "left")
	}
	w.must(w.at(w.Home()).Close())
	if after := w.tree("."); !maps.Equal(before, after) {
		t.Errorf("the store holds %v", slices.Collect(maps.Keys(after)))
	}
}

func TestDataAndSecretsAloneFindTheirPluginAgain(t *testing.T) {
	w := newWorld(t)
	w.market(fetchtest.Files{"plugins/notes/.mcp.json": `{"db": {"command": "serve", "env": {"A": "${TOKEN}"}}}`})
	w.lone("other/notes", "")
	w.install("notes")
	w.must(w.set("notes", "TOKEN", "secret"))
	w.write("plugin-data/notes/db", "precious")
	lock := w.lock()
	w.delete("state.json", "history", "versions")

	namesake, err := w.Install.PlanInstall(t.Context(), []string{"other/notes"}, install.Options{})
	w.must(err)
	namesake.Close()
	w.says(fmt.Sprint(namesake.Changes[0].Warnings), "already lie in", "plugin-data/notes")

	w.must(w.carryOut(w.planRestore(lock)))
	w.says(w.read("plugin-data/notes/db"), "precious")
	if values, err := w.Setup.Values("notes"); err != nil || !values[0].Stored {
		t.Errorf("values = %+v, %v", values, err)
	}
}

func TestAnotherProgramsFolderIsNoStore(t *testing.T) {
	w := newWorld(t)
	w.lone("acme/notes", "")
	w = w.at(w.folder("plugins", map[string]string{"marketplaces/mine/README.md": "mine", "cache/objects/tmp-mine": "mine"}))
	before := w.tree(".")
	w.refuses(w.tryInstall("acme/notes"), fault.Invalid, "PLUGRACK_HOME")
	w.refuses(w.Catalog.Remove(w.t.Context(), "mine"), fault.Invalid, "PLUGRACK_HOME")
	w.must(w.Close())
	if after := w.tree("."); !maps.Equal(before, after) {
		t.Errorf("the folder holds %v", after)
	}
}

func TestPackageWithAServersLinksStillReachesAgents(t *testing.T) {
	w := newAgentWorld(t)
	w.installFolder("notes", jotSkill())
	w.must(os.Symlink(w.bin, filepath.Join(w.Home(), "plugins/notes/python")))
	w.told(w.Agents.Connect(t.Context(), "claude"))
	w.wantColumn("notes", "ready off off")
}
