package plugins_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/report"
)

const (
	tasksEntry = `{"name": "tasks", "source": "./plugins/tasks"}`
	tasksSkill = "plugins/tasks/skills/plan/SKILL.md"
)

func (w *world) twoPlugins() *fetchtest.Repo {
	return w.market(fetchtest.Files{catalogFile: catalogText(notesEntry, tasksEntry), tasksSkill: skillText("plan", "")})
}

func (w *world) installWith(target string, o install.Options) error {
	return w.carryOut(w.Install.PlanInstall(w.t.Context(), []string{target}, o))
}

func (w *world) names() string {
	w.t.Helper()
	reports, err := w.Reports.List()
	w.must(err)
	var names []string
	for _, r := range reports {
		names = append(names, r.Name)
	}
	return strings.Join(names, " ")
}

func TestAnotherEntryCannotTakeAPluginsName(t *testing.T) {
	w := newWorld(t)
	w.twoPlugins()
	w.must(w.installWith("tasks", install.Options{As: "notes"}))
	w.offers(w.tryInstall("notes"), fault.NameTaken, fault.RenamePlugin.Of())
	w.says(w.read("plugins/notes/skills/plan/SKILL.md"), "name: plan")
}

func TestNamesAreUniqueOnADiskThatIgnoresCase(t *testing.T) {
	w := newWorld(t)
	repo := w.twoPlugins()
	w.install("notes", "tasks")
	w.write("plugin-data/notes/db", "precious")
	w.offers(w.installWith("tasks", install.Options{As: "Notes"}), fault.NameTaken, fault.RenamePlugin.Of(), "notes")
	_, err := w.Catalog.Add(t.Context(), repo.Name, catalog.Options{Name: "Acme"})
	w.offers(err, fault.NameTaken, fault.RenameMarketplace.Of(), `"acme"`)

	repo.Change(fetchtest.Files{catalogFile: `{"name": "acme", "renames": {"tasks": "NOTES", "notes": "Notes"}, "plugins": [
		{"name": "Notes", "source": "./plugins/notes"}, {"name": "NOTES", "source": "./plugins/tasks"}]}`})
	w.update()
	if got := w.names(); got != "Notes tasks" {
		t.Errorf("installed: %s", got)
	}
	w.says(w.read("plugin-data/Notes/db"), "precious")

	w.remove("Notes", false)
	w.lone("other/notes", "")
	w.install("other/notes")
	if shared := w.tree("plugin-data"); len(shared) > 0 {
		t.Errorf("the namesake could reach %v", shared)
	}
}

func TestRenamesThatCollideLoseNeitherPlugin(t *testing.T) {
	w := newWorld(t)
	repo := w.twoPlugins()
	w.install("notes", "tasks")
	w.write("plugin-data/notes/db", "notes' own")
	w.write("plugin-data/tasks/db", "tasks' own")
	w.write("plugin-data/suite/db", "stray")
	repo.Change(fetchtest.Files{catalogFile: `{"name": "acme", "renames": {"notes": "suite", "tasks": "suite"}, "plugins": [{"name": "suite", "source": "./plugins/notes"}]}`})
	w.update()

	if got := w.names(); got != "suite tasks" || !w.planUpdate().Empty() {
		t.Errorf("installed: %s, with updates left: %+v", got, w.planUpdate().Changes)
	}
	w.says(w.read("plugin-data/suite/db"), "notes' own")
	w.says(w.read("plugin-data/tasks/db"), "tasks' own")
	w.says(fmt.Sprint(w.tree("kept-data")), "stray")
}

func TestChosenNameOutlastsRenameRollbackAndRestore(t *testing.T) {
	w := newWorld(t)
	repo := w.market(nil)
	w.must(w.installWith("notes", install.Options{As: "mine"}))
	repo.Change(fetchtest.Files{
		catalogFile: `{"name": "acme", "renames": {"notes": "memo"}, "plugins": [{"name": "memo", "source": "./plugins/notes"}]}`,
		notesSkill:  skillText("jot", "second"),
	})
	w.update()
	w.must(w.carryOut(w.Install.PlanRollback(w.t.Context(), "memo@acme")))

	other := w.elsewhere()
	w.must(other.carryOut(other.planRestore(w.lock())))
	w.says(other.read("plugins/mine/skills/jot/SKILL.md"), "first")
	other.update()
	w.says(other.read("plugins/mine/skills/jot/SKILL.md"), "second")
}

