package present

import (
	"slices"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/widget"
)

// AdviceKey is the key of a report's line that counts the advice for the plugin's author.
const AdviceKey = "advice "

// adviceCodes are the remarks on a plugin's form, which cost its user nothing.
var adviceCodes = []string{manifest.CodeUnknownField, manifest.CodeOtherManifest, manifest.CodeLenientSkill}

func isAdvice(d manifest.Diagnostic) bool {
	switch d.Severity {
	case manifest.SeverityInfo:
		return d.Code == manifest.CodeUnlistedSkill || slices.Contains(adviceCodes, d.Code)
	case manifest.SeverityWarning:
		return slices.Contains(adviceCodes, d.Code)
	}
	return false
}

func (v View) diagnostics(o *outline, r plugins.Report) {
	var lines []string
	advice := 0
	for _, d := range r.Diagnostics {
		switch {
		case d.String() == r.Reason, v.Brief && d.Severity != manifest.SeverityError:
		case isAdvice(d) && !v.ForAuthor:
			advice++
		default:
			lines = append(lines, v.diagnostic(d)...)
		}
	}
	if len(lines)+advice == 0 {
		return
	}
	o.section(v.heading("Diagnostics", ""))
	o.add(lines...)
	if advice > 0 {
		text := words.Count(advice, "note") + " for its author" + when(!v.Keys, ", which --json lists")
		*o = append(*o, widget.Line{Text: v.cut("  " + v.Dim.Render(v.Dot) + " " + v.Dim.Render(text)), Key: AdviceKey})
	}
}

// Advice lists what a report only counts.
func (v View) Advice(r plugins.Report) []string {
	var lines []string
	for _, d := range r.Diagnostics {
		if isAdvice(d) {
			lines = append(lines, v.diagnostic(d)...)
		}
	}
	return lines
}

func (v View) diagnostic(d manifest.Diagnostic) []string {
	return v.hang("  "+v.severityMark(d.Severity), d.String(), v.Plain)
}
