package view

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/manifest"
)

const skillsDir = "skills"

// skillSwitches tells, by folder, which of the package's skills the view has and which it lacks.
func (s *Spec) skillSwitches() (on, off map[string]bool) {
	on = map[string]bool{}
	for _, skill := range s.Skills {
		on[skill.Path] = true
	}
	off = map[string]bool{}
	for _, skill := range s.Package.Skills {
		off[skill.Path] = !on[skill.Path]
	}
	return on, off
}

func (b *builder) addSkills() error {
	on, off := b.skillSwitches()
	var places []string
	for _, skill := range b.Skills {
		place, err := b.addSkill(skill)
		if err != nil {
			return err
		}
		places = append(places, place)
	}
	searched := b.declareSkills(places, off)
	for _, file := range b.files {
		if !strings.EqualFold(path.Base(file.Path), manifest.SkillFile) {
			continue
		}
		// Only SKILL.md goes, since other skills may use the files beside it. Codex takes one at any depth.
		dir := path.Dir(file.Path)
		if !on[dir] && (within(dir, off, on) || slices.Contains(searched, path.Dir(dir))) {
			b.leaveOut(file.Path)
		}
	}
	return nil
}

// within reports whether the nearest skill at or above dir is off.
func within(dir string, off, on map[string]bool) bool {
	if dir == "." {
		return off[dir]
	}
	for ; dir != "." && !on[dir]; dir = path.Dir(dir) {
		if off[dir] {
			return true
		}
	}
	return false
}

// declareSkills makes the manifest lead to the skills at places, and to none that is off.
// It returns the folders in which the agent would find others that are not the plugin's.
func (b *builder) declareSkills(places []string, off map[string]bool) (searched []string) {
	m := &b.manifest
	declared := pathsIn(m.fields, "skills")
	if m.finds("skills") && !slices.ContainsFunc(b.Skills, isMoved) && (m.portable || b.exists(portableManifest) == b.has[portableManifest]) {
		kept := slices.DeleteFunc(slices.Clone(declared), func(text string) bool { return off[manifestPath(text)] })
		if len(kept) < len(declared) {
			m.fields["skills"] = encode(kept)
		}
		return nil
	}
	// A folder of skills, and not each skill's own: Codex shortens only the paths that skills share.
	var dirs []string
	for _, place := range places {
		if parent := path.Dir(place); parent != "." {
			place = parent
			searched = append(searched, parent)
		}
		if !slices.Contains(dirs, "./"+place) {
			dirs = append(dirs, "./"+place)
		}
	}
	delete(m.fields, "skills")
	if len(dirs) > 0 && !slices.Equal(dirs, []string{"./" + skillsDir}) {
		m.fields["skills"] = encode(dirs)
	}
	if m.entry["skills"] != nil {
		return append(searched, skillsDir)
	}
	return slices.DeleteFunc(searched, func(dir string) bool { return dir == skillsDir })
}

// isMoved reports whether a skill lies where not every agent takes it for one.
func isMoved(skill manifest.Skill) bool { return skill.Path == "." || skill.Path == skillsDir }

// SkillFolder is where a skill lies in a view, unless that is an extension, which has them all in one folder.
func SkillFolder(skill manifest.Skill) string {
	if isMoved(skill) {
		return path.Join(skillsDir, skill.Name)
	}
	return skill.Path
}

func isUsableName(name string) bool { return name != "" && len(name) <= 64 && consistsOf(name, "-_. ") }

// SkillName is the name in a skill's front matter, as the view has it.
func (s *Spec) SkillName(skill manifest.Skill) string {
	name := skill.Heading.Name
	if name == "" || s.Dialect.StrictSkills && !isUsableName(name) {
		return skill.Name
	}
	return name
}

// addSkill returns the skill's folder in the view.
func (b *builder) addSkill(skill manifest.Skill) (string, error) {
	source := b.skillFileIn(skill.Path)
	d, err := b.readDocument(source)
	if err != nil {
		b.note("skill %s is passed on as it is: %v", skill.Name, err)
		return skill.Path, nil
	}
	place := SkillFolder(skill)
	convert := b.Dialect.Convert
	if convert != nil && convert.Extension != nil && path.Dir(skill.Path) != skillsDir {
		place = path.Join(skillsDir, skill.Name)
	}
	if place != skill.Path {
		b.copyFolder(skill.Path, place)
		b.leaveOut(source)
	}
	if !isUsableName(d.text("name")) && (d.changed || b.Dialect.StrictSkills) {
		d.set("name", skill.Name)
	}
	if b.Dialect.StrictSkills && d.text("description") != shortened(d.text("description")) || d.index("description") < 0 {
		d.set("description", shortened(skill.Description))
	}
	if b.Dialect.LiteralText {
		d.rewrite(strings.NewReplacer("${CLAUDE_SKILL_DIR}", filepath.Join(b.root, place)).Replace)
	}
	b.addSkillPolicy(place, d)
	if convert != nil {
		b.convertSkill(skill, d)
	} else if place == skill.Path {
		return place, b.putDocument(source, source, d)
	}
	return place, b.putDocument(path.Join(place, manifest.SkillFile), source, d)
}

func (b *builder) skillFileIn(dir string) string {
	name := path.Join(dir, manifest.SkillFile)
	if b.has[name] {
		return name
	}
	for _, file := range b.files {
		if strings.EqualFold(file.Path, name) {
			return file.Path
		}
	}
	return name
}

func (b *builder) copyFolder(from, to string) {
	for _, file := range b.files {
		inside, ok := strings.CutPrefix(file.Path, from+"/")
		if (ok || from == ".") && !strings.EqualFold(path.Base(inside), manifest.SkillFile) && !strings.HasSuffix(path.Dir(inside), "-plugin") {
			b.copies[path.Join(to, inside)] = file
		}
	}
}

func (b *builder) addSkillPolicy(dir string, d *document) {
	if b.Dialect.SkillPolicy == "" || d.text("disable-model-invocation") != "true" {
		return
	}
	if name := path.Join(dir, b.Dialect.SkillPolicy); !b.exists(name) {
		b.overlay[name] = []byte("policy:\n  allow_implicit_invocation: false\n")
	}
}
