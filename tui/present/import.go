package present

import (
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/migrate"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/style"
)

// ImportQuestion asks for consent to an import: "Import 7 plugins and 1 server?".
func ImportQuestion(plan *migrate.Plan) string {
	switch {
	case len(plan.Moves) > 0:
		var items []migrate.Item
		for _, m := range plan.Moves {
			items = append(items, m.Item)
		}
		return "Import " + CountItems(items) + "?"
	case len(plan.Install.Marketplaces) > 0:
		return "Import " + words.Count(len(plan.Install.Marketplaces), "marketplace") + "?"
	}
	return "Connect " + words.List(plan.Connect, "and") + "?"
}

// CountItems counts each kind: "7 plugins and 1 server".
func CountItems(items []migrate.Item) string {
	var counts []string
	for len(items) > 0 {
		kind := items[0].Kind
		rest := slices.DeleteFunc(slices.Clone(items), func(item migrate.Item) bool { return item.Kind == kind })
		counts = append(counts, words.Count(len(items)-len(rest), string(kind)))
		items = rest
	}
	return words.List(counts, "and")
}

// ItemPlace says where an item is: "claude and codex", "off in claude".
func ItemPlace(item migrate.Item) string {
	return when(item.Off, "off in ") + words.List(item.Agents, "and")
}

// What an import does to the agent's own copy, by its kind.
var fates = map[migrate.Kind]string{
	migrate.KindPlugin: "turned off in ",
	migrate.KindServer: "its entry is taken out of ",
	migrate.KindSkill:  "its folder is put aside in ",
}

// Import is what the user must see before an import is applied, but for what stays.
func (v View) Import(plan *migrate.Plan) []string {
	lines := v.Review(plan.Install)
	var moves []install.Difference
	if len(plan.Connect) > 0 {
		moves = append(moves, install.Difference{Sign: install.Added, What: "connects", Detail: words.List(plan.Connect, "and")})
	}
	var warnings []string
	for _, m := range plan.Moves {
		fate := fates[m.Kind]
		if m.Off {
			fate = "stays "
		}
		moves = append(moves, install.Difference{Sign: install.Gone, What: style.Clean(m.Name), Detail: joined("; ",
			fate+ItemPlace(m.Item),
			when(m.Installed, "plugrack has it already"),
			prefixed("brings ", strings.Join(m.Options, ", ")),
			when(m.Data != "", "its data is copied"))})
		if m.Installed { // the others' stand with their install
			for _, warning := range m.Warnings {
				warnings = append(warnings, v.hang("  "+v.Warn.Render("!")+" ", m.Name+": "+warning, v.Warn)...)
			}
		}
	}
	if len(moves) == 0 {
		return lines
	}
	for _, caveat := range plan.Caveats {
		warnings = append(warnings, v.hang("  "+v.Warn.Render("!")+" ", caveat, v.Warn)...)
	}
	if len(lines) > 0 {
		lines = append(lines, "")
	}
	return slices.Concat(lines, []string{v.Bold.Render("In the agents")}, v.differences(moves), warnings,
		v.hang("  ", "Nothing is uninstalled. Disconnecting an agent gives it all of this back.", v.Dim))
}

// Left names what stays with the agents, and why.
func (v View) Left(left []migrate.Left) []string {
	if len(left) == 0 {
		return nil
	}
	lines := []string{v.Bold.Render("Left as it is")}
	for _, l := range left {
		lines = append(lines, v.hang("  "+v.Warn.Render("!")+" ", l.Kind+" "+l.Name+" in "+string(l.Agent)+": "+v.Problem(l.Reason, l.Fix), v.Plain)...)
	}
	return lines
}
