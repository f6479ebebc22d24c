package agent

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Where a view has what is generated. All three agents look in these places.
const (
	manifestFile = ".claude-plugin/plugin.json"
	serversFile  = ".mcp.json"
	hooksFile    = "hooks/hooks.json"
	lspFile      = ".lsp.json"
	skillsDir    = "skills"
)

// withheld reports whether an agent would act on a package's file of its own accord:
// take it for the manifest, or start what the user has not seen or has turned off.
func withheld(name string) bool {
	name = strings.ToLower(name)
	top, _, _ := strings.Cut(name, "/")
	switch top {
	case ".claude-plugin", ".codex-plugin", ".cursor-plugin", ".plugin", "com.github.copilot", "extensions", "monitors", "workflows",
		"plugin.json", "marketplace.json", "mcp.json", serversFile, ".app.json", "hooks.json", "lsp.json", lspFile, settingsFile,
		"package-lock.json", "npm-shrinkwrap.json", "bun.lock", "bun.lockb":
		return true
	case "commands", "agents", "output-styles":
		return manifest.IsMarkdown(name)
	}
	return slices.Contains([]string{hooksFile, ".github/plugin/plugin.json", ".github/mcp.json", ".github/lsp.json"}, name)
}

// A builder writes one view.
type builder struct {
	*view
	dir    string
	source fs.FS    // the package
	skills []string // their folders in the view
	notes  []string
	made   map[string]bool // folders
}

// build writes v into the empty folder dir. A part that cannot be read costs that part, and a note.
func (v *view) build(ctx context.Context, dir, hash string) (notes []string, err error) {
	if v.plugin.Err != nil {
		return nil, v.plugin.Err
	}
	if _, err := os.Stat(v.plugin.Files); err != nil {
		return nil, err
	}
	b := &builder{view: v, dir: dir, source: v.plugin.FS, notes: slices.Clone(v.notes), made: map[string]bool{}}
	if err := b.addSkills(ctx); err != nil {
		return nil, err
	}
	err = errors.Join(b.addPrompts(), b.addHooks(), b.addLanguageServers(), b.addServers(), b.addManifest(hash))
	return b.notes, err
}

func (b *builder) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(b.notes, text) {
		b.notes = append(b.notes, text)
	}
}

func (b *builder) addManifest(hash string) error {
	version, _, _ := strings.Cut(b.plugin.Package.Version, "+")
	if manifest.ValidName(version) != nil { // agents make a folder of it
		version = "0.0.0"
	}
	skills := make([]string, len(b.skills))
	for i, dir := range b.skills {
		skills[i] = "./" + dir
	}
	return b.write(manifestFile, encode(struct {
		Name        string   `json:"name"`
		Version     string   `json:"version"`
		Description string   `json:"description,omitempty"`
		Skills      []string `json:"skills,omitempty"`
	}{b.name, version + "+" + hash, b.plugin.Package.Description, skills}))
}

func (b *builder) addServers() error {
	if len(b.servers) == 0 {
		return nil
	}
	return b.write(serversFile, encode(map[string]map[string]serverEntry{"mcpServers": b.servers}))
}

// addSkills brings in the rest of the package too, each file at its place, since skills
// name files by relative paths. All other parts run from the package itself.
func (b *builder) addSkills(ctx context.Context) error {
	if len(b.share.Skills) == 0 {
		return nil
	}
	files, err := manifest.Files(b.source, ".")
	if err != nil {
		return err
	}
	owners := map[string]*manifest.Skill{} // by folder; nil for a skill that is left out
	for _, skill := range b.plugin.Package.Skills {
		owners[skill.Path] = nil
	}
	for _, skill := range b.share.Skills {
		owners[skill.Path] = &skill
		b.skills = append(b.skills, skillPlace(skill))
	}
	for _, file := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := b.addFile(file, owners); err != nil {
			return err
		}
	}
	return nil
}

// skillPlace is a skill's folder in the view: its own, unless agents would not take it for a skill there.
func skillPlace(skill manifest.Skill) string {
	if skill.Path == "." || skill.Path == skillsDir || withheld(path.Join(skill.Path, skillFile)) {
		return path.Join(skillsDir, skill.Name)
	}
	return skill.Path
}

