package plugins

import (
	"context"
	"os"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/store"
)

// Remove uninstalls a plugin. Its data, secrets and rules wait for its return
// unless purge is set, which also works on a plugin that was removed before.
func (m *Manager) Remove(ctx context.Context, name string, purge bool) ([]Notice, error) {
	var notices []Notice
	err := m.store.Update(func(state *store.State) error {
		p, err := findPlugin(state, name)
		if err != nil {
			if kept := state.Kept(name, ""); kept != nil && purge {
				kept.Purge = true
				return nil
			}
			return err
		}
		name, p.Purge = p.Name, purge
		state.Remove(p)
		notices = m.dependants(state, p)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if data, _ := os.ReadDir(m.store.DataPath(name)); len(data) > 0 && !purge {
		notices = append(notices, Notice{Text: "its data stays in " + m.store.DataPath(name) + "; remove --purge deletes it"})
	}
	_ = m.board.Forget(name) // an install of this name forgets again
	m.board.Record(activity.Event{Plugin: name, Text: "removed"})
	m.pruneCache()
	return append(notices, m.syncAgents(ctx)...), nil
}
