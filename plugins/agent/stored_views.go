package agent

import (
	"path/filepath"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/disk"
	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/internal/view"
)

// storedViews is the common part of the routes that keep their views in the store, and write nothing into a project.
type storedViews struct{}

const viewsName = "views"

func (storedViews) viewsDir(at site) string           { return at.inStore(at.set, viewsName) }
func (storedViews) leaf(*view.Spec) string            { return "" }
func (storedViews) projectFile() string               { return "" }
func (storedViews) isPreconfigured(site, config) bool { return false }

// check fails if another store serves the agent. In these routes, a set's source is its store's path.
func (storedViews) check(at site, c config) error {
	other := c.marketplaces[at.set]
	if other == "" || other == at.formerStore || disk.SameFolder(other, at.store) || !disk.Exists(recordPath(other, at.home.Agent)) {
		return nil
	}
	return fault.NameTaken.Errorf("%s already gets plugins from %s", at.home.Agent, other).With(fault.LeaveOtherStore, string(at.home.Agent))
}

// removeEmptyUp removes dir and the folders above it while they are empty, short of the user's home.
func removeEmptyUp(dir string) {
	for home := paths.InHome(""); dir != home; dir = filepath.Dir(dir) {
		disk.RemoveEmpty(dir)
		if _, inHome := paths.Inside(home, filepath.Dir(dir)); disk.Exists(dir) || !inHome {
			return
		}
	}
}
