package plugins_test

import (
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
)

func (w *world) offered() (targets string) {
	w.t.Helper()
	entries, err := w.Catalog.Entries()
	w.must(err)
	for _, e := range entries {
		targets += e.Target() + " "
	}
	return targets
}

func TestFailedRefreshKeepsTheSnapshotAndSaysWhy(t *testing.T) {
	w := newWorld(t)
	w.market(nil).Change(fetchtest.Files{catalogFile: `{"name": "acme", "plugins": [`})
	markets, err := w.Catalog.Refresh(t.Context())
	w.explains(err, catalogFile)
	w.says(markets[0].Error, catalogFile)
	w.says(w.offered(), "notes@acme")
}

func TestRefreshWithNothingNewIsOneRequest(t *testing.T) {
	w := newWorld(t)
	w.market(nil)
	w.server.Reset()
	markets, err := w.at(w.Home()).Catalog.Refresh(t.Context(), "acme")
	w.must(err)
	if markets[0].Changed || w.server.Requests() > 1 {
		t.Errorf("changed = %t after %d requests", markets[0].Changed, w.server.Requests())
	}
}

func TestInstalledPluginsOutliveTheirMarketplace(t *testing.T) {
	w := newWorld(t)
	w.market(nil)
	w.install("notes")
	w.must(w.Catalog.SetEnabled("acme", false))
	if got := w.offered(); got != "" {
		t.Errorf("a marketplace that is off offers %s", got)
	}
	w.offers(w.tryInstall("notes@acme"), fault.Disabled, fault.EnableMarketplace.Of("acme"))
	w.must(w.Catalog.Remove(w.t.Context(), "acme"))

	w.says(w.planUpdate().Skipped[0].Reason.String(), "was removed")
	w.says(w.read("plugins/notes/skills/jot/SKILL.md"), "first")
	if left := w.tree("marketplaces"); len(left) != 0 {
		t.Errorf("the snapshot stayed: %v", left)
	}
}

func TestSparsePathsMatchWholeSegmentsAndInstallOffline(t *testing.T) {
	w := newWorld(t)
	w.server.Repo(t, "acme/market").Commit(fetchtest.Files{
		catalogFile:                          catalogText(`{"name": "git", "source": "./plugins/git"}`, `{"name": "github", "source": "./plugins/github"}`),
		"plugins/git/skills/jot/SKILL.md":    skillText("jot", "git"),
		"plugins/github/skills/jot/SKILL.md": skillText("jot", "github"),
	})
	_, err := w.Catalog.Add(t.Context(), "acme/market", catalog.Options{Sparse: []string{"plugins/gi"}})
	w.refuses(err, fault.Unknown, `"plugins/gi"`)
	_, err = w.Catalog.Add(t.Context(), "acme/market", catalog.Options{Sparse: []string{"./plugins/git/"}})
	w.must(err)
	if got := w.offered(); got != "git@acme " {
		t.Errorf("offered %s", got)
	}

	w.server.Close()
	for range 2 {
		w.install("git")
		w.remove("git", false)
	}
}

func TestDamagedSnapshotCostsOnlyItsMarketplaceAndIsMended(t *testing.T) {
	w := newWorld(t)
	w.market(nil)
	_, err := w.Catalog.Add(t.Context(), "acme/market", catalog.Options{Name: "twin"})
	w.must(err)
	w.write("marketplaces/acme/snapshot.json", "{")

	entries, err := w.Catalog.Entries()
	w.offers(err, fault.Damaged, fault.Refresh.Of("acme"))
	if len(entries) != 1 {
		t.Errorf("entries = %+v", entries)
	}
	_, err = w.Catalog.Refresh(t.Context(), "acme")
	w.must(err)
	w.says(w.offered(), "notes@acme", "notes@twin")
}

func TestRejectedManifestIsMarkedInTheSnapshot(t *testing.T) {
	w := newWorld(t)
	w.market(fetchtest.Files{"plugins/notes/.claude-plugin/plugin.json": `{"name": "notes",}`})
	entries, err := w.Catalog.Entries()
	w.must(err)
	w.says(entries[0].Reason, "plugin.json:1", "trailing comma")
}
