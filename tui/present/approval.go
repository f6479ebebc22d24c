package present

import (
	"cmp"

	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/tui/style"
)

// Approval shows who wants to run which tool, with every argument in full.
func (v View) Approval(a policy.Approval) []string {
	lines := v.hang("", style.Clean(cmp.Or(a.Agent, "An agent")+when(a.Folder != "", ", in "+a.Folder+",")+" wants to run"), v.Plain)
	lines = append(lines, v.hang("", style.Clean(a.String()), v.Bold)...)
	if a.Basis == policy.ByChange {
		lines = append(lines, v.hang("", "You allowed this tool before, but its definition has changed.", v.Warn)...)
	}
	var arguments []field
	for _, argument := range a.Fields() {
		arguments = append(arguments, field{style.Clean(argument.Name), argument.Value})
	}
	if len(arguments) > 0 {
		lines = append(append(lines, ""), v.fields("  ", arguments...)...)
	}
	return lines
}
