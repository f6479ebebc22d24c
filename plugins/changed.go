package plugins

import (
	"context"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/change"
)

// afterChange is the one place that logs, prunes and syncs once a service has committed a change.
func (m *Manager) afterChange(ctx context.Context, effect change.Effect, events ...activity.Event) []fault.Notice {
	for _, event := range events {
		m.Activity.Record(event)
	}
	var notices []fault.Notice
	if effect&change.Sync != 0 {
		notices = m.Agents.SyncAfterChange(ctx)
	}
	if effect&change.Offer != 0 {
		notices = append(notices, m.Agents.ConnectHint()...)
	}
	if effect&change.Watch != 0 {
		notices = append(notices, m.Links.Start(ctx)...)
	}
	if effect&change.Prune != 0 {
		m.pruneCache()
	}
	return append(m.Notices(), notices...)
}

// Notices returns, and logs, what the store has recovered from or failed to clear up since the last call.
// A change returns them by itself; ask after anything else.
func (m *Manager) Notices() []fault.Notice {
	notices := m.store.TakeNotices()
	for _, notice := range notices {
		m.Activity.Record(activity.Event{Level: activity.Warn, Text: notice.String()})
	}
	return notices
}

// pruneCache keeps what browsing, offline installs and update checks need.
func (m *Manager) pruneCache() {
	state, err := m.store.Read()
	if err != nil {
		return
	}
	var keep []fetch.Keep
	for _, market := range state.Marketplaces {
		if market.Source.Git() {
			keep = append(keep, fetch.Keep{
				Source: market.Source.Source, Commit: market.Commit, Paths: market.SparsePaths(),
				Names: []string{"marketplace.json", "plugin.json"}, // so that a refresh fetches only those that changed
			})
		}
	}
	for _, p := range state.Plugins {
		if p.Current.Source.Git() {
			keep = append(keep, fetch.Keep{Source: p.Current.Source.Source, Commit: p.Current.Commit})
		}
	}
	if err := m.git.Prune(keep); err != nil {
		m.Activity.Record(activity.Event{Level: activity.Warn, Text: "clear the cache: " + err.Error()})
	}
}
