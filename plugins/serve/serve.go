// Package serve checks, calls and runs the MCP servers of installed plugins.
package serve

import (
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/launch"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/share"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/policy"
)

// Parts are what a Service needs.
type Parts struct {
	Store    *store.Store
	Contents *contents.Cache
	Offers   *offer.Finder
	Launcher *launch.Launcher
	Shares   *share.Finder
	Policy   *policy.Service
	Queue    policy.Queue
	Board    *activity.Board
	// Program returns the path by which a client starts a gateway.
	Program func() (string, error)
	// Agents returns the names of the agents that plugins are checked for.
	Agents func() []string
}

// Service works on the servers of one store.
type Service struct {
	store    *store.Store
	contents *contents.Cache
	offers   *offer.Finder
	launcher *launch.Launcher
	shares   *share.Finder
	policy   *policy.Service
	queue    policy.Queue
	board    *activity.Board
	program  func() (string, error)
	agents   func() []string
}

// New returns a Service. It is made by the Manager.
func New(p Parts) *Service {
	return &Service{
		store: p.Store, contents: p.Contents, offers: p.Offers, launcher: p.Launcher,
		shares: p.Shares, policy: p.Policy, queue: p.Queue, board: p.Board, program: p.Program, agents: p.Agents,
	}
}
