package present

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

const (
	widestName  = 32
	stderrLines = 6
	briefLines  = 6
)

// An outline collects sections, with a blank line between them.
type outline []widget.Line

func (o *outline) add(lines ...string) {
	for _, line := range lines {
		*o = append(*o, widget.Line{Text: line})
	}
}

func (o *outline) section(lines ...string) {
	if len(*o) > 0 && len(lines) > 0 {
		o.add("")
	}
	o.add(lines...)
}

// Report is a plugin's pre-check or, once it is installed, its load state; Title
// and Verdict go above it. The line of each skill and server starts with two
// spaces, and has as its Key the name that Manager.Install.SetEnabled takes.
func (v View) Report(r plugins.Report) []widget.Line {
	var o outline
	if r.Description != "" {
		o.section(v.hang("", style.Clean(r.Description), v.Plain)...)
	}
	if r.Reason != "" {
		o.section(v.hang(v.Bad.Render(v.Cross)+" ", v.Problem(r.Reason, r.Fix), v.Bad)...)
	}
	v.lacks(&o, r)
	v.powers(&o, r)
	// Servers come next: they are what runs and what fails, and skills can be many.
	v.servers(&o, r)
	v.operations(&o, r)
	v.skills(&o, r)
	v.otherParts(&o, r)
	v.agents(&o, r)
	v.costs(&o, r)
	v.diagnostics(&o, r)
	o.section(v.facts(r)...)
	return o
}

func (v View) lacks(o *outline, r plugins.Report) {
	var lines []string
	for _, lack := range r.Lacks {
		lines = append(lines, v.hang(v.Warn.Render("!")+" ", v.Problem(lack.Cause, lack.Fix), v.Warn)...)
	}
	if len(lines) > 0 {
		o.section(lines...)
	}
}

func (v View) heading(title, note string) string {
	return v.cut(v.Title.Render(title) + prefixed("  ", v.Dim.Render(note)))
}

// mark is a part's glyph. Before install no part has a state to show.
func (v View) mark(r plugins.Report, state activity.State) string {
	if !r.Installed {
		return v.Dim.Render(v.Dot)
	}
	return v.State(string(state)).Mark()
}

func nameWidth[T any](parts []T, name func(T) string) int {
	width := 0
	for _, part := range parts {
		width = max(width, style.Width(style.Clean(name(part))))
	}
	return min(width, widestName)
}

func (v View) skills(o *outline, r plugins.Report) {
	if len(r.Skills) == 0 {
		return
	}
	count, _ := Counts(r)
	o.section(v.heading("Skills", count))
	width := nameWidth(r.Skills, func(s report.Skill) string { return s.Name })
	for i, skill := range r.Skills {
		if v.Brief && i == briefLines && len(r.Skills) > briefLines+1 {
			o.add(v.andMore(len(r.Skills) - i))
			break
		}
		line := "  " + v.mark(r, skill.State) + " " + style.Pad(style.Clean(skill.Name), width) + "  "
		if skill.State == activity.Ready {
			line += v.Dim.Render(fmt.Sprintf("%3d tokens", skill.Tokens))
		} else {
			line += style.Pad(v.State(string(skill.State)).Label(), len("100 tokens"))
		}
		if !v.Brief {
			line += "  " + style.Clean(skill.Description)
		}
		*o = append(*o, widget.Line{Text: v.cut(line), Key: skill.Ref})
		if skill.ShadowedBy != "" {
			o.add(v.hang("      ", "shadowed by "+skill.ShadowedBy, v.Dim)...)
		}
	}
}

func (v View) servers(o *outline, r plugins.Report) {
	if len(r.MCPServers) == 0 {
		return
	}
	_, count := Counts(r)
	o.section(v.heading("MCP servers", count))
	width := nameWidth(r.MCPServers, func(s report.Server) string { return s.Name })
	for _, server := range r.MCPServers {
		line := joined("  ", "  "+v.mark(r, server.State)+" "+style.Pad(style.Clean(server.Name), width),
			v.Dim.Render(string(server.Transport)), when(r.Installed, v.loadState(server)))
		*o = append(*o, widget.Line{Text: v.cut(line), Key: r.Name + "/" + server.Name})
		o.add(v.fields("      ", v.serverFields(r, server)...)...)
	}
}

