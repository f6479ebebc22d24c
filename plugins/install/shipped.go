package install

import (
	"slices"

	"github.com/plugrack/plugrack/plugins/internal/store"
)

// applyShippedSwitches turns off what a version newly ships turned off. From then on the switch is the user's.
func (c *Change) applyShippedSwitches(switches *store.Switches) {
	var offBefore []string
	switch {
	case c.before == nil:
		switches.Disabled = switches.Disabled || c.contents.StartsOff && c.RequiredBy == ""
	case c.oldContents == nil:
		return
	default:
		offBefore = c.oldContents.OffServers()
	}
	for _, name := range c.contents.OffServers() {
		if !slices.Contains(offBefore, name) && !slices.Contains(switches.OffServers, name) {
			switches.OffServers = append(slices.Clip(switches.OffServers), name)
		}
	}
}