func TestNamesakeMarketplaceNeedsFreshConsent(t *testing.T) {
	w := newWorld(t)
	w.market(nil)
	w.install("notes")
	w.must(w.Catalog.Remove(w.t.Context(), "acme"))
	w.server.Repo(t, "other/market").Commit(fetchtest.Files{catalogFile: catalogText(notesEntry), notesSkill: skillText("jot", "namesake")})
	_, err := w.Catalog.Add(t.Context(), "other/market", catalog.Options{})
	w.must(err)

	w.offers(w.carryOut(w.planUpdate(), nil), fault.Changed, fault.Update.Of("notes"), "github.com/acme/market", "github.com/other/market")
	w.offers(w.tryInstall("notes"), fault.NameTaken, fault.UpdateOrRename.Of("notes"))
	w.says(w.read(installedSkill), "first")

	entries, err := w.Catalog.Entries()
	w.must(err)
	offered, err := w.Reports.Info(t.Context(), "notes@acme", report.Options{})
	w.must(err)
	if entries[0].Installed || offered.Installed {
		t.Errorf("the namesake's entry passes for the installed plugin: %+v", offered)
	}
}

func TestMarketplaceNamedLikeARefLeavesSourcesAlone(t *testing.T) {
	w := newWorld(t)
	_, err := w.Catalog.Add(t.Context(), w.market(nil).Name, catalog.Options{Name: "main"})
	w.must(err)
	w.lone("acme/lone", "")
	w.install("acme/lone@main")
	w.says(w.report("lone").Source, "acme/lone#main")
}

func TestPurgingTwiceSparesANamesakesData(t *testing.T) {
	w := newWorld(t)
	w.lone("acme/notes", "")
	w.lone("other/notes", "")
	w.install("acme/notes")
	w.write("plugin-data/notes/db", "precious")
	notices, err := w.Install.Remove(t.Context(), "notes", false)
	w.must(err)
	w.says(notices[0].String(), "plugin-data/notes", "plugrack remove notes --purge")
	w.install("other/notes")
	w.remove("notes", true)

	_, err = w.Install.Remove(t.Context(), "notes", true)
	w.offers(err, fault.Unknown, fault.PurgeDisplaced.Of("notes@github.com/acme/notes"))
	w.says(fmt.Sprint(w.tree("kept-data")), "precious")
	w.remove("notes@github.com/acme/notes", true)
	if left := w.tree("kept-data"); len(left) > 0 {
		t.Errorf("left: %v", left)
	}
}

func TestNamesakeThatLeftNothingIsNotAskedAbout(t *testing.T) {
	w := newWorld(t)
	w.lone("acme/notes", "")
	w.lone("other/notes", "")
	w.install("acme/notes")
	w.remove("notes", false)
	plan, err := w.Install.PlanInstall(t.Context(), []string{"other/notes"}, install.Options{})
	w.must(err)
	defer plan.Close()
	if from := plan.Changes[0].KeptDataFrom; from != "" {
		t.Errorf("it offers the data of %s", from)
	}
}

func TestNameWithNothingInCommonIsNotSuggested(t *testing.T) {
	w := newWorld(t)
	w.install(w.lone("acme/a", "").Name)
	_, err := w.Reports.List("b")
	w.offers(err, fault.Unknown, fault.List.Of())
}

func TestErrorsNameTheirSubjectOnce(t *testing.T) {
	w := newWorld(t)
	w.market(nil)
	w.lone("acme/lone", "")
	for target, name := range map[string]string{"notse": "notse", "acme/absent": "acme/absent", "acme/lone#v9": "acme/lone"} {
		if err := w.tryInstall(target); err == nil || strings.Count(err.Error(), name) != 1 {
			t.Errorf("%s: %v", target, err)
		}
	}
}