func (b *builder) addFile(file manifest.File, owners map[string]*manifest.Skill) error {
	dir := path.Dir(file.Path)
	owner, inSkill := owners[dir]
	for !inSkill && dir != "." {
		dir = path.Dir(dir)
		owner, inSkill = owners[dir]
	}
	// Codex takes any SKILL.md, however deep, for a skill.
	isSkill := strings.EqualFold(path.Base(file.Path), skillFile)
	if owner == nil {
		if isSkill || inSkill && dir != "." || withheld(file.Path) {
			return nil
		}
		return b.link(file.Path, file)
	}
	inside := strings.TrimPrefix(file.Path, strings.TrimPrefix(dir+"/", "./"))
	place := path.Join(skillPlace(*owner), inside)
	switch {
	case isSkill && path.Dir(inside) == ".":
		return b.addSkillText(path.Join(skillPlace(*owner), skillFile), file.Path, *owner)
	case isSkill && dir == ".":
		return nil
	case manifest.IsMarkdown(file.Path):
		if text, err := b.read(file.Path); err == nil && b.expand(text) != text {
			return b.write(place, []byte(b.expand(text)))
		}
	}
	return b.link(place, file)
}

// link makes a file of the package a file of the view, at no cost in space.
// A symbolic link would not do: Claude refuses them, and Codex drops them.
func (b *builder) link(name string, file manifest.File) error {
	to, err := b.prepare(name)
	if err != nil {
		return err
	}
	from := filepath.Join(b.plugin.Files, file.Source)
	if err := os.Link(from, to); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	if file.Executable { // not every file system has hard links
		return copyFile(to, from, 0o755)
	}
	return copyFile(to, from, 0o644)
}

// write replaces a name, and never writes through it: that would change the package too.
func (b *builder) write(name string, data []byte) error {
	to, err := b.prepare(name)
	if err != nil {
		return err
	}
	_ = os.Remove(to)
	return os.WriteFile(to, data, 0o644)
}

func (b *builder) prepare(name string) (string, error) {
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("%q leads out of the plugin", name)
	}
	to := filepath.Join(b.dir, name)
	if dir := filepath.Dir(to); !b.made[dir] {
		b.made[dir] = true
		return to, os.MkdirAll(dir, 0o755)
	}
	return to, nil
}

func (b *builder) read(name string) (string, error) {
	text, err := textfile.Read(b.source, name, manifest.MaxFileBytes)
	return string(text), err
}

// expand fills in the plugin's folders and settings. Left to an agent, the data
// folder would be one that it deletes with the view.
func (b *builder) expand(text string) string {
	return b.expandAs(text, func(_, value string) string { return value })
}

// expandAs passes each value through quote, which also gets the text since the last placeholder.
func (b *builder) expandAs(text string, quote func(before, value string) string) string {
	var out strings.Builder
	done := 0
	for at := 0; ; {
		length := strings.IndexByte(text[at:], '}')
		if length < 0 {
			return out.String() + text[done:]
		}
		end := at + length + 1
		if start := strings.LastIndex(text[at:end], "${"); start >= 0 {
			if value, ok := b.value(text[at+start : end]); ok {
				out.WriteString(text[done:at+start] + quote(text[done:at+start], value))
				done = end
			}
		}
		at = end
	}
}

func (b *builder) value(placeholder string) (string, bool) {
	name, _, _ := strings.Cut(placeholder[2:len(placeholder)-1], ":-")
	if key, ok := strings.CutPrefix(name, "user_config."); ok {
		value, ok := b.plugin.Settings[key]
		if !ok {
			b.note("only servers get the setting %s, which is sensitive or not declared", key)
		}
		return value, ok
	}
	placeholder = "${" + name + "}"
	value := manifest.ExpandPaths(placeholder, b.plugin.Root, b.plugin.Data)
	return value, value != placeholder
}

func (b *builder) parts(kind manifest.PartKind) []manifest.Part {
	return slices.DeleteFunc(slices.Clone(b.share.Parts), func(p manifest.Part) bool { return p.Kind != kind })
}
