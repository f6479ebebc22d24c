package present

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/style"
)

// A Role is what a file is to its plugin. The zero value is that of any other file.
type Role struct {
	Name   string
	Weight int  // the files that most deserve reading have the most
	Power  bool // it widens what an agent may do
}

const (
	skillWeight = iota + 1
	partWeight
	powerWeight
)

// IsPart reports whether the file gives a power, or is a command, a subagent, a hook or the like.
func (r Role) IsPart() bool { return r.Weight >= partWeight }

var partNouns = map[manifest.PartKind]string{
	manifest.PartCommands:     "command",
	manifest.PartAgents:       "subagent",
	manifest.PartWorkflows:    "workflow",
	manifest.PartOutputStyles: "output style",
	manifest.PartThemes:       "theme",
	manifest.PartBin:          "program",
}

func partNoun(kind manifest.PartKind) string { return cmp.Or(partNouns[kind], string(kind)) }

// Roles returns the roles of a plugin's files, by path.
func Roles(r plugins.Report) map[string]Role {
	roles := map[string]Role{}
	for _, skill := range r.Skills {
		roles[path.Join(skill.Path, manifest.SkillFile)] = Role{Name: "skill", Weight: skillWeight}
	}
	for _, part := range r.OtherParts {
		for _, file := range filesOf(part) {
			roles[file] = Role{Name: partNoun(part.Kind), Weight: partWeight}
		}
	}
	for _, power := range r.Powers {
		for _, file := range power.Files {
			name := roles[file].Name
			if !strings.Contains(name, power.What) {
				name = joined(", ", name, power.What)
			}
			roles[file] = Role{Name: name, Weight: powerWeight, Power: true}
		}
	}
	return roles
}

// filesOf returns the files that define a part.
func filesOf(part report.Part) []string {
	if len(part.Files) == 0 && path.Ext(part.Path) != "" {
		return []string{part.Path}
	}
	return part.Files
}

// A file may have several lines in an outline, so each line's key holds its place too.
const fileKeyPrefix = "file "

func (o *outline) addFile(file string, lines ...string) {
	first := len(*o)
	o.add(lines...)
	if file != "" {
		(*o)[first].Key = fileKeyPrefix + strconv.Itoa(first) + " " + file
	}
}

// FileOf returns the file that a line of a report stands for, given its key.
func FileOf(key string) (file string, ok bool) {
	rest, ok := strings.CutPrefix(key, fileKeyPrefix)
	_, file, _ = strings.Cut(rest, " ")
	return file, ok
}

func (v View) powers(o *outline, r plugins.Report) {
	if len(r.Powers) == 0 {
		return
	}
	o.section(v.heading("Powers", strconv.Itoa(len(r.Powers))))
	width := nameWidth(r.Powers, func(p report.Power) string { return p.What })
	for i, power := range r.Powers {
		if v.Brief && i == briefLines {
			o.add(v.andMore(len(r.Powers) - i))
			break
		}
		var file string
		if len(power.Files) > 0 {
			file = power.Files[0]
		}
		o.addFile(file, v.hang("  "+v.Warn.Render("!")+" "+v.Warn.Render(style.Pad(power.What, width))+"  ", power.String(), v.Plain)...)
	}
}

// otherParts has a section for each kind of part, which names all that it holds.
func (v View) otherParts(o *outline, r plugins.Report) {
	bullet := "  " + v.Dim.Render(v.Dot) + " "
	for i, part := range r.OtherParts {
		if i == 0 || r.OtherParts[i-1].Kind != part.Kind {
			o.section(v.heading(partTitle(part.Kind), cmp.Or(prefixed("for ", strings.Join(part.Agents, ", ")), "no agent can use them")))
		}
		if v.Brief && len(part.Files) > 0 {
			o.add(v.hang(bullet, words.Some(baseNames(part.Files)), v.Plain)...)
			continue
		}
		names := baseNames(part.Files)
		width := nameWidth(names, func(name string) string { return name })
		for i, file := range part.Files {
			o.addFile(file, v.cut(bullet+style.Pad(style.Clean(names[i]), width)+"  "+v.Dim.Render(style.Clean(file))))
		}
		if len(part.Files) == 0 {
			text := joined(": ", cmp.Or(part.Path, "in the catalog entry"), strings.Join(part.Names, ", "))
			o.addFile(strings.Join(filesOf(part), ""), v.hang(bullet, text, v.Plain)...)
		}
		for _, command := range part.Runs {
			o.add(v.fields("      ", field{"Runs", command})...)
		}
	}
}

func partTitle(kind manifest.PartKind) string {
	if kind == manifest.PartLSP {
		return "Language servers"
	}
	title := strings.TrimSuffix(partNoun(kind), "s") + "s"
	return strings.ToUpper(title[:1]) + title[1:]
}

func baseNames(files []string) []string {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(path.Base(file), path.Ext(file))
	}
	return names
}

func (v View) andMore(n int) string {
	return v.cut(v.Dim.Render("    and " + strconv.Itoa(n) + " more"))
}
