package present

import (
	"cmp"
	"slices"

	"github.com/plugrack/plugrack/plugins/project"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/keys"
)

// FetchQuestion follows Sources.
const FetchQuestion = "Fetch them, to review what they run?"

// Sources lists what a project's lockfile would have fetched from places that are new to it.
func (v View) Sources(sources []project.Source) []string {
	lines := v.hang("", "This project names plugins from sources that you have not accepted here:", v.Bold)
	for _, s := range sources {
		lines = append(lines, v.hang("  "+v.Good.Render("+")+" ", joined(" ", s.Plugin, "from", s.Source, prefixed("at ", report.ShortCommit(s.Commit))), v.Plain)...)
	}
	return lines
}

// From says in a few words where an installed plugin comes from.
func From(r report.Report) string {
	return when(r.Project != "", "project: ") + cmp.Or(r.Marketplace, r.Source)
}

// Projects says how things stand with the repository at hand, and names the others that are accepted.
func (v View) Projects(here project.Status, all []project.Status) []string {
	text := "A repository names its plugins in plugrack.lock. Start plugrack in one to use or change them."
	switch {
	case here.Root == "":
	case here.Error != "":
		text = here.Error
	case here.Waiting:
		text = here.Root + ": " + here.Notice()[0].Text + "."
	case here.Accepted:
		text = here.Root + " has " + cmp.Or(words.List(here.Plugins, "and"), "no plugin") + "."
	default:
		text = here.Root + " names no plugin yet. " + keys.Share.Name() + " gives it one of yours, and " + keys.ForProject.Name() + " in an install's review gives it a new one."
	}
	lines := v.hang("", text, v.Plain)
	others := slices.DeleteFunc(all, func(s project.Status) bool { return s.Root == here.Root })
	if len(others) > 0 {
		lines = append(lines, "", v.Dim.Render("Also accepted:"))
	}
	for _, s := range others {
		lines = append(lines, v.hang("  ", s.Root+when(s.Gone, " (gone)"), v.Dim)...)
	}
	return lines
}