// loadState says what state a server is in, who saw that, and when.
func (v View) loadState(server report.Server) string {
	if server.State == activity.Queued && server.Seen.IsZero() {
		return v.Dim.Render("not checked" + when(!v.Keys, "; plugrack status does that"))
	}
	text := v.State(string(server.State)).Label() + when(server.State == activity.Ready, ", "+words.Count(server.Tools, "tool"))
	var witness string
	switch {
	case Presence(server) != "":
		witness = Presence(server)
	case server.Seen.IsZero() || server.State.Busy():
		return text
	case server.SeenBy == activity.ByCheck:
		witness = "checked " + style.Age(server.Seen, v.Now)
	default:
		witness = "seen by " + server.SeenBy + " " + style.Age(server.Seen, v.Now)
	}
	return text + "  " + v.Dim.Render(style.Clean(witness))
}

// Presence says in which agents a server runs now, and in which it waits for its first use. It is "" for none.
func Presence(server report.Server) string {
	var parts []string
	if len(server.RunningIn) > 0 {
		parts = append(parts, "running in "+strings.Join(server.RunningIn, ", "))
	}
	if len(server.IdleIn) > 0 {
		parts = append(parts, "idle in "+strings.Join(server.IdleIn, ", "))
	}
	return strings.Join(parts, "; ")
}

func (v View) serverFields(r plugins.Report, server report.Server) []field {
	target := field{"URL", server.Target}
	if server.Transport == manifest.TransportStdio {
		target.label = "Runs"
	}
	var variables []string
	for _, variable := range server.Variables {
		variables = append(variables, variable.Name+when(!variable.Required, " (optional)"))
	}
	fields := []field{
		target,
		{"Reads", strings.Join(variables, ", ")},
		{"Starts", when(server.Eager, "with each session, not at its first use")},
		{"Direct", when(server.Direct, "agents reach it without the gateway, and their own approval applies")},
		{"Cause", server.Error},
	}
	stderr := strings.Join(server.Stderr[max(len(server.Stderr)-stderrLines, 0):], "\n")
	if server.State == activity.Failed && !strings.HasSuffix(server.Error, stderr) {
		fields = append(fields, field{"Stderr", stderr})
	}
	return append(fields, field{"Fix", v.serverFix(r, server)})
}

func (v View) facts(r plugins.Report) []string {
	var dependencies []string
	for _, d := range r.Dependencies {
		dependencies = append(dependencies, d.Name+prefixed("@", d.Marketplace))
	}
	fields := []field{
		{"Source", v.source(r)},
		{"Commit", report.ShortCommit(r.Commit)},
		{"Installed", when(!r.InstalledAt.IsZero(), style.Age(r.InstalledAt, v.Now)+when(r.Linked, ", linked")+when(r.Pinned, ", pinned"))},
		{"Update", cmp.Or(when(r.Update != "", r.Update+" is available"), v.Problem(r.UpdateProblem, r.UpdateFix))},
	}
	if r.Previous != nil {
		fields = append(fields, field{"Before", r.Previous.String() + ", kept for roll back"})
	}
	fields = append(fields, field{"Needs", strings.Join(dependencies, ", ")})
	if !v.Brief || !r.Installed {
		fields = append(fields, field{"Author", r.Author}, field{"License", r.License}, field{"Tags", strings.Join(r.Tags, ", ")})
	}
	if !v.Brief {
		fields = append(fields,
			field{"Homepage", r.Homepage},
			field{"Format", joined(", from ", string(r.Format), when(r.Format != "", r.Manifest))},
			field{"Files", r.Path},
			field{"Data", r.DataPath})
		for _, other := range r.Alternatives {
			fields = append(fields, field{"Also", v.alternative(other)})
		}
	}
	return v.fields("", fields...)
}

func (v View) source(r plugins.Report) string {
	if v.Keys {
		return sourceInProse(r)
	}
	return r.Source + listedIn(r)
}

// sourceInProse is for places from which nobody pastes a source into a command.
func sourceInProse(r plugins.Report) string {
	return strings.Replace(r.Source, "#:", ", ", 1) + listedIn(r)
}

func listedIn(r plugins.Report) string {
	return when(r.Marketplace != r.Source, prefixed(", listed in ", r.Marketplace))
}

func (v View) alternative(other report.Alternative) string {
	if v.Keys {
		return fmt.Sprintf("%s, in the %s catalog; %s in the review takes it", other.Source, other.Catalog, keys.Catalog.Name())
	}
	return fmt.Sprintf("%s, with --catalog %s", other.Source, other.Catalog)
}
