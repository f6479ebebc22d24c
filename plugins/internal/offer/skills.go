package offer

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/words"
)

// WithSkills returns the place for only some skills: those chosen before, and those that the user has now named.
// What a catalog's entry adds is another part, and so is left out.
func (at Place) WithSkills(chosen source.Skills, named ...string) Place {
	at.Source.Skills = chosen
	at.namedSkills = named
	if at.onlySkills() {
		at.Entry = nil
	}
	return at
}

func (at Place) onlySkills() bool { return at.Source.Skills != "" || len(at.namedSkills) > 0 }

// loadSkills fetches the folders of the chosen skills, and nothing else, and loads them as one package.
func (c *Candidate) loadSkills(ctx context.Context, options manifest.Options) error {
	picker := &skillPicker{tree: c.Tree, source: c.Source}
	folders, err := picker.pick(ctx, c.namedSkills)
	if err != nil {
		return err
	}
	var chosen, sources []string
	for _, folder := range folders {
		chosen = append(chosen, folder.Path)
		sources = append(sources, folder.Source)
	}
	for _, submodule := range c.Tree.Submodules() {
		if !slices.ContainsFunc(sources, func(dir string) bool { return paths.Under(dir, submodule) }) {
			continue
		}
		if err := c.Tree.Mount(ctx, submodule); err != nil {
			return fmt.Errorf("fetch the submodule %s, which is part of a skill: %w", submodule, err)
		}
	}
	if err := c.Tree.Fetch(ctx, sources...); err != nil {
		return err
	}
	// A skill that is a whole repository has no folder to be named for.
	if i := slices.Index(sources, "."); i >= 0 {
		skill, _ := manifest.ReadSkill(c.Tree, ".") // the load reports a fault
		folders[i].Name = cmp.Or(skill.Name, folders[i].Name)
	}
	c.Source.Skills = source.SkillsAt(chosen)
	options.Only = folders
	c.Contents = manifest.Load(c.Tree, options)
	return nil
}

// A skillPicker finds skills by the file list, and fetches more only for a name that this lacks.
type skillPicker struct {
	tree   *fetch.Tree
	source source.Source

	found    []manifest.SkillFolder
	declared map[string]string // from a folder's path to the name in its front matter; nil until those are read
}

// pick returns a folder for each name. Of those chosen before, it follows one that has moved and drops one that is gone.
func (p *skillPicker) pick(ctx context.Context, named []string) ([]manifest.SkillFolder, error) {
	p.list()
	var picked []manifest.SkillFolder
	for _, before := range p.source.Skills.Paths() {
		matches, err := p.search(ctx, before, path.Base(before))
		if err != nil {
			return nil, err
		}
		if len(matches) > 0 {
			picked = withFolder(picked, matches[0])
		}
	}
	for _, name := range named {
		if slices.ContainsFunc(picked, func(f manifest.SkillFolder) bool { return f.Name == name }) {
			continue
		}
		folder, err := p.find(ctx, name)
		if err != nil {
			return nil, err
		}
		picked = withFolder(picked, folder)
	}
	if len(picked) == 0 {
		return nil, fault.Unknown.Errorf("%s no longer has %s", p.source.Repository(), words.Some(p.source.Skills.Paths()))
	}
	return picked, nil
}

// withFolder adds f in the place of any namesake.
func withFolder(folders []manifest.SkillFolder, f manifest.SkillFolder) []manifest.SkillFolder {
	return append(slices.DeleteFunc(folders, func(other manifest.SkillFolder) bool { return strings.EqualFold(other.Name, f.Name) }), f)
}

func (p *skillPicker) list() {
	p.found = manifest.FindSkills(p.tree, p.source.Root())
	for i := range p.found {
		if p.found[i].Path == "." {
			p.found[i].Name = UsableName(p.source.BaseName())
		}
	}
}

// find returns the one skill that a name or a path means.
func (p *skillPicker) find(ctx context.Context, name string) (manifest.SkillFolder, error) {
	matches, err := p.search(ctx, path.Clean(strings.TrimSuffix(name, "/SKILL.md")), name)
	if err != nil {
		return manifest.SkillFolder{}, err
	}
	if len(matches) == 0 {
		return manifest.SkillFolder{}, p.notFound(name)
	}
	best := matches[0]
	rivals := []string{best.Path}
	for _, other := range matches[1:] {
		if best.CompareRank(other) == 0 && !sameSkill(p.tree, best, other) {
			rivals = append(rivals, other.Path)
		}
	}
	if len(rivals) > 1 {
		return best, fault.Ambiguous.Errorf("several skills are called %q; name one by its folder: %s", name, words.Some(rivals))
	}
	return best, nil
}

func sameSkill(tree *fetch.Tree, a, b manifest.SkillFolder) bool {
	first, errA := tree.Hash(a.File())
	second, errB := tree.Hash(b.File())
	return errA == nil && errB == nil && first == second
}

// search returns the skill in dir or else those of this name, by rank.
func (p *skillPicker) search(ctx context.Context, dir, name string) ([]manifest.SkillFolder, error) {
	if i := slices.IndexFunc(p.found, func(f manifest.SkillFolder) bool { return f.Path == dir }); i >= 0 {
		return p.found[i : i+1], nil
	}
	var matches []manifest.SkillFolder
	for _, f := range p.found {
		if strings.EqualFold(f.Name, name) || name != "" && strings.EqualFold(p.declared[f.Path], name) {
			matches = append(matches, f)
		}
	}
	if len(matches) > 0 || p.declared != nil {
		return matches, nil
	}
	if err := p.lookCloser(ctx); err != nil {
		return nil, err
	}
	return p.search(ctx, dir, name)
}

// lookCloser follows links, and reads the names that skills give themselves, which may differ from their folders'.
func (p *skillPicker) lookCloser(ctx context.Context) error {
	if err := p.tree.FetchLinks(ctx, p.source.Root()); err != nil {
		return err
	}
	p.list()
	files := make([]string, len(p.found))
	for i, f := range p.found {
		files[i] = f.File()
	}
	if err := p.tree.Fetch(ctx, files...); err != nil {
		return err
	}
	p.declared = map[string]string{}
	for _, f := range p.found {
		p.declared[f.Path] = manifest.DeclaredName(p.tree, f)
	}
	return nil
}

func (p *skillPicker) notFound(name string) error {
	var known, near []string
	for _, f := range p.found {
		known = append(known, f.Name)
	}
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	const suggestions = 3
	for rest := slices.Clone(known); len(near) < suggestions; {
		nearest := words.Nearest(path.Base(name), rest)
		if nearest == "" {
			break
		}
		near = append(near, strconv.Quote(nearest))
		rest = slices.DeleteFunc(rest, func(other string) bool { return other == nearest })
	}
	if len(near) == 0 {
		return fault.NotAmong("it", "skill", name, known)
	}
	return fault.Unknown.Errorf("unknown skill %q; did you mean %s?", name, words.List(near, "or"))
}
