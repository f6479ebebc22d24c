package view

import (
	"path"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// SkillSearch is how far an agent looks into a folder of skills.
type SkillSearch int

// The searches. The zero value takes only the folder's children.
const (
	// OutsideSkills goes on into folders that are no skills themselves.
	OutsideSkills SkillSearch = iota + 1
	// InAnyFolder also looks inside skills, but not under an Agent Plugins manifest.
	InAnyFolder
)

// maxSkillDepth is how many folders below a folder of skills Codex still finds one.
const maxSkillDepth = 6

// NestedSkills returns the skills that the agent finds in the view beside s.Skills. It reads no skill's file.
func (s *Spec) NestedSkills() []manifest.Skill {
	search := s.Dialect.NestedSkills
	if search == 0 || len(s.Package.NestedSkills) == 0 || search == InAnyFolder && s.ReadsPortable() {
		return nil
	}
	on, off := s.skillSwitches()
	return slices.DeleteFunc(slices.Clone(s.Package.NestedSkills), func(skill manifest.Skill) bool {
		root, found := s.searchedRoot(skill.Path)
		depth := strings.Count(strings.TrimPrefix(skill.Path, root), "/")
		return !found || depth > maxSkillDepth || within(skill.Path, off, on) || search == OutsideSkills && s.isInSkill(skill.Path)
	})
}

func (s *Spec) isInSkill(dir string) bool {
	holds := func(skill manifest.Skill) bool { return skill.Path != dir && paths.Under(skill.Path, dir) }
	return slices.ContainsFunc(s.Skills, holds) || slices.ContainsFunc(s.Package.NestedSkills, holds)
}

// SkillRoot returns the folder of the view in which the agent starts the search that finds a skill.
func (s *Spec) SkillRoot(skill manifest.Skill) string {
	dir := SkillFolder(skill)
	if root, found := s.searchedRoot(dir); found {
		return root
	}
	return path.Dir(dir)
}

// searchedRoot returns the nearest folder at or above a skill's that the agent searches for skills.
func (s *Spec) searchedRoot(dir string) (root string, found bool) {
	if slices.Contains(s.Package.SkillRoots[s.Dialect.Format], dir) {
		return dir, true
	}
	for root = path.Dir(dir); root != "."; root = path.Dir(root) {
		if s.isSearched(root) {
			return root, true
		}
	}
	return "", false
}

// isSearched follows declareSkills: unless the agent's own manifest names the folders, they are those above the skills.
func (s *Spec) isSearched(dir string) bool {
	if declared := s.Package.SkillRoots[s.Dialect.Format]; declared != nil {
		return slices.Contains(declared, dir)
	}
	if len(s.Skills) == 0 {
		return dir == skillsDir
	}
	return slices.ContainsFunc(s.Skills, func(skill manifest.Skill) bool { return path.Dir(SkillFolder(skill)) == dir })
}
