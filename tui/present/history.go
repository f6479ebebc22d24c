package present

import (
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/tui/style"
)

// History is what is known so far of the commits that an update brings.
type History struct {
	install.History
	Pending bool
	Err     error
}

// Histories are those of a plan's changes.
type Histories map[*install.Change]History

// Commits lists the subjects of an update's commits, newest first.
func (v View) Commits(h History) []string {
	switch {
	case h.Pending:
		return v.hang("  ", "Fetching its commits"+v.Ellipsis, v.Dim)
	case h.Err != nil:
		return v.hang("  ", "Its commits could not be fetched: "+h.Err.Error(), v.Dim)
	}
	var lines []string
	for _, commit := range h.Commits {
		lines = append(lines, v.cut("  "+v.Accent.Render(report.ShortCommit(commit.Hash))+" "+style.Clean(commit.Subject)))
	}
	if h.More {
		lines = append(lines, v.hang("  ", "Older commits are not shown.", v.Dim)...)
	}
	return lines
}
