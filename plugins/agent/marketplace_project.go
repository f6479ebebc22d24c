package agent

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/conffile"
	"github.com/plugrack/plugrack/plugins/internal/disk"
)

// localSwitches are those that plugrack has written into a work tree's file, by id.
type localSwitches map[string]bool

func (m *marketplace) projectFile() string { return m.projectFiles[len(m.projectFiles)-1] }

// enter writes only switches into the repository. The marketplace goes into the user's config, since Claude keeps one path for each name.
func (m *marketplace) enter(at site, tree workTree, before localSwitches) (localSwitches, error) {
	path, err := tree.Inside(m.projectFile())
	if err != nil {
		return nil, err
	}
	if disk.SameFolder(filepath.Dir(path), at.home.Dir) {
		return nil, fault.Unsupported.Errorf("%s holds in every folder, so a project cannot use it; install the plugins for yourself", path)
	}
	wanted := tree.switches(at)
	for _, o := range tree.offers {
		if m.firstTreeWins && tree.firstHas(o.name) { // it would get both
			wanted[at.id(o.name)] = false
		}
	}
	if len(wanted) > 0 {
		err = tree.Exclude(m.projectFile())
	}
	if err == nil && (len(wanted) > 0 || disk.Exists(path)) {
		err = m.keys.update(path, func(c config) []conffile.Edit { return m.localEdits(c, before, wanted) })
	}
	if err == nil && m.enterMore != nil {
		err = m.enterMore(at, tree)
	}
	if err == nil && len(wanted) == 0 && removeBlank(path) {
		disk.RemoveEmpty(filepath.Dir(path))
		if tree.Main() == tree.Root { // the other work trees share its patterns
			err = tree.Include(m.projectFile())
		}
	}
	return wanted, err
}

// localEdits leaves a switch that the user has turned since, as switchEdits does.
func (m *marketplace) localEdits(c config, before, wanted localSwitches) []conffile.Edit {
	var edits []conffile.Edit
	for _, id := range slices.Sorted(maps.Keys(wanted)) {
		have, listed := c.plugins[id]
		last, known := before[id]
		if !listed || have.implied || have.On != wanted[id] && (!known || last != wanted[id]) {
			edits = append(edits, m.keys.setSwitch(id, wanted[id]))
		}
	}
	for id := range before {
		if _, stays := wanted[id]; !stays {
			edits = append(edits, m.keys.dropSwitch(id)...)
		}
	}
	if len(wanted) == 0 {
		for _, key := range m.keys.topLevel() {
			edits = append(edits, conffile.Prune(key))
		}
	}
	return edits
}

// removeBlank removes an empty config, and reports whether it is gone.
func removeBlank(path string) bool {
	if text, err := os.ReadFile(path); err == nil && len(bytes.Trim(text, "{}\n")) == 0 {
		_ = os.Remove(path)
	}
	return !disk.Exists(path)
}
