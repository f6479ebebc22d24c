package present

import (
	"cmp"

	"github.com/plugrack/plugrack/plugins/fault"
)

// The fixes that have a key in the TUI. It words the others as commands.
var fixKeys = map[fault.Action]string{
	fault.Connect:           "press a to connect",
	fault.Sync:              "r tries again",
	fault.RenamePlugin:      "remove that, or press + to give this one another name",
	fault.UpdateOrRename:    "remove that, or press + to give this one another name",
	fault.RenameMarketplace: "remove that, or press + to give this one another name",
}

// FixInKeys words a fix for a user who has keys, and no command line.
func FixInKeys(fix fault.Fix) string { return cmp.Or(fixKeys[fix.Action], fix.Command()) }

// Fix words a fix for the view's front end.
func (v View) Fix(fix fault.Fix) string {
	if v.Keys {
		return FixInKeys(fix)
	}
	return fix.Command()
}

// Problem words a cause with its fix, for the view's front end.
func (v View) Problem(cause string, fix fault.Fix) string {
	return fault.Problem{Cause: cause, Fix: fix}.Word(v.Fix)
}
