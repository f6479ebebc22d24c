package manifest

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/internal/lists"
)

// SkillFile is the file that makes a folder a skill.
const SkillFile = "SKILL.md"

const skillsDir = "skills"

// ReadSkill reads the skill in dir, as leniently as a vendor's plugin is read.
func ReadSkill(fsys fs.FS, dir string) (Skill, error) {
	name := path.Join(dir, SkillFile)
	data, err := textfile.Read(fsys, name, MaxFileBytes)
	if err != nil {
		return Skill{}, err
	}
	text, err := parseSkill(data, dir)
	if fault, ok := errors.AsType[*textfile.Error](err); ok {
		fault.File = name
	}
	return text.Skill, err
}

// skillDirs returns the folders that are in a declared or default place and hold a SKILL.md.
func (l *loader) skillDirs() []string {
	var dirs []string
	listed := l.entry.fields["skills"]
	// A repository that is cut into plugins by its catalog: each has only the skills that it lists.
	if cut := l.entry.text("source") == "./" && listed.Given(); !cut {
		dirs = l.ownSkillDirs()
	}
	return lists.Union(dirs, l.declaredSkillDirs(l.entry, "skills"))
}

func (l *loader) ownSkillDirs() []string {
	if l.portable.exists() {
		return l.childSkillDirs(skillsDir)
	}
	field := "skills"
	if !l.vendor.fields[field].Given() {
		field = "skills_dir"
	}
	dirs := l.declaredSkillDirs(l.vendor, field)
	if l.vendor.fields[field].Given() && l.vendor.format != FormatClaude {
		return dirs
	}
	// An empty folder counts as none, since it is not installed.
	if entries, _ := l.children(skillsDir); len(entries) == 0 && l.holdsSkill(".") {
		dirs = append(dirs, ".")
	}
	return append(dirs, l.childSkillDirs(skillsDir)...)
}

func (l *loader) declaredSkillDirs(d document, field string) []string {
	var dirs []string
	seen := map[string]bool{}
	for v := range d.fields[field].Items() {
		dir, n, ok := l.locate(d, field, v)
		if !ok || seen[dir] {
			continue
		}
		seen[dir] = true
		if !n.mode.IsDir() && path.Base(dir) == SkillFile {
			dir = path.Dir(dir)
		}
		before := len(dirs)
		single := l.holdsSkill(dir)
		if single {
			dirs = append(dirs, dir)
		}
		if !single || dir == skillsDir {
			dirs = append(dirs, l.childSkillDirs(dir)...)
		}
		if len(dirs) == before && n.mode.IsDir() {
			l.report(SeverityWarning, CodeMissingPath, d.at(v), "%s names %q, which holds no skill; name a skill's folder, or the folder above it", field, v.Text())
		}
	}
	return dirs
}

func (l *loader) childSkillDirs(parent string) []string {
	entries, err := l.children(parent)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.fail(CodeInvalidSkill, parent, err, "no skill is loaded from here")
	}
	var dirs []string
	for _, entry := range entries {
		if dir := path.Join(parent, entry.Name()); l.holdsSkill(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// holdsSkill is also true of a broken link, so that reading it reports the fault.
func (l *loader) holdsSkill(dir string) bool { return l.has(path.Join(dir, SkillFile)) }

// readSkills returns the skills in dirs, by name.
func (l *loader) readSkills(dirs []string) []Skill {
	var skills []Skill
	taken := map[string]bool{}
	for _, dir := range dirs {
		file := path.Join(dir, SkillFile)
		read, known := l.skillsRead[dir]
		// An agent that ignores the Agent Plugins manifest may take a skill that its rules skip.
		if !known || read == nil && l.secondary {
			read = l.readSkill(dir, file)
			l.skillsRead[dir] = read
		}
		if read == nil {
			continue
		}
		skill := *read
		if taken[strings.ToLower(skill.Name)] {
			skill.Name = freeName(MakeName(dir), taken)
			l.report(SeverityWarning, CodeLenientSkill, place{path: file}, "another skill is called %q, so this one goes by %q; rename its folder", read.Name, skill.Name)
		}
		taken[strings.ToLower(skill.Name)] = true
		skills = append(skills, skill)
	}
	slices.SortFunc(skills, func(a, b Skill) int { return strings.Compare(a.Name, b.Name) })
	return skills
}

// readSkill returns nil for a skill that is skipped.
func (l *loader) readSkill(dir, file string) *Skill {
	var text skillText
	data, err := l.read(file)
	if err == nil {
		text, err = parseSkill(data, dir)
	}
	if l.options.Strict && len(text.faults) > 0 || l.portable.exists() && text.badIdentity {
		for _, fault := range text.faults {
			l.fail(CodeInvalidSkill, file, fault, "the skill is skipped")
		}
		return nil
	}
	if err != nil {
		l.fail(CodeInvalidSkill, file, err, "the skill is skipped")
		return nil
	}
	for _, fault := range text.faults {
		l.report(SeverityWarning, CodeLenientSkill, place{path: file, line: fault.Line}, "%s", fault.Message())
	}
	l.addGrant(file, text.grant)
	text.Heading.CodexManual = l.readCodexPolicy(dir)
	if text.Name == "" {
		text.Name = MakeName(cmp.Or(l.plugin.Name, l.options.Name, "skill"))
	}
	return &text.Skill
}

func (l *loader) notePassedOver() {
	hint := `list its folder under "skills"`
	if l.portable.exists() {
		hint = "put its folder directly in skills/"
	}
	for _, file := range l.plugin.Files {
		base := path.Base(file.Path)
		if !strings.EqualFold(base, SkillFile) {
			continue
		}
		_, read := l.skillsRead[path.Dir(file.Path)]
		switch {
		case read && base == SkillFile:
		case base == SkillFile:
			l.report(SeverityInfo, CodeUnlistedSkill, place{path: file.Path}, "not loaded: this is not a place where the plugin keeps its skills; to load it, %s", hint)
		case path.Dir(path.Dir(file.Path)) == skillsDir:
			l.report(SeverityWarning, CodeUnlistedSkill, place{path: file.Path}, "not loaded: the name must be %s, in just that case", SkillFile)
		}
	}
}

// freeName returns name, numbered if it is taken.
func freeName(name string, taken map[string]bool) string {
	free := name
	// Start past the count, not at 2, so that many namesakes cost no more than as many tries.
	for n := len(taken) + 1; taken[free]; n++ {
		free = name + "-" + strconv.Itoa(n)
	}
	return free
}
