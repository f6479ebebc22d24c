package agent

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// A rig is a store and a home, with a stand-in for each agent's CLI that notes its calls.
type rig struct {
	testing.TB
	*Hub
	home, bin, store string
	plugins          []Plugin
}

func newRig(t testing.TB) *rig {
	root := t.TempDir()
	r := &rig{TB: t, home: filepath.Join(root, "home"), bin: filepath.Join(root, "bin"), store: filepath.Join(root, "the user's $store")}
	t.Setenv("HOME", r.home)
	t.Setenv("PATH", r.bin+":/usr/bin:/bin")
	for _, name := range All() {
		t.Setenv(name.profile().homeVariable, "")
		r.setCLI(name, "")
	}
	r.write(root, map[string]string{"plugrack": "#!/bin/sh\necho first"})
	r.Hub = Open(Options{Store: r.store, Executable: filepath.Join(root, "plugrack"), Plugins: func() ([]Plugin, error) { return r.plugins, nil }})
	return r
}

func (r *rig) setCLI(name Name, script string) {
	r.write(r.bin, map[string]string{string(name): "#!/bin/sh\necho \"$*\" >>\"$0.calls\"\n" + script})
}

// calls returns what an agent's CLI has been asked since the last look, with the store's path left out.
func (r *rig) calls(name Name) []string {
	path := filepath.Join(r.bin, string(name)+".calls")
	data, _ := os.ReadFile(path)
	_ = os.Remove(path)
	return strings.FieldsFunc(strings.ReplaceAll(string(data), r.store, "STORE"), func(c rune) bool { return c == '\n' })
}

func (r *rig) wantCalls(name Name, want ...string) {
	r.Helper()
	r.equal(string(name)+"'s calls", append([]string{}, want...), r.calls(name))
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
		path, mode := filepath.Join(dir, name), fs.FileMode(0o644)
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
	p := Plugin{
		Name: name, Package: manifest.Load(os.DirFS(dir), manifest.Options{Name: name}), Version: dir, Files: dir, FS: os.DirFS(dir),
		Root: filepath.Join(r.store, "plugins", name), Data: filepath.Join(r.store, "plugin-data", name),
	}
	if p.Package.Refusal != "" {
		r.Fatal(p.Package.Refusal)
	}
	_ = os.Remove(p.Root)
	r.must(os.MkdirAll(filepath.Dir(p.Root), 0o700))
	r.must(os.Symlink(dir, p.Root))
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
		outcome, err := r.Connect(r.Context(), name)
		r.must(err)
		r.must(outcome.Err)
	}
}

func (r *rig) disconnect(name Name) {
	r.Helper()
	outcome, err := r.Disconnect(r.Context(), name)
	r.must(err)
	r.must(outcome.Err)
}

func (r *rig) trySync() map[Name]Outcome {
	r.Helper()
	outcomes, err := r.Sync(r.Context())
	r.must(err)
	byAgent := map[Name]Outcome{}
	for _, o := range outcomes {
		byAgent[o.Agent] = o
	}
	return byAgent
}

func (r *rig) syncAll() map[Name]Outcome {
	r.Helper()
	outcomes := r.trySync()
	for _, o := range outcomes {
		r.must(o.Err)
	}
	return outcomes
}

func (r *rig) view(agent Name, plugin string) string {
	return filepath.Join(r.Dir(), string(agent), linksDir, plugin)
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

func (r *rig) servers(agent Name, plugin string) map[string]serverEntry {
	r.Helper()
	var file struct{ MCPServers map[string]serverEntry }
	r.must(json.Unmarshal([]byte(r.read(r.view(agent, plugin), serversFile)), &file))
	return file.MCPServers
}

func (r *rig) notes(agent Name, plugin string) string {
	return strings.Join(r.Status(agent).Delivery(plugin).Notes, "\n")
}

func skillText(name string) string {
	return "---\nname: " + name + "\ndescription: Does " + name + ".\n---\nSteps.\n"
}

func withSkill(name string) map[string]string {
	return map[string]string{"skills/" + name + "/SKILL.md": skillText(name)}
}

func withServer(name string) map[string]string {
	return map[string]string{".mcp.json": `{"mcpServers": {"` + name + `": {"command": "serve", "env": {"KEY": "${ACME_KEY}"}}}}`}
}
