package plugins_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
)

// A world is a Manager on an empty store, with a git server that stands in for GitHub.
type world struct {
	*plugins.Manager
	t      testing.TB
	server *fetchtest.Server
}

func newWorld(t testing.TB) *world { return newWorldOn(t, fetchtest.Options{}) }

func newWorldOn(t testing.TB, o fetchtest.Options) *world {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	server := fetchtest.New(t, o)
	server.Setenv(t)
	return (&world{t: t, server: server}).elsewhere()
}

// elsewhere is another machine that reaches the same server.
func (w *world) elsewhere() *world { return w.at(filepath.Join(w.t.TempDir(), "store")) }

func (w *world) at(home string) *world {
	m, err := plugins.Open(plugins.Options{Home: home})
	w.must(err)
	w.t.Cleanup(func() { _ = m.Close() })
	return &world{m, w.t, w.server}
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// refuses fails the test unless err is of this kind, and names each of the subjects.
func (w *world) refuses(err, kind error, subjects ...string) {
	w.t.Helper()
	if !errors.Is(err, kind) {
		w.t.Fatalf("got %v; want a fault of the kind %q", err, kind)
	}
	w.says(err.Error(), subjects...)
}

// offers is refuses for a fault that has a fix.
func (w *world) offers(err, kind error, fix fault.Fix, subjects ...string) {
	w.t.Helper()
	w.refuses(err, kind, subjects...)
	if got := fault.FixOf(err); got.Action != fix.Action || !slices.Equal(got.Args, fix.Args) {
		w.t.Fatalf("the fix of %v is %v; want %v", err, got, fix)
	}
}

// explains is for a fault whose wording is the point, as where only its text reaches an agent.
func (w *world) explains(err error, wants ...string) {
	w.t.Helper()
	if err == nil {
		w.t.Fatalf("no error; want one with %q", wants)
	}
	w.says(fault.Explain(err), wants...)
}

func (w *world) says(text string, wants ...string) {
	w.t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			w.t.Fatalf("no %q in:\n%s", want, text)
		}
	}
}

func skillText(name, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: Helps with %[1]s.\n---\n%s\n", name, body)
}

const (
	catalogFile = ".claude-plugin/marketplace.json"
	notesSkill  = "plugins/notes/skills/jot/SKILL.md"
	notesEntry  = `{"name": "notes", "source": "./plugins/notes"}`
)

func catalogText(entries ...string) string {
	return `{"name": "acme", "plugins": [` + strings.Join(entries, ",") + `]}`
}

// market adds the marketplace acme, whose plugin notes has the skill jot.
func (w *world) market(more fetchtest.Files) *fetchtest.Repo {
	w.t.Helper()
	repo := w.server.Repo(w.t, "acme/market")
	files := fetchtest.Files{
		catalogFile: catalogText(notesEntry), notesSkill: skillText("jot", "first"),
		"plugins/notes/.claude-plugin/plugin.json": `{"name": "notes", "version": "1.0.0"}`,
	}
	for name, text := range more {
		files[name] = text
	}
	repo.Commit(files)
	_, err := w.Catalog.Add(w.t.Context(), repo.Name, catalog.Options{})
	w.must(err)
	return repo
}

// lone publishes a repository that is one plugin.
func (w *world) lone(name, body string) *fetchtest.Repo {
	repo := w.server.Repo(w.t, name)
	repo.Commit(fetchtest.Files{"skills/jot/SKILL.md": skillText("jot", body)})
	return repo
}

// carryOut applies a plan, and returns all that went wrong.
func (w *world) carryOut(plan *install.Plan, err error) error {
	if err != nil {
		return err
	}
	_, err = plan.Apply(w.t.Context(), install.ApplyOptions{})
	return errors.Join(plan.Err(), err)
}

func (w *world) tryInstall(targets ...string) error {
	return w.carryOut(w.Install.PlanInstall(w.t.Context(), targets, install.Options{}))
}

func (w *world) install(targets ...string) {
	w.t.Helper()
	w.must(w.tryInstall(targets...))
}

func (w *world) planUpdate(names ...string) *install.Plan {
	w.t.Helper()
	plan, err := w.Install.CheckUpdates(w.t.Context(), names...)
	w.must(err)
	w.t.Cleanup(plan.Close)
	return plan
}

// update applies an update that must change something.
func (w *world) update(names ...string) {
	w.t.Helper()
	plan := w.planUpdate(names...)
	if plan.Empty() {
		w.t.Fatalf("no update: %+v", plan.Skipped)
	}
	w.must(w.carryOut(plan, nil))
}

func (w *world) report(name string) plugins.Report {
	w.t.Helper()
	reports, err := w.Reports.List(name)
	w.must(err)
	return reports[0]
}

func (w *world) remove(name string, purge bool) {
	w.t.Helper()
	_, err := w.Install.Remove(w.t.Context(), name, purge)
	w.must(err)
}

func (w *world) turn(ref string, on bool) {
	w.t.Helper()
	_, err := w.Install.SetEnabled(w.t.Context(), ref, on)
	w.must(err)
}

// read returns a file of the store, or "" if there is none.
func (w *world) read(name string) string {
	w.t.Helper()
	data, err := os.ReadFile(filepath.Join(w.Home(), name))
	if !errors.Is(err, fs.ErrNotExist) {
		w.must(err)
	}
	return string(data)
}

func (w *world) write(name, text string) {
	w.t.Helper()
	path := filepath.Join(w.Home(), name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(text), 0o600))
}

// folder writes files into a new local folder of this name.
func (w *world) folder(name string, files map[string]string) string {
	w.t.Helper()
	dir := filepath.Join(w.t.TempDir(), name)
	for name, text := range files {
		w.must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		w.must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

// tree returns the mode and content of each file under a folder of the store.
func (w *world) tree(dir string) map[string]string {
	w.t.Helper()
	files := map[string]string{}
	fsys := os.DirFS(filepath.Join(w.Home(), dir))
	w.must(fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		w.must(err)
		files[name] = info.Mode().String() + w.read(filepath.Join(dir, name))
		return nil
	}))
	return files
}

func (w *world) set(plugin, key, value string) error {
	_, err := w.Setup.Set(w.t.Context(), plugin, key, value)
	return err
}

// status loads plugins, and reports on them.
func (w *world) status(ctx context.Context, names ...string) ([]plugins.Report, error) {
	if err := w.Servers.Check(ctx, names...); err != nil {
		return nil, err
	}
	return w.Reports.List(names...)
}
