package present

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/style"
)

// Question asks for consent to a plan: "Install pg-tools?", "Update 3 plugins?".
func Question(plan *install.Plan) string {
	if len(plan.Others) > 0 {
		return "Accept these changes for this project?"
	}
	object := words.Count(len(plan.Changes), "plugin")
	switch len(plan.Changes) {
	case 0:
		object = words.Count(len(plan.Marketplaces), "marketplace")
	case 1:
		object = style.Clean(plan.Changes[0].Name)
	}
	return Verb(plan) + " " + object + when(plan.Project != "", " for this project") + "?"
}

// Verb says what a plan does: "Install", "Roll back".
func Verb(plan *install.Plan) string {
	if len(plan.Others) > 0 {
		return "Accept"
	}
	if len(plan.Changes) == 0 {
		return "Add"
	}
	action := plan.Changes[0].Action
	if slices.ContainsFunc(plan.Changes, func(c *install.Change) bool { return c.Action != action }) {
		return "Change"
	}
	switch action {
	case install.ActionInstall:
		return "Install"
	case install.ActionUpdate:
		return "Update"
	case install.ActionRollback:
		return "Roll back"
	default:
		return "Change"
	}
}

// Installs reports whether a plan brings a new plugin, which the user may then leave off.
func Installs(plan *install.Plan) bool {
	return slices.ContainsFunc(plan.Changes, func(c *install.Change) bool { return c.Action == install.ActionInstall })
}

// Review is what the user must see before a plan is applied. It leaves out plan.Skipped.
func (v View) Review(plan *install.Plan) []string { return v.ReviewWith(plan, nil) }

// ReviewWith is Review with the commits of its updates. They follow the facts, which they must not push out of sight.
func (v View) ReviewWith(plan *install.Plan, histories Histories) []string {
	var lines []string
	for _, market := range plan.Marketplaces {
		lines = append(lines, v.hang(v.Good.Render("+")+" ", "marketplace "+market.Name+" from "+market.Source, v.Plain)...)
	}
	for _, change := range plan.Changes {
		if len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, v.change(change)...)
		if commits := v.Commits(histories[change]); len(commits) > 0 {
			lines = slices.Concat(lines, []string{""}, commits)
		}
	}
	if len(plan.Others) > 0 {
		if len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, v.Bold.Render("In this project"))
		lines = append(lines, v.differences(plan.Others)...)
	}
	return lines
}

func (v View) change(c *install.Change) []string {
	versions := c.To.String()
	if c.From != nil && c.Action != install.ActionSettings {
		from := c.From.String()
		to := versions
		if from == to {
			from = from + " (" + unversioned(*c.From) + ")"
			to = to + " (" + unversioned(c.To) + ")"
		}
		versions = from + " " + v.Arrow + " " + to
	}
	lines := v.hang("", style.Clean(c.Name+" "+versions), v.Bold)
	lines = append(lines, v.hang("  ", joined(", ",
		"from "+sourceInProse(c.Report),
		when(c.To.Version != "", prefixed("at ", report.ShortCommit(c.To.Commit))),
		prefixed("needed by ", c.RequiredBy),
		prefixed("renamed from ", c.OldName)), v.Dim)...)
	lines = append(lines, v.differences(c.Differences)...)
	if c.Action == install.ActionSettings {
		lines = append(lines, v.hang("  ", "Its files stay as they are.", v.Dim)...)
	} else if !slices.ContainsFunc(c.Differences, func(d install.Difference) bool { return d.Risky || d.What == string(manifest.PartHooks) }) {
		lines = append(lines, v.hang("  ", "No "+when(c.From != nil, "new ")+"server, hook or variable.", v.Dim)...)
	}
	lines = append(lines, v.costInReview(c.Report.Costs)...)
	for _, d := range c.Report.Diagnostics {
		// Without its own manifest, an agent gets something else than the author meant.
		if d.Severity == manifest.SeverityError || d.Code == manifest.CodeInvalidManifest {
			lines = append(lines, v.diagnostic(d)...)
		}
	}
	warnings := slices.Clip(c.Warnings)
	if c.KeptDataFrom != "" {
		warnings = append(warnings, "a plugin of this name from "+c.KeptDataFrom+" left data and secrets, which this one gets only if you say so")
	}
	for _, warning := range warnings {
		lines = append(lines, v.hang("  "+v.Warn.Render("!")+" ", warning, v.Warn)...)
	}
	return lines
}

// unversioned tells apart two revisions that state the same version.
func unversioned(r report.Revision) string {
	r.Version = ""
	return r.String()
}

func (v View) differences(list []install.Difference) []string {
	list = merged(list)
	width := 0
	for _, d := range list {
		width = max(width, style.Width(d.What))
	}
	var lines []string
	for _, d := range list {
		what := v.Plain
		if d.Risky {
			what = v.Warn.Bold(true)
		}
		prefix := fmt.Sprintf("  %s %s  ", v.Sign(d.Sign), style.Pad(what.Render(d.What), width))
		lines = append(lines, v.hang(prefix, d.Detail, v.Plain)...)
	}
	return lines
}

// merged puts harmless neighbours of one kind on one line, so that forty skills do not push a command off the screen.
func merged(list []install.Difference) []install.Difference {
	var lines []install.Difference
	for len(list) > 0 {
		line := list[0]
		var details []string
		for _, d := range list {
			if d.Sign != line.Sign || d.What != line.What || len(details) > 0 && (d.Risky || line.Risky) {
				break
			}
			details = append(details, d.Detail)
		}
		if len(details) > 1 && !strings.HasSuffix(line.What, "s") {
			line.What = words.Count(len(details), line.What)
		}
		line.Detail = strings.Join(details, ", ")
		lines = append(lines, line)
		list = list[len(details):]
	}
	return lines
}

// Sign is the coloured glyph of something that comes, changes or goes.
func (v View) Sign(sign install.Sign) string {
	switch sign {
	case install.Added:
		return v.Good.Render(string(sign))
	case install.Gone:
		return v.Bad.Render(string(sign))
	default:
		return v.Warn.Render(string(sign))
	}
}
