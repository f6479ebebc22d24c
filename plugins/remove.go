package plugins

import (
	"context"
	"fmt"
	"strings"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Remove uninstalls a plugin. Its data, secrets and rules wait for its return unless purge is
// set, which also works on a plugin that was removed before. One whose data has made way for a
// namesake's is called name@origin, so that purging the namesake twice cannot destroy it.
func (m *Manager) Remove(ctx context.Context, name string, purge bool) ([]Notice, error) {
	var notices []Notice
	var installed bool
	err := m.store.Update(func(state *store.State) error {
		p, err := findPlugin(state, name)
		if installed = err == nil; !installed {
			if purge {
				err = m.purgeRemoved(state, name, err)
			}
			return err
		}
		name, p.Purge = p.Name, purge
		state.Remove(p)
		notices = m.dependants(state, p)
		if !purge && m.store.HasData(&p.Identity) {
			notices = append(notices, Notice{Text: fmt.Sprintf("its data stays in %s, and its secrets too; plugrack remove %s --purge deletes them", m.store.DataPath(name), name)})
		}
		return nil
	})
	if err != nil || !installed {
		return nil, err
	}
	_ = m.board.Forget(name) // an install of this name forgets again
	m.board.Record(activity.Event{Plugin: name, Text: "removed"})
	m.pruneCache()
	return append(notices, m.syncAgents(ctx)...), nil
}

func (m *Manager) purgeRemoved(state *store.State, ref string, notInstalled error) error {
	name, origin, _ := strings.Cut(ref, "@")
	var others []string
	for _, kept := range state.Removed {
		switch {
		case kept.Name != name:
		case kept.Origin == origin || origin == "" && !kept.Displaced():
			kept.Purge = true
			return nil
		case m.store.HasData(kept):
			others = append(others, name+"@"+kept.Origin)
		}
	}
	if len(others) > 0 {
		return fmt.Errorf("%s is not installed; to delete the data that an earlier one left, purge %s", ref, listed(others, "or"))
	}
	return notInstalled
}
