package agent

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/selfcopy"
	"github.com/plugrack/plugrack/plugins/internal/view"
	"github.com/plugrack/plugrack/plugins/manifest"
)

var marketplaceAgents = []Name{Claude, Codex, Copilot}

// A rig is a store in a home, with a stand-in for each agent's CLI.
type rig struct {
	testing.TB
	*hub
	home, store string
	executable  string
	plugins     []Plugin
	setsErr     error
	kept        map[string]string // what plugins wrote, by file
}

func newRig(t testing.TB) *rig {
	root := t.TempDir()
	r := &rig{TB: t, kept: map[string]string{}}
	t.Setenv("PATH", filepath.Join(root, "bin")+":/usr/bin:/bin")
	t.Chdir(t.TempDir())
	for _, name := range All() {
		t.Setenv(name.profile().homeVariable, "")
		r.write(root, map[string]string{"bin/" + string(name): "#!/bin/sh\nexit 1"})
	}
	r.write(root, map[string]string{"plugrack": "#!/bin/sh\necho first"})
	r.open(filepath.Join(root, "home"), filepath.Join(root, "plugrack"))
	return r
}

// open starts to use the store in a home.
func (r *rig) open(home, executable string) {
	r.Setenv("HOME", home)
	r.home = home
	r.executable = executable
	r.store = filepath.Join(home, "the user's $store")
	r.hub = openHub(hubOptions{
		Store: r.store, Launcher: selfcopy.New(r.store, executable),
		Sets: func() ([]Set, error) {
			for i := range r.plugins {
				r.plugins[i].Data = filepath.Join(r.store, "plugin-data", r.plugins[i].Name)
			}
			return []Set{{Name: UserSet, Plugins: r.plugins}}, r.setsErr
		},
		Keep: func(_ context.Context, _, root string, names []string) ([]fault.Notice, error) {
			for _, name := range names {
				r.kept[name] += r.read(root, name)
			}
			return nil, nil
		},
	})
}

func (r *rig) equal(what string, want, got any) {
	r.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) contains(text string, wants ...string) {
	r.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			r.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func (r *rig) write(dir string, files map[string]string) {
	r.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		r.must(os.MkdirAll(filepath.Dir(path), 0o755))
		r.must(os.WriteFile(path, []byte(text), mode))
	}
}

func (r *rig) read(elem ...string) string {
	r.Helper()
	data, err := os.ReadFile(filepath.Join(elem...))
	r.must(err)
	return string(data)
}

// install adds a plugin, or replaces it with a new version. The pointer holds until the next install.
func (r *rig) install(name string, files map[string]string) *Plugin {
	r.Helper()
	dir := r.TempDir()
	r.write(dir, files)
	p := Plugin{Name: name, Package: manifest.Load(os.DirFS(dir), manifest.Options{Name: name}), Version: dir, Files: os.DirFS(dir)}
	if p.Package.Refusal != "" {
		r.Fatal(p.Package.Refusal)
	}
	for i := range r.plugins {
		if r.plugins[i].Name == name {
			r.plugins[i] = p
			return &r.plugins[i]
		}
	}
	r.plugins = append(r.plugins, p)
	return &r.plugins[len(r.plugins)-1]
}

func (r *rig) connect(names ...Name) {
	r.Helper()
	for _, name := range names {
		o, err := r.hub.connect(r.Context(), name)
		r.must(err)
		r.must(o.Err)
	}
}

func (r *rig) disconnect(name Name) {
	r.Helper()
	o, err := r.hub.disconnect(r.Context(), name)
	r.must(err)
	r.must(o.Err)
}

func (r *rig) trySync() map[Name]outcome {
	r.Helper()
	outcomes, err := r.sync(r.Context(), checkAll)
	r.must(err)
	byAgent := map[Name]outcome{}
	for _, o := range outcomes {
		byAgent[o.Agent] = o
	}
	return byAgent
}

func (r *rig) syncAll() map[Name]outcome {
	r.Helper()
	outcomes := r.trySync()
	for _, o := range outcomes {
		r.must(o.Err)
	}
	return outcomes
}

// view returns the root that the agent's own files lead to, or "".
func (r *rig) view(agent Name, plugin string) string {
	r.Helper()
	route := agent.profile().route.(*marketplace)
	at := site{home: agent.Home(), set: UserSet}
	c, err := route.read(at.home, "")
	r.must(err)
	dir := route.source(at, c)
	var catalog struct {
		Plugins []struct{ Name, Source string }
	}
	r.must(json.Unmarshal([]byte(r.read(dir, catalogFile)), &catalog))
	for _, entry := range catalog.Plugins {
		if entry.Name == plugin && c.plugins[at.id(plugin)].On {
			return filepath.Join(dir, entry.Source)
		}
	}
	return ""
}

func (r *rig) file(agent Name, plugin, name string) string {
	r.Helper()
	return r.read(r.view(agent, plugin), name)
}

func (r *rig) viewFiles(agent Name, plugin string) []string {
	var names []string
	_ = fs.WalkDir(os.DirFS(r.view(agent, plugin)), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			names = append(names, name)
		}
		return err
	})
	return names
}

func (r *rig) servers(agent Name, plugin string) map[string]view.ServerEntry {
	r.Helper()
	var file struct{ MCPServers map[string]view.ServerEntry }
	r.must(json.Unmarshal([]byte(r.read(r.view(agent, plugin), ".mcp.json")), &file))
	return file.MCPServers
}

func (r *rig) notes(agent Name, plugin string) string {
	d := r.status(agent).Delivery(plugin)
	return strings.Join(slices.Concat(d.Renames, d.Notes), "\n")
}

func skillText(name string) string {
	return "---\nname: " + name + "\ndescription: Does " + name + ".\n---\nSteps.\n"
}

func withSkill(name string) map[string]string {
	return map[string]string{"skills/" + name + "/SKILL.md": skillText(name)}
}

func withServer(name string) map[string]string {
	return map[string]string{".mcp.json": `{"mcpServers": {"` + name + `": {"command": "${CLAUDE_PLUGIN_ROOT}/serve", "env": {"KEY": "${ACME_KEY}"}}}}`}
}
