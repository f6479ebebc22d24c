package report

import (
	"context"
	"fmt"
	"sync"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/values"
)

// Service reports on the plugins of one store, and on those that could be installed there.
type Service struct {
	store    *store.Store
	contents *contents.Cache
	vault    *values.Vault
	offers   *offer.Finder
	agents   *agent.Service
	board    *activity.Board
}

// New returns a Service. It is made by the Manager.
func New(s *store.Store, c *contents.Cache, vault *values.Vault, offers *offer.Finder, agents *agent.Service, board *activity.Board) *Service {
	return &Service{store: s, contents: c, vault: vault, offers: offers, agents: agents, board: board}
}

// Builder reads what all reports share.
func (s *Service) Builder() (*Builder, error) {
	states, err := s.board.Snapshot()
	if err != nil {
		return nil, err
	}
	b := &Builder{store: s.store, contents: s.contents, vault: s.vault, board: s.board, states: states, agents: s.agents.Overview()}
	b.Expect()
	return b, nil
}

// List reports on the named installed plugins, or on all, by name. It uses no network and starts nothing.
func (s *Service) List(names ...string) ([]Report, error) {
	records, err := s.store.Plugins(names...)
	if err != nil {
		return nil, err
	}
	b, err := s.Builder()
	if err != nil {
		return nil, err
	}
	declared := s.contents.OfAll(records)
	// The costs take about as long as the rest, and the TUI's first frame waits for both.
	var costing sync.WaitGroup
	costing.Go(func() { b.costs() })
	reports := make([]Report, len(records))
	for i, p := range records {
		reports[i] = b.withoutCosts(p, declared[i])
	}
	costing.Wait()
	for i := range reports {
		b.addCosts(&reports[i])
	}
	return reports, nil
}

// Options refine a pre-check. All are optional.
type Options struct {
	Ref, Path, Catalog string // as for an install
	// Strict reads Agent Plugins 1.0.0 and nothing else.
	Strict bool
}

// Info reports on a target: an installed plugin, a marketplace's entry or a
// source. It runs and installs nothing. A plugin that cannot be installed is
// no error: its report says why.
func (s *Service) Info(ctx context.Context, text string, o Options) (Report, error) {
	state, err := s.store.Read()
	if err != nil {
		return Report{}, err
	}
	b, err := s.Builder()
	if err != nil {
		return Report{}, err
	}
	target := offer.Target{Text: text, Ref: o.Ref, Path: o.Path, Catalog: o.Catalog}
	if p := s.offers.Installed(state, text); p != nil && !target.Refined() {
		if !o.Strict {
			return b.Installed(p, s.contents.Of(p)), nil
		}
		strict, err := s.contents.Load(p.Name, p.Current, true)
		if err != nil {
			return Report{}, fmt.Errorf("%s: %w", p.Name, err)
		}
		return b.Installed(p, strict), nil
	}
	c, err := s.offers.Fetch(ctx, state, target, o.Strict)
	if err != nil {
		return Report{}, err
	}
	defer c.Close()
	b.Expect(Member{&store.Plugin{Identity: store.Identity{Name: c.Name}, Listing: c.Listing, Current: c.Version()}, c.Contents})
	return b.Offered(c, nil), nil
}
