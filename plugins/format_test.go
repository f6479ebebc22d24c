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
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/setup"
)

// Each folder holds one set-up as the release of that format wrote it. It is never written again: every later one must read it.
// A store lacks its caches, its log, its history and the links in plugins/, which derive from its state.
const (
	format1 = "../testdata/format-1"
	format2 = "../testdata/format-2"
)

func inEachFormat(t *testing.T, test func(t *testing.T, w *world, lock string)) {
	for _, fixture := range []string{format1, format2} {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			w, lock := openFixture(t, fixture)
			test(t, w, lock)
		})
	}
}

// fixtureSources are what those stores were filled from. They give the same commits each time.
var fixtureSources = struct{ market, update, lone fetchtest.Files }{
	market: fetchtest.Files{
		".claude-plugin/marketplace.json":          `{"name": "acme", "plugins": [{"name": "notes", "source": "./plugins/notes", "skills": ["./extra"]}]}`,
		"plugins/notes/.claude-plugin/plugin.json": `{"name": "notes", "version": "1.0.0"}`,
		"plugins/notes/.mcp.json":                  `{"pad": {"command": "plugrack", "args": ["example-server"], "env": {"NOTES_AUTHOR": "${AUTHOR}"}}}`,
		"plugins/notes/extra/SKILL.md":             "---\nname: extra\ndescription: Sorts notes.\n---\n",
		"plugins/notes/skills/jot/SKILL.md":        "---\nname: jot\ndescription: Takes a note.\n---\n",
	},
	update: fetchtest.Files{"plugins/notes/.claude-plugin/plugin.json": `{"name": "notes", "version": "2.0.0"}`},
	lone:   fetchtest.Files{"skills/plan/SKILL.md": "---\nname: plan\ndescription: Plans a day.\n---\n"},
}

func openFixture(t *testing.T, fixture string) (w *world, lock string) {
	w = newWorld(t)
	market := w.server.Repo(t, "acme/market")
	market.Commit(fixtureSources.market)
	market.Tag("v2", market.Change(fixtureSources.update))
	for _, name := range []string{"acme/tasks", "other/tasks"} {
		w.server.Repo(t, name).Commit(fixtureSources.lone)
	}
	w.must(os.CopyFS(w.Home(), os.DirFS(filepath.Join(fixture, "store"))))
	data, err := os.ReadFile(filepath.Join(fixture, "plugrack.lock"))
	w.must(err)
	return w, string(data)
}

func TestStoreOfEachFormatOpensWhole(t *testing.T) { inEachFormat(t, storeOpensWhole) }

func storeOpensWhole(t *testing.T, w *world, _ string) {
	notes := w.report("notes")
	tasks := w.report("tasks")
	states := map[string]string{"pad": string(notes.MCPServers[0].State)}
	for _, skill := range notes.Skills {
		states[skill.Name] = string(skill.State)
	}
	w.says(fmt.Sprint(states, notes.LimitedTo), "map[extra:ready jot:off pad:off] [codex]")
	if notes.Version != "2.0.0" || !notes.Pinned || notes.Marketplace != "acme" || tasks.Enabled {
		t.Errorf("notes = %+v\ntasks = %+v", notes, tasks)
	}
	w.says(w.offered(), "notes@acme")
	w.says(w.read("plugin-data/notes/notes.txt"), "buy milk")
	if values, err := w.Setup.Values("notes"); err != nil || values[0].Key != "AUTHOR" || !values[0].Stored {
		t.Errorf("values = %+v, %v", values, err)
	}
	w.says(w.ruleText(), "ask-writes, notes/pad/add_note deny")
	findings, err := w.Doctor.Run(t.Context(), false)
	w.must(err)
	for _, f := range findings {
		if !f.Fixed && !f.Advice { // git keeps no permissions
			t.Errorf("doctor finds %+v", f)
		}
	}
	rule, err := w.Policy.DefaultRule()
	w.must(err)
	offered := slices.ContainsFunc(findings, func(f fault.Finding) bool { return f.Fix.Action == fault.DropDefaultRule })
	if offered != rule.Migrated {
		t.Errorf("for %+v, doctor finds %+v", rule, findings)
	}
	if w.server.Requests() > 0 {
		t.Error("opening the store used the network")
	}

	w.must(w.carryOut(w.Install.PlanRollback(w.t.Context(), "notes")))
	w.says(w.read("plugins/notes/.claude-plugin/plugin.json"), "1.0.0")
	w.remove("tasks", true)
	w.install("other/tasks")
	w.says(w.read("plugin-data/tasks/tasks.txt"), "water the plants")
}

func TestLockfileOfEachFormatRestores(t *testing.T) { inEachFormat(t, lockfileRestores) }

func lockfileRestores(t *testing.T, w *world, lock string) {
	other := w.elsewhere()
	w.must(other.carryOut(other.planRestore(lock)))
	other.rule(policy.Scope{Plugin: "notes", Server: "pad", Tool: "add_note"}, policy.Deny) // format 1 has no rules
	got := other.lock()
	want := w.lock()
	if got != want {
		t.Errorf("restored:\n%s\nwant:\n%s", got, want)
	}
	for _, dir := range []string{"plugins/notes", "plugins/tasks"} {
		if got := other.tree(dir); !maps.EqualFunc(got, w.tree(dir), sameContent) {
			t.Errorf("%s differs: %v", dir, got)
		}
	}
	if plan := other.planUpdate(); !plan.Empty() || plan.Skipped[0].Kind != install.SkipPinned || plan.Skipped[1].Kind != install.SkipCurrent {
		t.Errorf("an update plans %+v", plan)
	}
}

// sameContent leaves out the modes, which the copy of the store got from the umask.
func sameContent(a, b string) bool { return a[len("-rw-r--r--"):] == b[len("-rw-r--r--"):] }

func TestAnAPIsSecretsSurviveFormat1sSpellingOfItsOrigin(t *testing.T) {
	w := newWorld(t)
	s := notesSite(t, "none")
	for _, name := range []string{"kept", "removed"} {
		w.must(w.carryOut(w.Install.PlanInstall(t.Context(), []string{s.URL}, install.Options{As: name})))
		w.must(w.set(name, "token", "secret-of-"+name))
	}
	w.remove("removed", false)
	w.write("state.json", strings.NewReplacer(`"format": 2`, `"format": 1`, `"origin": "http://`, `"origin": "http:/`).Replace(w.read("state.json")))
	w.says(w.read("state.json"), `"format": 1`, `"origin": "http:/127`)

	w = w.at(w.Home())
	if plan := w.planUpdate(); !plan.Empty() {
		t.Errorf("an update plans %+v", plan.Changes[0])
	}
	w.must(w.carryOut(w.Install.PlanInstall(t.Context(), []string{s.URL}, install.Options{As: "removed"})))
	for _, name := range []string{"kept", "removed"} {
		values, err := w.Setup.Values(name)
		w.must(err)
		if !slices.ContainsFunc(values, func(v setup.Value) bool { return v.Key == "token" && v.Stored }) {
			t.Errorf("%s has %+v", name, values)
		}
	}
}
