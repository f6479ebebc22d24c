package plugins_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/policy"
)

func (w *world) lock() string {
	w.t.Helper()
	lock, err := w.Install.Lock()
	w.must(err)
	return string(lock)
}

func (w *world) planRestore(lock string) (*install.Plan, error) {
	return w.Install.PlanRestore(w.t.Context(), "plugrack.lock", strings.NewReader(lock))
}

func TestRestoreGivesTheSameTreesAndSwitches(t *testing.T) {
	w := newWorld(t)
	repo := w.market(fetchtest.Files{"plugins/notes/run": fetchtest.Executable("#!/bin/sh\n")})
	w.lone("acme/lone", "")
	w.install("notes", "acme/lone")
	w.turn("plugin:notes:jot", false)
	w.turn("lone", false)
	w.must(w.carryOut(w.Install.PlanPin(t.Context(), "lone", "main")))
	lock := w.lock()
	repo.Change(fetchtest.Files{notesSkill: skillText("jot", "later")})

	other := w.elsewhere()
	w.must(other.carryOut(other.planRestore("\ufeff" + strings.ReplaceAll(lock, "\n", "\r\n"))))
	for _, dir := range []string{"plugins/notes", "plugins/lone"} {
		if !maps.Equal(w.tree(dir), other.tree(dir)) {
			t.Errorf("%s differs: %v", dir, other.tree(dir))
		}
	}
	if got := other.lock(); got != lock {
		t.Errorf("the lockfiles differ:\n%s\n%s", lock, got)
	}

	w.lone("acme/extra", "")
	other.install("acme/extra")
	w.server.Reset()
	if plan, err := other.planRestore(lock); err != nil || !plan.Empty() || plan.Err() != nil || w.server.Requests() > 0 {
		t.Errorf("a second restore plans %+v, %v", plan, err)
	}
	other.turn("lone", true)
	w.must(other.carryOut(other.planRestore(lock)))
	if other.report("lone").Enabled || !other.report("extra").Installed {
		t.Error("restore did not bring the switch back, or removed a plugin")
	}
}

func TestRestoreLeavesPluginsOffWhenAsked(t *testing.T) {
	w := newWorld(t)
	w.lone("acme/lone", "")
	w.install("acme/lone")
	other := w.elsewhere()
	plan, err := other.planRestore(w.lock())
	w.must(err)
	_, err = plan.Apply(t.Context(), install.ApplyOptions{Disabled: true})
	w.must(err)
	if other.report("lone").Enabled {
		t.Error("it is on")
	}
}

func TestRestoreOfAnEditedLockfileIsIdempotent(t *testing.T) {
	w := newWorld(t)
	w.market(nil)
	w.install("notes")
	lock := strings.NewReplacer(`"digest"`, `"offSkills": [], "digest"`, `"name": "acme"`, `"name": "acme", "sparse": []`).Replace(w.lock())
	if plan, err := w.planRestore(lock); err != nil || !plan.Empty() || plan.Err() != nil {
		t.Errorf("it plans %+v, %v", plan, err)
	}
}

func TestEntryThatItsCatalogPinsIsRestoredAndThenFollowsTheCatalog(t *testing.T) {
	w := newWorld(t)
	lone := w.lone("acme/lone", "first")
	pinnedAt := func(commit string) fetchtest.Files {
		return fetchtest.Files{catalogFile: catalogText(`{"name": "lone", "source": {"source": "github", "repo": "acme/lone", "sha": "` + commit + `"}}`)}
	}
	market := w.market(pinnedAt(lone.Git("rev-parse", "main")))
	w.install("lone")
	second := lone.Change(fetchtest.Files{"skills/jot/SKILL.md": skillText("jot", "second")})
	lone.Change(fetchtest.Files{"skills/jot/SKILL.md": skillText("jot", "third")})

	other := w.elsewhere()
	w.must(other.carryOut(other.planRestore(w.lock())))
	if !other.planUpdate().Empty() {
		t.Error("an update goes past the catalog's commit")
	}
	market.Change(pinnedAt(second))
	other.update()
	w.says(other.read("plugins/lone/skills/jot/SKILL.md"), "second")
}

func TestRestoreNamesWhatItCannotBring(t *testing.T) {
	w := newWorld(t)
	w.lone("acme/good", "")
	w.lone("acme/forged", "other content")
	dir := w.folder("draft", map[string]string{"skills/jot/SKILL.md": skillText("jot", "local")})
	w.install("acme/good", "acme/forged", dir)
	lock := w.lock()
	if strings.Contains(lock, dir) {
		t.Errorf("the lockfile holds a local path:\n%s", lock)
	}
	w.must(w.carryOut(w.planRestore(lock)))

	other := w.elsewhere()
	lock = strings.Replace(lock, w.report("forged").Digest, w.report("good").Digest, 1)
	w.refuses(other.carryOut(other.planRestore(lock)), fault.Changed, "draft: it came from a local folder", "forged: ")
	if reports, _ := other.Reports.List(); len(reports) != 1 || reports[0].Name != "good" {
		t.Errorf("restored %+v", reports)
	}
}

