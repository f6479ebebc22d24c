package present

import (
	"cmp"

	"github.com/plugrack/plugrack/plugins/project"
	"github.com/plugrack/plugrack/plugins/report"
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
