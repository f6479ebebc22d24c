package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// headingMark starts the line that names a file. No line of a unified diff starts so.
const headingMark = "diff "

// A diffText is the diffs of some plugins as one text. Making it is work for the background.
type diffText struct {
	files   []diffFile
	text    string
	search  *widget.Search
	plugins int
}

type diffFile struct {
	install.FileDiff
	plugin string
	role   present.Role
	line   int // of its heading
}

func (f diffFile) title() string { return style.Clean(f.plugin + ": " + f.Path) }

// A pluginDiff is one plugin's share. Its report says which files deserve to come first.
type pluginDiff struct {
	name   string
	report *plugins.Report
	diff   install.Diff
}

func newDiffText(diffs ...pluginDiff) *diffText {
	d := &diffText{plugins: len(diffs)}
	for _, plugin := range diffs {
		roles := present.Roles(*plugin.report)
		first := len(d.files)
		for _, file := range plugin.diff {
			d.files = append(d.files, diffFile{FileDiff: file, plugin: plugin.name, role: roles[file.Path]})
		}
		slices.SortStableFunc(d.files[first:], func(a, b diffFile) int { return b.role.Weight - a.role.Weight })
	}
	var text strings.Builder
	line := 0
	for i, file := range d.files {
		d.files[i].line = line
		body := withoutLabels(file.Text)
		text.WriteString(headingMark + file.title() + "\n")
		text.WriteString(body)
		text.WriteString("\n")
		line += strings.Count(body, "\n") + 2
	}
	d.text = cmp.Or(text.String(), "No file differs.")
	d.search = widget.NewSearch(d.text)
	return d
}

// withoutLabels drops the lines that name the file, as the heading does that.
func withoutLabels(diff string) string {
	head, _, _ := strings.Cut(diff, "\n@@")
	var kept string
	for line := range strings.SplitSeq(strings.TrimSuffix(head, "\n"), "\n") {
		if !strings.HasPrefix(line, "diff ") && !strings.HasPrefix(line, "--- ") && !strings.HasPrefix(line, "+++ ") {
			kept += line + "\n"
		}
	}
	return kept + strings.TrimPrefix(diff[len(head):], "\n")
}

// fileAt returns the index of the file that a line belongs to.
func (d *diffText) fileAt(line int) int {
	after, _ := slices.BinarySearchFunc(d.files, line+1, func(f diffFile, line int) int { return f.line - line })
	return max(after-1, 0)
}

// unified is the diff as a program would take it.
func (d *diffText) unified() string {
	var diff install.Diff
	for _, file := range d.files {
		diff = append(diff, file.FileDiff)
	}
	return diff.String()
}
