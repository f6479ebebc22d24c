package author

import (
	"io/fs"
	"path"
	"slices"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// checkPrompts looks at the front matter of each skill, command and subagent. The loader names a skill's other faults.
func checkPrompts(r reporter, files fs.FS, p *manifest.Plugin) {
	for _, skill := range p.AllSkills() {
		checkFrontMatter(r.in(path.Join(skill.Path, manifest.SkillFile), CodeFrontMatter), files, true)
	}
	for _, part := range p.AllParts() {
		if part.Kind != manifest.PartCommands && part.Kind != manifest.PartAgents {
			continue
		}
		for _, file := range part.Files {
			checkFrontMatter(r.in(file, CodeFrontMatter), files, false)
		}
	}
}

func checkFrontMatter(r reporter, files fs.FS, isSkill bool) {
	data, err := textfile.Read(files, r.file, manifest.MaxFileBytes)
	if err != nil {
		return
	}
	front := manifest.InspectFrontMatter(data)
	if !isSkill {
		for _, fault := range front.Faults {
			r.warn(fault.Line, "", "%s", fault.Message())
		}
	}
	if front.Fields == nil {
		return
	}
	if _, described := front.Fields["description"]; !described {
		r.warn(1, "description", `the front matter has no "description"; say there what it does, and when to use it`)
	}
	// A line that is not YAML has been taken as text, so its type says nothing.
	for _, check := range []struct {
		key  string
		rule rule
	}{
		{"name", text},
		{"description", text},
		{"allowed-tools", oneOrMany(text)},
		{"shell", oneOf("bash", "powershell")},
		{"metadata", tolerated(anyObject)},
	} {
		if v := front.Fields[check.key]; v.Given() && !slices.ContainsFunc(front.Faults, func(f *textfile.Error) bool { return f.Line == v.Line }) {
			check.rule(r, check.key, v)
		}
	}
}
