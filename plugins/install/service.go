// Package install changes which plugins are installed, and at which versions.
//
// Whatever changes a plugin's files starts as a [Plan], for the user to see.
// Making one changes no plugin; [Plan.Apply] carries it out.
package install

import (
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/values"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/report"
)

// Parts are what a Service needs.
type Parts struct {
	Store    *store.Store
	Contents *contents.Cache
	Vault    *values.Vault
	Offers   *offer.Finder
	Catalog  *catalog.Service
	Reports  *report.Service
	Policy   *policy.Service
	Board    *activity.Board
	Changed  change.Hook
}

// Service works on one set of plugins.
type Service struct {
	store    *store.Store
	contents *contents.Cache
	vault    *values.Vault
	offers   *offer.Finder
	catalog  *catalog.Service
	reports  *report.Service
	policy   *policy.Service
	board    *activity.Board
	changed  change.Hook
}

// New returns a Service. It is made by the Manager.
func New(p Parts) *Service {
	return &Service{
		store: p.Store, contents: p.Contents, vault: p.Vault, offers: p.Offers, catalog: p.Catalog,
		reports: p.Reports, policy: p.Policy, board: p.Board, changed: p.Changed,
	}
}
