package present

import (
	"cmp"
	"slices"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/tui/style"
)

// agents says which parts each agent gets, and which it cannot use and why.
func (v View) agents(o *outline, r plugins.Report) {
	if len(r.Agents) == 0 || r.Format == "" {
		return
	}
	o.section(v.heading("Agents", ""))
	width := nameWidth(r.Agents, func(a plugins.AgentReport) string { return a.Name })
	for _, a := range r.Agents {
		prefix := "  " + v.mark(r, a.State) + " " + style.Pad(a.Name, width) + "  "
		o.add(v.hang(prefix, cmp.Or(a.Error, joined("; ", gets(a), a.Reason)), v.Plain)...)
		notes := []string{
			when(a.OwnCopy != "", "it also has its own copy, "+a.OwnCopy),
			when(a.Restart, "restart it to see the last change"),
		}
		if !v.Brief {
			notes = slices.Concat(notes, a.Notes)
		}
		for _, note := range notes {
			if note != "" {
				o.add(v.hang("      ", note, v.Dim)...)
			}
		}
	}
}

func gets(a plugins.AgentReport) string {
	parts := []string{
		when(len(a.Skills) > 0, style.Count(len(a.Skills), "skill")),
		when(len(a.Servers) > 0, style.Count(len(a.Servers), "server")),
	}
	for _, kind := range a.Parts {
		parts = append(parts, string(kind))
	}
	if a.State == activity.Ready {
		return joined(", ", parts...)
	}
	return prefixed("would get ", joined(", ", parts...))
}
