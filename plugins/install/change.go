package install

import (
	"fmt"

	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/report"
)

// Action is the kind of a change.
type Action string

// The actions.
const (
	ActionInstall  Action = "install"
	ActionUpdate   Action = "update"
	ActionRollback Action = "rollback"
	// ActionSettings keeps the files, and changes the name, the pin or the switches.
	ActionSettings Action = "settings"
)

// Change is what would happen to one plugin.
type Change struct {
	Action Action `json:"action"`
	Name   string `json:"name"`
	// OldName is set when the catalog renamed the plugin.
	OldName string           `json:"oldName,omitempty"`
	From    *report.Revision `json:"from,omitempty"` // nil for an install
	To      report.Revision  `json:"to"`
	// Report is the pre-check of the version to come or, in an Outcome, the report of the installed plugin.
	Report report.Report `json:"report"`
	// Differences are from the installed version or, for an install, from nothing. Risky ones come first.
	Differences []Difference `json:"differences"`
	// Linked is set if the plugin is to follow the edits in its folder.
	Linked bool `json:"linked,omitempty"`
	// RequiredBy names the plugin that depends on this one, if the user did not ask for it.
	RequiredBy string `json:"requiredBy,omitempty"`
	// KeptDataFrom is the origin of a removed namesake, whose data ApplyOptions.AdoptData would take over.
	KeptDataFrom string `json:"keptDataFrom,omitempty"`
	// Warnings must be seen before consent: hand edits, a moved source, a missing dependency.
	Warnings []string `json:"warnings"`

	store       *store.Store
	before      *store.Plugin    // the record as planned against; nil for an install
	request     request          // zero unless the user named a target
	displaces   *store.Plugin    // the namesake that an install removes
	candidate   *offer.Candidate // nil if the files are in the store already
	contents    *manifest.Plugin
	version     store.Version
	listing     store.Listing
	switches    func(*store.Switches) // nil if they stay
	oldContents *manifest.Plugin      // of the version that it replaces, if the files change
	rules       []store.Rule          // the restrictions that it gains
	release     func()                // lets go of the staged version, once there is one
}

func (c *Change) close() {
	c.candidate.Close()
	if c.release != nil {
		c.release()
	}
}

func (c *Change) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

// nextSwitches are those that the plugin has once the change is applied.
func (c *Change) nextSwitches() store.Switches {
	var switches store.Switches
	if c.before != nil {
		switches = c.before.Switches
	}
	c.applyShippedSwitches(&switches)
	if c.switches != nil {
		c.switches(&switches)
	}
	return switches
}

// Summary says what the change has done, once it is applied, without the plugin's name.
func (c *Change) Summary() string {
	to := c.To.String()
	switch {
	case c.Linked && (c.before == nil || !c.before.Linked):
		return "linked to " + c.version.Source.String()
	case c.Action == ActionInstall:
		return "installed " + to
	case c.Action == ActionRollback:
		return "rolled back to " + to
	case c.OldName != "":
		return fmt.Sprintf("renamed from %s, at %s", c.OldName, to)
	case c.Action == ActionUpdate && c.From.Digest == c.To.Digest:
		return "files put back as published"
	case c.switches != nil && c.nextSwitches().Pinned:
		return "pinned at " + to
	case c.Action == ActionSettings:
		return "settings changed, at " + to
	case c.From.String() == to:
		return "updated; its version is still " + to
	default:
		return fmt.Sprintf("updated from %s to %s", c.From, to)
	}
}
