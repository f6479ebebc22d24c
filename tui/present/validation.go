package present

import (
	"strings"

	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/author"
	"github.com/plugrack/plugrack/plugins/diagnostic"
)

// Validation lists what a validation found as a compiler would, and then counts it.
func (v View) Validation(r author.Result) []string {
	var lines []string
	for _, f := range r.Findings {
		d := f.Diagnostic
		label := string(d.Severity)
		if len(f.Agents) > 0 {
			label += " (" + strings.Join(agent.Names(f.Agents), ", ") + ")"
		}
		d.Message = label + ": " + d.Message
		lines = append(lines, v.hang(v.severityMark(d.Severity), d.String(), v.Plain)...)
	}
	mark := v.Good.Render(v.Check) + " "
	if r.Errors > 0 {
		mark = v.severityMark(diagnostic.Error)
	}
	return append(lines, v.hang(mark, r.Summary(), v.Bold)...)
}

func (v View) severityMark(severity diagnostic.Severity) string {
	switch severity {
	case diagnostic.Error:
		return v.Bad.Render(v.Cross) + " "
	case diagnostic.Warning:
		return v.Warn.Render("!") + " "
	default:
		return v.Dim.Render(v.Dot) + " "
	}
}
