// Package migrate moves the agents' own marketplaces, plugins, servers and skills into plugrack.
//
// A [Survey] reads the agents' files, a [Plan] fetches what was chosen from it, and [Service.Apply]
// installs that before it turns any native copy off. Running it again finishes one that was cut short.
package migrate

import (
	"context"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/selfcopy"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/values"
)

// Parts are what a Service needs.
type Parts struct {
	Store    *store.Store
	Contents *contents.Cache
	Vault    *values.Vault
	Offers   *offer.Finder
	Catalog  *catalog.Service
	Agents   *agent.Service
	Install  func(store.Scope, change.Hook) *install.Service
	Launcher selfcopy.Copy
	Board    *activity.Board
	Changed  change.Hook
}

// Service imports into the user's own set of plugins.
type Service struct {
	store    *store.Store
	contents *contents.Cache
	vault    *values.Vault
	offers   *offer.Finder
	catalog  *catalog.Service
	agents   *agent.Service
	install  *install.Service
	launcher selfcopy.Copy
	board    *activity.Board
}

// New returns a Service. It is made by the Manager.
func New(p Parts) *Service {
	// No agent may get a plugin before its data, values and rules are in place.
	withoutSync := func(ctx context.Context, effect change.Effect, events ...activity.Event) []fault.Notice {
		return p.Changed(ctx, effect&^(change.Sync|change.Offer), events...)
	}
	return &Service{
		store: p.Store, contents: p.Contents, vault: p.Vault, offers: p.Offers,
		catalog: p.Catalog, agents: p.Agents, install: p.Install(store.Scope{}, withoutSync), launcher: p.Launcher, board: p.Board,
	}
}
