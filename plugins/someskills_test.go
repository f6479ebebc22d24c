package plugins_test

import (
	"bytes"
	"crypto/rand"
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

func (w *world) tryInstallSkills(target string, skills ...string) error {
	return w.carryOut(w.Install.PlanInstall(w.t.Context(), []string{target}, install.Options{Skills: skills}))
}

// hasSkills fails unless the plugin has just these skills, and no other part.
func (w *world) hasSkills(plugin string, want ...string) {
	w.t.Helper()
	r := w.report(plugin)
	var got []string
	for _, skill := range r.Skills {
		got = append(got, skill.Name)
	}
	if !slices.Equal(got, want) || len(r.MCPServers)+len(r.OtherParts) > 0 {
		w.t.Fatalf("%s has %v, %v and %v; want only %v", plugin, got, r.MCPServers, r.OtherParts, want)
	}
}

func (w *world) toolbox() *fetchtest.Repo {
	repo := w.server.Repo(w.t, "acme/toolbox")
	repo.Commit(fetchtest.Files{
		".claude-plugin/plugin.json":  `{"name": "toolbox"}`,
		".mcp.json":                   `{"db": {"command": "db"}}`,
		"skills/draft/SKILL.md":       skillText("draft", "first"),
		"a/b/c/review/SKILL.md":       skillText("review", "first"),
		"a/b/c/review/notes/style.md": "short",
		".cursor/review/SKILL.md":     skillText("review", "a copy"),
		"skills/react/SKILL.md":       skillText("acme-react", "first"),
		"x/setup/SKILL.md":            skillText("setup", "x"),
		"y/setup/SKILL.md":            skillText("setup", "y"),
	})
	return repo
}

func TestOneSkillIsAllThatIsFetchedAndInstalled(t *testing.T) {
	w := newWorld(t)
	repo := w.toolbox()
	var bulk strings.Builder
	for range 10_000 {
		bulk.WriteString(rand.Text())
	}
	repo.Change(fetchtest.Files{"skills/other/SKILL.md": bulk.String()})
	w.must(w.tryInstallSkills(repo.Name, "review"))
	w.hasSkills("toolbox", "review")
	files := slices.Sorted(maps.Keys(w.tree("plugins/toolbox")))
	if !slices.Equal(files, []string{"skills/review/SKILL.md", "skills/review/notes/style.md"}) || w.server.Bytes() > 50_000 {
		t.Errorf("got %v for %d bytes", files, w.server.Bytes())
	}
}

func TestAChoiceOfSkillsLasts(t *testing.T) {
	w := newWorld(t)
	repo := w.toolbox()
	w.must(w.tryInstallSkills(repo.Name, "review"))
	w.must(w.tryInstallSkills(repo.Name, "draft"))
	w.hasSkills("toolbox", "draft", "review")

	repo.Change(fetchtest.Files{"skills/new/SKILL.md": skillText("new", "first")})
	if !w.planUpdate().Empty() {
		t.Error("a change elsewhere is an update")
	}
	repo.Change(fetchtest.Files{"skills/draft/SKILL.md": skillText("draft", "second")})
	w.update()
	w.hasSkills("toolbox", "draft", "review")
	w.says(w.read("plugins/toolbox/skills/draft/SKILL.md"), "second")
	w.must(w.carryOut(w.Install.PlanRollback(t.Context(), "toolbox")))
	w.says(w.read("plugins/toolbox/skills/draft/SKILL.md"), "first")

	lock, err := w.Install.Lock()
	w.must(err)
	other := w.elsewhere()
	other.must(other.carryOut(other.Install.PlanRestore(t.Context(), "lock", bytes.NewReader(lock))))
	other.must(other.carryOut(other.Install.PlanPin(t.Context(), "toolbox", "")))
	other.must(other.tryInstallSkills(repo.Name, "react"))
	other.hasSkills("toolbox", "draft", "react", "review")
	other.says(other.read("plugins/toolbox/skills/draft/SKILL.md"), "first")

	w.install(repo.Name)
	w.must(w.tryInstallSkills(repo.Name, "draft"))
	if all, _ := w.Reports.List(); len(all) != 1 || len(all[0].MCPServers) != 1 {
		t.Errorf("the whole plugin is not what is installed: %+v", all)
	}
}

func TestAnUpdateFollowsASkillThatMovedAndDropsOneThatIsGone(t *testing.T) {
	w := newWorld(t)
	dir := w.folder("box", map[string]string{"a/one/SKILL.md": skillText("one", ""), "a/two/SKILL.md": skillText("two", "")})
	w.must(w.tryInstallSkills(dir, "one", "two"))
	w.must(os.Rename(filepath.Join(dir, "a"), filepath.Join(dir, "b")))
	w.must(os.RemoveAll(filepath.Join(dir, "b/two")))
	w.update()
	w.hasSkills("box", "one")
}

func TestTheWaysToNameASkill(t *testing.T) {
	w := newWorld(t)
	repo := w.toolbox()
	w.refuses(w.tryInstallSkills(repo.Name, "revuew"), fault.Unknown, `"review"`)
	if err := w.tryInstallSkills(repo.Name, "setup"); !errors.Is(err, fault.Ambiguous) {
		t.Error(err)
	}
	for _, outside := range []string{"../toolbox", "/", ""} {
		if err := w.tryInstallSkills(repo.Name, outside); !errors.Is(err, fault.Unknown) {
			t.Errorf("%q: %v", outside, err)
		}
	}
	w.must(w.tryInstallSkills(repo.Name, "y/setup", "acme-react"))
	w.hasSkills("toolbox", "react", "setup")

	root := w.server.Repo(t, "other/toolbox")
	root.Commit(fetchtest.Files{"SKILL.md": skillText("polish", ""), ".mcp.json": `{"db": {"command": "db"}}`})
	w.must(w.tryInstallSkills(root.Name, "polish"))
	w.hasSkills("other-toolbox", "polish")
}

func TestSkillsTickedInAReviewFollowTheirMarketplace(t *testing.T) {
	w := newWorld(t)
	repo := w.market(fetchtest.Files{
		catalogFile:                         catalogText(`{"name": "notes", "source": "./plugins/notes", "mcpServers": {"db": {"command": "db"}}}`),
		"plugins/notes/skills/tag/SKILL.md": skillText("tag", "first"),
	})
	whole, err := w.Install.PlanInstall(t.Context(), []string{"notes"}, install.Options{})
	w.must(err)
	whole.Close()
	w.must(w.carryOut(w.Install.PlanSkills(t.Context(), whole, whole.SkillChoices()[:1])))
	repo.Change(fetchtest.Files{notesSkill: skillText("jot", "second")})
	w.update()
	w.hasSkills("notes", "jot")
}

func TestSearchFindsAPluginByItsSkill(t *testing.T) {
	w := newWorld(t)
	w.market(fetchtest.Files{"plugins/notes/skills/summarise/SKILL.md": skillText("summarise", "")})
	if found, err := w.Catalog.Search("sumarize"); err != nil || len(found) > 0 {
		t.Errorf("two typos found %v, %v", found, err)
	}
	if found, err := w.Catalog.Search("summarize"); err != nil || len(found) != 1 || !slices.Equal(found[0].Skills, []string{"jot", "summarise"}) {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestACollectionOfSkillsInstallsWhole(t *testing.T) {
	w := newWorld(t)
	repo := w.server.Repo(t, "acme/collection")
	repo.Commit(fetchtest.Files{
		"web/css/SKILL.md": skillText("css", ""), "web/css/examples/demo/SKILL.md": skillText("demo", ""), "shared.md": "kept",
		"skills/.curated/pdf/SKILL.md": skillText("pdf", ""), ".claude/skills/css/SKILL.md": skillText("css", "a copy"),
	})
	w.install(repo.Name)
	w.hasSkills("collection", "css", "pdf")
	repo.Change(fetchtest.Files{"data/sql/SKILL.md": skillText("sql", "")})
	w.update()
	lock, err := w.Install.Lock()
	w.must(err)
	other := w.elsewhere()
	other.must(other.carryOut(other.Install.PlanRestore(t.Context(), "lock", bytes.NewReader(lock))))
	other.hasSkills("collection", "css", "pdf", "sql")
	other.says(other.read("plugins/collection/shared.md"), "kept")
}
