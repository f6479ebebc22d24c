package present

import (
	"github.com/plugrack/plugrack/plugins/fault"
)

// Findings lists what the doctor found, each with its fix unless it is repaired.
func (v View) Findings(findings []fault.Finding) []string {
	var lines []string
	for _, f := range findings {
		if f.Fixed {
			lines = append(lines, v.hang(v.Good.Render(v.Check)+" ", f.Subject+": "+f.Problem+"; repaired", v.Plain)...)
			continue
		}
		mark := v.Bad.Render(v.Cross)
		if f.Advice {
			mark = v.Warn.Render("!")
		}
		lines = append(lines, v.hang(mark+" ", f.Subject+": "+f.Problem, v.Plain)...)
		lines = append(lines, v.hang("  ", f.Word(v.Fix), v.Plain)...)
	}
	return lines
}
