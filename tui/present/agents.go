package present

import (
	"cmp"
	"slices"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/style"
)

// agents says which parts each agent gets, and which it cannot use and why.
func (v View) agents(o *outline, r plugins.Report) {
	if len(r.Agents) == 0 || r.Format == "" {
		return
	}
	o.section(v.heading("Agents", ""))
	// Agents that fare alike share their lines.
	var groups [][]report.Agent
	for _, a := range FoundFirst(r.Agents, report.Agent.Here) {
		i := slices.IndexFunc(groups, func(group []report.Agent) bool {
			return group[0].Here() == a.Here() && group[0].State == a.State && slices.Equal(v.agentText(group[0]), v.agentText(a))
		})
		if i < 0 {
			i = len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], a)
	}
	// A long list of names gets a line to itself, and does not push the others' text aside.
	const widestNames = len("claude, codex, copilot")
	isLong := func(group []report.Agent) bool { return len(agentNames(group)) > widestNames }
	width := nameWidth(slices.DeleteFunc(slices.Clone(groups), isLong), agentNames)
	for _, group := range groups {
		text := v.agentText(group[0])
		head := "  " + v.mark(r, group[0].State) + " "
		if isLong(group) {
			o.add(v.hang(head, agentNames(group), v.Plain)...)
			o.add(v.hang("      ", text[0], v.Plain)...)
		} else {
			o.add(v.hang(head+style.Pad(agentNames(group), width)+"  ", text[0], v.Plain)...)
		}
		for _, note := range text[1:] {
			o.add(v.hang("      ", note, v.Dim)...)
		}
	}
}

// FoundFirst returns agents in the order that people see them in: those that are on this machine, then the rest.
func FoundFirst[T any](agents []T, found func(T) bool) []T {
	var here, absent []T
	for _, a := range agents {
		if found(a) {
			here = append(here, a)
		} else {
			absent = append(absent, a)
		}
	}
	return append(here, absent...)
}

func agentNames(group []report.Agent) string {
	var names string
	for _, a := range group {
		names = joined(", ", names, a.Name)
	}
	return names
}

// agentText is what an agent gets, then any notes.
func (v View) agentText(a report.Agent) []string {
	if a.Fix.Action == fault.Prefer { // the report's lacks have the cause and the fix
		return []string{"runs its own copy, " + a.OwnCopy}
	}
	text := []string{cmp.Or(v.Problem(a.Error, a.Fix), joined("; ", gets(a), a.Reason))}
	if a.OwnCopy != "" {
		text = append(text, "it also has its own copy, "+a.OwnCopy)
	}
	if a.Restart {
		text = append(text, "restart it to see the last change")
	}
	if !v.Brief {
		text = append(text, a.Notes...)
	}
	return text
}

func gets(a report.Agent) string {
	parts := []string{
		when(len(a.Skills) > 0, words.Count(len(a.Skills), "skill")),
		when(len(a.Servers) > 0, words.Count(len(a.Servers), "server")),
	}
	for _, kind := range a.Parts {
		parts = append(parts, string(kind))
	}
	if a.State == activity.Ready {
		return joined(", ", parts...)
	}
	return prefixed("would get ", joined(", ", parts...))
}
