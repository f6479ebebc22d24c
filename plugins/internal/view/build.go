package view

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Result is what a build reports.
type Result struct {
	Notes     []string // what was renamed or left out on the way
	Subagents []string // the files in SubagentDir
}

// SubagentDir is the folder of a view that holds what [Dialect.ExportSubagent] wrote.
const SubagentDir = ".plugrack/agents"

// A builder works out one view's overlay.
type builder struct {
	*Spec
	Result
	root    string
	files   []manifest.File
	has     map[string]bool
	overlay map[string][]byte // nil for a file that is left out
	copies  map[string]manifest.File

	manifest manifestFile
	name     string // before the plugin's skills and tools in the agent
	ownName  string // as the package's own texts have it
}

// Ensure writes the view to f, unless it is there already. With rebuild it replaces one that is, but for
// the files that the plugin wrote there. A part that cannot be read is left out, with a note.
func Ensure(ctx context.Context, spec *Spec, f Folder, rebuild bool) (Result, error) {
	files, err := manifest.Files(spec.Files, ".")
	if err != nil {
		return Result{}, err
	}
	b, err := layOut(spec, f.Root(), files)
	if err != nil {
		return Result{}, err
	}
	if f.Exists() && !rebuild {
		return b.Result, nil
	}
	return b.Result, f.create(func(t *tree) error { return b.writeTo(ctx, t) })
}

// Notes returns the notes that a view of these files would have, and writes nothing. spec.Files need only open them.
func Notes(spec *Spec, files []manifest.File) []string {
	b, err := layOut(spec, "/"+spec.Name, files)
	if err != nil {
		return []string{"the plugin cannot be handed over: " + err.Error()}
	}
	return b.Notes
}

// layOut works out the overlay of a view at root.
func layOut(spec *Spec, root string, files []manifest.File) (*builder, error) {
	b := &builder{Spec: spec, root: root, files: files, has: map[string]bool{}, overlay: map[string][]byte{}, copies: map[string]manifest.File{}}
	for _, file := range files {
		b.has[file.Path] = true
	}
	if b.Dialect.Convert != nil {
		return b, b.convert()
	}
	if err := b.openManifest(); err != nil {
		return nil, err
	}
	if err := errors.Join(b.addSkills(), b.addPrompts()); err != nil {
		return nil, err
	}
	b.addHooks()
	b.addLanguageServers()
	b.addServers()
	b.closeManifest()
	return b, nil
}

func (b *builder) writeTo(ctx context.Context, tree *tree) error {
	for _, file := range b.files {
		b.copies[file.Path] = file
	}
	for name, file := range b.copies {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, replaced := b.overlay[name]; replaced {
			continue
		}
		if err := tree.copy(name, b.Files, file); err != nil {
			return err
		}
	}
	for name, data := range b.overlay {
		if data == nil {
			continue
		}
		if err := tree.write(name, data); err != nil {
			return err
		}
	}
	return b.linkModules(tree)
}

// linkModules shares the files of npm's packages, which are too many to copy for each agent and switch.
func (b *builder) linkModules(tree *tree) error {
	const dir = "node_modules"
	if b.Modules == "" || tree.made[filepath.Join(tree.root, dir)] { // or the package brings its own
		return nil
	}
	return fs.WalkDir(os.DirFS(b.Modules), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return tree.link(filepath.Join(dir, name), filepath.Join(b.Modules, name))
	})
}

func (b *builder) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(b.Notes, text) {
		b.Notes = append(b.Notes, text)
	}
}

func (b *builder) exists(name string) bool {
	if data, replaced := b.overlay[name]; replaced {
		return data != nil
	}
	return b.has[name]
}

func (b *builder) leaveOut(name string) { b.overlay[name] = nil }

func (b *builder) writeJSON(name string, v any) { b.overlay[name] = encode(v) }

func (s *Spec) read(name string) ([]byte, error) {
	return textfile.Read(s.Files, name, manifest.MaxFileBytes)
}

// readPart decodes a part that is a config, or notes why it cannot.
func (b *builder) readPart(part manifest.Part, v any) bool {
	config, err := part.Config(b.Files)
	if err == nil {
		err = json.Unmarshal(config, v)
	}
	if err != nil {
		b.note("some of its %s are left out: %v", part.Kind, err)
	}
	return err == nil
}

// encode is for this package's own types, which always marshal.
func encode(v any) []byte {
	data, _ := textfile.EncodeJSON(v, "  ")
	return data
}
