package manifest_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/plugrack/plugrack/plugins/manifest"
)

// files are contents by path. "-> target" makes a symbolic link, and "#!" an executable.
type files map[string]string

func (f files) with(more files) files {
	all := files{}
	maps.Copy(all, f)
	maps.Copy(all, more)
	return all
}

func (f files) under(dir string) files {
	moved := files{}
	for name, content := range f {
		moved[dir+"/"+name] = content
	}
	return moved
}

func modeOf(content string) fs.FileMode {
	if strings.HasPrefix(content, "#!") {
		return 0o755
	}
	return 0o644
}

// write puts the files in a new folder.
func (f files) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range f {
		name = filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			must(t, os.Symlink(target, name))
		} else {
			must(t, os.WriteFile(name, []byte(content), modeOf(content)))
		}
	}
	return dir
}

// onDisk gives a file system that follows links anywhere, so that only the loader's own checks stand in the way.
func (f files) onDisk(t testing.TB) fs.FS {
	t.Helper()
	return os.DirFS(f.write(t))
}

func (f files) inMemory() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(content), Mode: modeOf(content)}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return fsys
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func skill(name string) string {
	return "---\nname: " + name + "\ndescription: Does one thing.\n---\nDo it.\n"
}

const (
	pluginSchema = `"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"`
	mcpSchema    = `"$schema": "https://agent-plugins.org/schemas/1.0.0/mcp.schema.json"`
	claudePath   = ".claude-plugin/plugin.json"
	codexPath    = ".codex-plugin/plugin.json"
	stdioServer  = `{"type": "stdio", "command": "acme"}`
)

// portable is an Agent Plugins manifest with more fields, which start on line 2.
func portable(fields ...string) string {
	return "{" + strings.Join(append([]string{pluginSchema + `, "name": "acme"`}, fields...), ",\n") + "}"
}

// portableMCP is an mcp.json whose servers start on line 2.
func portableMCP(servers ...string) string {
	return "{" + mcpSchema + `, "mcpServers": {` + "\n" + strings.Join(servers, ",\n") + "}}"
}

// outcome is a Plugin in brief. Each list is joined by commas.
type outcome struct {
	Format      manifest.Format
	Refused     bool
	Skills      string
	Servers     string
	Parts       string // kind=path
	Diagnostics string // code path:line
}

func outcomeOf(p *manifest.Plugin) outcome {
	return outcome{
		Format: p.Format, Refused: p.Refusal != "",
		Skills:  join(p.Skills, func(s manifest.Skill) string { return s.Name }),
		Servers: join(p.Servers, func(s manifest.Server) string { return s.Name }),
		Parts:   join(p.Parts, func(p manifest.Part) string { return string(p.Kind) + "=" + p.Path }),
		Diagnostics: join(p.Diagnostics, func(d manifest.Diagnostic) string {
			return strings.TrimSpace(strings.TrimSuffix(fmt.Sprintf("%s %s:%d", d.Code, d.Path, d.Line), ":0"))
		}),
	}
}

func join[T any](items []T, word func(T) string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = word(item)
	}
	return strings.Join(words, ", ")
}

// loadCase is a package, and what must come of it.
type loadCase struct {
	name  string
	files files
	entry string
	want  outcome
	// lenient is what comes of it without Strict, if that differs.
	lenient outcome
	says    string // in some diagnostic
}

// check loads the package from the folder "plugin" of a repository, so that there is an outside to escape to.
func (c loadCase) check(t *testing.T, strict bool) {
	t.Helper()
	repo := c.files.under("plugin").with(outside).onDisk(t)
	p := manifest.Load(repo, manifest.Options{Dir: "plugin", Entry: []byte(c.entry), Strict: strict})
	if !strict && c.lenient != (outcome{}) {
		c.want = c.lenient
	}
	equal(t, "outcome", outcomeOf(p), c.want)
	if said := join(p.Diagnostics, manifest.Diagnostic.String); !strings.Contains(said, c.says) {
		t.Errorf("no diagnostic says %q: %s", c.says, said)
	}
}

var outside = files{
	"outside/plugin.json":            portable(),
	"outside/mcp.json":               portableMCP(`"outer": ` + stdioServer),
	"outside/run":                    "#!/bin/sh\n",
	"outside/skills/shared/SKILL.md": skill("shared"),
}
