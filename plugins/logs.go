package plugins

import (
	"context"
	"iter"
	"strings"

	"github.com/plugrack/plugrack/plugins/activity"
)

// Logs returns the newest events of all processes that q selects, oldest first, and the
// place to go on from. q.Plugin may be "plugin/server", and may name one that was removed.
func (m *Manager) Logs(q activity.Query) ([]activity.Event, activity.Cursor, error) {
	return m.board.Tail(withServer(q))
}

// LogsSince returns the events that came after a place in the log. Call it when [Manager.Watch] signals.
func (m *Manager) LogsSince(from activity.Cursor, q activity.Query) ([]activity.Event, activity.Cursor, error) {
	return m.board.Since(from, withServer(q))
}

// FollowLogs yields what Logs returns, then each new event, until ctx ends or the log cannot be read.
func (m *Manager) FollowLogs(ctx context.Context, q activity.Query) iter.Seq2[activity.Event, error] {
	return func(yield func(activity.Event, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		changed := m.board.Watch(ctx) // before the first read, so that nothing falls between
		events, cursor, err := m.Logs(q)
		for ; err == nil; events, cursor, err = m.LogsSince(cursor, q) {
			for _, event := range events {
				if !yield(event, nil) {
					return
				}
			}
			if _, open := <-changed; !open {
				return
			}
		}
		yield(activity.Event{}, err)
	}
}

// Watch signals when any process has changed a plugin, a marketplace, a load state, the log or
// the calls that wait. Signals coalesce, so read afresh after each. The channel closes when ctx ends.
func (m *Manager) Watch(ctx context.Context) <-chan struct{} {
	return m.board.Watch(ctx, m.store.Root(), m.store.Path("approvals"), m.hub.Dir())
}

func withServer(q activity.Query) activity.Query {
	if plugin, server, found := strings.Cut(q.Plugin, "/"); found {
		q.Plugin, q.Server = plugin, server
	}
	return q
}
