package manifest

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/internal/paths"
)

// A SkillFolder is a folder of a repository that holds a SKILL.md.
type SkillFolder struct {
	Name   string // the folder's
	Path   string // from where the search began
	Source string // from the top of the repository, with no link in it
}

// File is where the repository has the skill's SKILL.md.
func (f SkillFolder) File() string { return path.Join(f.Source, SkillFile) }

// Hidden reports whether f lies in a folder such as .claude, which often holds copies for one agent.
func (f SkillFolder) Hidden() bool { return f.Path != "." && strings.Contains("/"+f.Path, "/.") }

// CompareRank puts first the folder that a name most likely means: one that is not hidden, then the shallower.
func (f SkillFolder) CompareRank(other SkillFolder) int { return cmp.Compare(f.rank(), other.rank()) }

func (f SkillFolder) rank() int {
	if f.Hidden() {
		return MaxDepth + strings.Count(f.Path, "/")
	}
	return strings.Count(f.Path, "/")
}

// FindSkills lists the skills at any depth under dir, by rank. It reads no file but links, and passes over those that it cannot.
func FindSkills(repo fs.FS, dir string) []SkillFolder {
	t, err := NewRepository(repo).open(dir)
	if err != nil {
		return nil
	}
	search := skillSearch{tree: t, linked: map[string]bool{}}
	search.folder(SkillFolder{Name: path.Base(dir), Path: ".", Source: t.root})
	slices.SortStableFunc(search.found, SkillFolder.CompareRank)
	return search.found
}

type skillSearch struct {
	*tree
	found  []SkillFolder
	linked map[string]bool // the folders that a link has led to; each is searched once
}

func (s *skillSearch) folder(at SkillFolder) {
	if strings.Count(at.Path, "/") >= MaxDepth || at.Name == "node_modules" {
		return
	}
	entries, _ := s.list(at.Source) // what cannot be listed cannot be installed
	for _, entry := range entries {
		next := SkillFolder{Name: entry.Name(), Path: path.Join(at.Path, entry.Name()), Source: path.Join(at.Source, entry.Name())}
		switch {
		case entry.IsDir():
			s.folder(next)
		case entry.Name() == SkillFile:
			s.found = append(s.found, at)
		case entry.Type()&fs.ModeSymlink != 0:
			target, err := s.follow(next.Source)
			if err == nil && target.mode.IsDir() && !s.linked[target.source] && !paths.Under(target.source, at.Source) {
				s.linked[target.source] = true
				next.Source = target.source
				s.folder(next)
			}
		}
	}
}

// gatheredRoot is the root of a package that exists only in a tree's listings. No repository has files of its own there.
const gatheredRoot = ".git"

// gather makes t the package that has each of these folders as skills/NAME, and nothing else.
func (t *tree) gather(folders []SkillFolder) {
	links := fstest.MapFS{}
	for _, f := range folders {
		name := path.Join(skillsDir, f.Name)
		links[name] = &fstest.MapFile{Mode: fs.ModeSymlink}
		t.links[path.Join(gatheredRoot, name)] = &followed{target: node{source: f.Source, mode: fs.ModeDir}}
	}
	t.root = gatheredRoot
	for _, dir := range []string{".", skillsDir} {
		t.listings[path.Join(gatheredRoot, dir)], _ = links.ReadDir(dir) // both are there
	}
}

// DeclaredName returns the name in a skill's front matter, or "".
func DeclaredName(repo fs.FS, f SkillFolder) string {
	data, _ := textfile.Read(repo, f.File(), MaxFileBytes) // a skill that cannot be read declares none
	fields, _, _ := new(skillText).readFrontMatter(data)
	return fields["name"].text
}