func TestLockfileIsForeignInput(t *testing.T) {
	w := newWorld(t)
	dir := w.folder("private", map[string]string{"skills/jot/SKILL.md": skillText("jot", "")})
	for lock, want := range map[string]string{
		`{"format": 1, "plugins": [{"name": "x", "paused": true}]}`:                                `unknown field "paused"`,
		`{"name": "a package.json"}`:                                                               "no lockfile",
		`{"format": 3, "plugins": {}}`:                                                             "newer plugrack",
		"{\"format\": 1,\n\"plugins\": [],}":                                                       "plugrack.lock:2",
		`{"format": 1, "plugins": [{"name": "../up", "source": {"url": "acme/x"}}]}`:               "../up",
		`{"format": 1, "plugins": [{"name": "x", "source": {"url": "` + dir + `"}}]}`:              "local folder",
		`{"format": 1, "plugins": [{"name": "x", "source": {"url": "acme/x", "path": "../up"}}]}`:  "leads out",
		`{"format": 1, "plugins": [{"name": "x", "source": {"url": "acme/x"}, "commit": "main"}]}`: "no full hash",
		`{"format": 1, "plugins": [{"name": "x", "agents": ["cluade"]}]}`:                          "cluade",
		`{"format": 1, "plugins": [{"name": "x"}, {"name": "X"}]}`:                                 `"X" is listed twice`,
		`{"format": 1, "plugins": [], "marketplaces": [{"source": {"url": "acme/x"}}]}`:            `has no "name"`,
	} {
		w.explains(w.carryOut(w.planRestore(lock)), want)
	}
}

func TestDoctorFindsAndMends(t *testing.T) {
	w := newWorld(t)
	w.market(fetchtest.Files{"plugins/notes/.mcp.json": `{"db": {"command": "no-such-launcher"}}`})
	w.install("notes")
	w.write(installedSkill, "my edit")
	w.write("marketplaces/acme/snapshot.json", "")
	doctor := func(fix bool) string {
		findings, err := w.Doctor.Run(t.Context(), fix)
		w.must(err)
		var text bytes.Buffer
		for _, f := range findings {
			fmt.Fprintf(&text, "%t %s: %s\n", f.Fixed, f.Subject, f.Problem)
		}
		return text.String()
	}

	const unmendable = "false notes/db: no-such-launcher is not on the PATH\n"
	w.says(doctor(false), "false notes: files differ from its digest: skills/jot/SKILL.md", "false marketplace acme", unmendable)
	w.says(doctor(true), "true notes:", "true marketplace acme")
	w.says(w.read(installedSkill), "first")
	w.says(fmt.Sprint(w.tree("kept-data")), "my edit")
	if got := doctor(false); got != unmendable {
		t.Errorf("left: %s", got)
	}
}

// BenchmarkSlowLink restores, and checks for updates, one plugin and twenty, each from its own repository.
func BenchmarkSlowLink(b *testing.B) {
	for _, n := range []int{1, 20} {
		w := newWorldOn(b, fetchtest.Options{RoundTrip: 40 * time.Millisecond, BitsPerSecond: 50e6})
		var sources []string
		for i := range n {
			sources = append(sources, w.lone(fmt.Sprint("acme/plugin-", i), noise(8<<10)).Name)
		}
		w.install(sources...)
		lock := w.lock()
		b.Run(fmt.Sprint("restore/", n), func(b *testing.B) {
			for b.Loop() {
				other := w.elsewhere()
				w.must(other.carryOut(other.planRestore(lock)))
			}
		})
		b.Run(fmt.Sprint("check/", n), func(b *testing.B) {
			for b.Loop() {
				w.must(w.at(w.Home()).planUpdate().Err())
			}
		})
	}
}

func TestRulesThatRestrictTravelAndLoosenNothing(t *testing.T) {
	w := newWorld(t)
	w.market(fetchtest.Files{"plugins/notes/.mcp.json": `{"db": {"command": "sh"}, "web": {"command": "sh", "args": ["web"]}}`})
	w.install("notes")
	w.rule(policy.Everything, policy.AskWrites)
	w.rule(policy.Scope{Plugin: "notes", Server: "db", Tool: "drop"}, policy.Deny)
	w.rule(policy.Scope{Plugin: "notes", Server: "db", Tool: "read"}, policy.Allow)
	w.rule(policy.Scope{Plugin: "notes", Server: "web", Tool: "post"}, policy.Ask)
	lock := w.lock()

	fresh := w.elsewhere()
	fresh.must(fresh.carryOut(fresh.planRestore(lock)))
	got := fresh.ruleText()
	want := "notes ask-writes, notes/db/drop deny, notes/web/post ask"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if again, err := fresh.planRestore(lock); err != nil || !again.Empty() {
		t.Errorf("a second restore plans %+v, %v", again, err)
	}

	strict := w.elsewhere()
	_, err := strict.Catalog.Add(t.Context(), "acme/market", catalog.Options{})
	strict.must(err)
	strict.install("notes")
	strict.rule(policy.Scope{Plugin: "notes", Server: "web"}, policy.Deny)
	strict.must(strict.carryOut(strict.planRestore(lock)))
	got = strict.ruleText()
	want = "notes ask-writes, notes/db/drop deny, notes/web deny"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	if err := w.elsewhere().tryRestore(strings.Replace(lock, `"deny"`, `"allow"`, 1)); !errors.Is(err, fault.Invalid) {
		t.Errorf("a lockfile that allows gives %v", err)
	}
}

func (w *world) tryRestore(lock string) error { return w.carryOut(w.planRestore(lock)) }

func (w *world) rule(scope policy.Scope, rule policy.Rule) {
	w.t.Helper()
	_, err := w.Policy.SetRule(scope, rule)
	w.must(err)
}

func (w *world) ruleText() string {
	w.t.Helper()
	rules, err := w.Policy.Rules()
	w.must(err)
	var texts []string
	for _, r := range rules {
		texts = append(texts, r.String()+" "+string(r.Rule))
	}
	return strings.Join(texts, ", ")
}
