// Package catalog adds, refreshes, removes and searches marketplaces.
package catalog

import (
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Service works on the marketplaces of one store.
type Service struct {
	store   *store.Store
	sources *source.Opener
	offers  *offer.Finder
	agents  *agent.Service
	changed change.Hook
}

// New returns a Service. It is made by the Manager.
func New(s *store.Store, sources *source.Opener, offers *offer.Finder, agents *agent.Service, changed change.Hook) *Service {
	return &Service{store: s, sources: sources, offers: offers, agents: agents, changed: changed}
}
