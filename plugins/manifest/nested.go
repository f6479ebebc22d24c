package manifest

import (
	"path"
	"strings"
)

// readNestedSkills reads the skills that only an agent's deeper search finds. They are passed on as they are,
// and are read only to tell what they cost.
func (l *loader) readNestedSkills() {
	roots := map[string]bool{skillsDir: true}
	for _, agent := range agents {
		for _, root := range l.readSkillRoots(agent) {
			roots[root] = true
		}
	}
	// A skill beside the listed ones is another plugin's, and no view has it.
	parents := map[string]bool{}
	for _, skill := range l.plugin.AllSkills() {
		parents[path.Dir(skill.Path)] = true
		roots[path.Dir(skill.Path)] = true
	}
	for _, file := range l.plugin.Files {
		if path.Base(file.Path) != SkillFile {
			continue
		}
		dir := path.Dir(file.Path)
		if _, read := l.skillsRead[dir]; read || parents[path.Dir(dir)] || !isVisibleUnder(roots, dir) {
			continue
		}
		data, _ := l.read(file.Path) // no agent lists one that cannot be read
		if text, err := parseSkill(data, dir); err == nil {
			text.Heading.CodexManual = l.readCodexPolicy(dir)
			if text.Heading.CodexManual == nil {
				text.Heading.CodexManual = new(false) // no view gives it a policy
			}
			l.plugin.NestedSkills = append(l.plugin.NestedSkills, text.Skill)
		}
	}
}

// readSkillRoots notes the folders of skills that the manifest of an agent's own names.
func (l *loader) readSkillRoots(agent agentRules) []string {
	own, found := l.plugin.ownManifest(agent)
	if !found || !agent.readsPortable || l.portable.exists() {
		return nil
	}
	var roots []string
	for _, written := range l.vendors[own.Path].fields["skills"].Texts() {
		if root, err := packagePath(written); err == nil {
			roots = append(roots, root)
		}
	}
	if len(roots) == 0 {
		return nil
	}
	if l.plugin.SkillRoots == nil {
		l.plugin.SkillRoots = map[Format][]string{}
	}
	l.plugin.SkillRoots[agent.format] = roots
	return roots
}

// isVisibleUnder reports whether dir lies below one of the roots, with no hidden folder on the way.
func isVisibleUnder(roots map[string]bool, dir string) bool {
	for dir != "." && !strings.HasPrefix(path.Base(dir), ".") {
		dir = path.Dir(dir)
		if dir != "." && roots[dir] {
			return true
		}
	}
	return false
}
