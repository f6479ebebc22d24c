// Package change is how a service tells the Manager that it has changed the store.
package change

import (
	"context"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
)

// Effect is the work that a change calls for, beside the log.
type Effect uint8

// The effects, which may be combined.
const (
	// Prune clears what no marketplace or plugin needs any more from the cache.
	Prune Effect = 1 << iota
	// Sync brings the connected agents up to date.
	Sync
	// Offer offers to connect an agent, if none is there to use a new plugin.
	Offer
	// Watch starts the watcher of linked plugins, unless it runs.
	Watch

	// LogOnly calls for nothing.
	LogOnly Effect = 0
)

// Hook follows a commit. Nothing that fails in it undoes the change, so it returns notices and no error.
type Hook func(ctx context.Context, effect Effect, events ...activity.Event) []fault.Notice
