package migrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/migrate/internal/native"
)

// A market is one marketplace, however many agents have it and whatever they call it.
type market struct {
	agent   agent.Name // the first that has it
	native  native.Marketplace
	name    string
	source  source.Source
	catalog offer.Catalog
	reading *catalog.Reading // nil if plugrack has it already
}

// A marketKey is a marketplace as an agent knows it.
type marketKey struct {
	agent agent.Name
	name  string
}

// readMarkets reads the marketplaces that plugrack lacks, side by side.
func (pl *planner) readMarkets(ctx context.Context, items []Item) {
	used := map[marketKey]bool{}
	for _, item := range items {
		for _, n := range item.copies {
			used[marketKey{n.Agent, n.Marketplace}] = true
		}
	}
	var all []*market
	for _, setup := range pl.survey.setups {
		for _, added := range setup.Marketplaces {
			key := marketKey{setup.Agent, added.Name}
			if pl.markets[key] == nil && (used[key] || !added.BuiltIn) {
				pl.markets[key] = pl.market(setup.Agent, added, all)
			}
			if m := pl.markets[key]; m != nil && !slices.Contains(all, m) {
				all = append(all, m)
			}
		}
	}
	for _, m := range parallel.Map(all, func(m *market) *market { return pl.readMarket(ctx, m) }) {
		switch {
		case m.catalog.Err != nil:
			pl.left = append(pl.left, leave(m.agent, "marketplace", m.native.Name, m.catalog.Err))
		case m.reading != nil:
			pl.readings = append(pl.readings, *m.reading)
			pl.involved = append(pl.involved, m.agent)
		}
	}
}

// market returns the one among others, or among plugrack's own, that has the same source, or else a new one.
func (pl *planner) market(owner agent.Name, added native.Marketplace, others []*market) *market {
	m := &market{agent: owner, native: added}
	if added.Stays != "" {
		m.catalog.Err = refuse("%s", added.Stays)
		return m
	}
	var err error
	m.source, err = parseSource(added.Origin, true)
	if err != nil {
		m.catalog.Err = err
		return m
	}
	origin := m.source.Origin()
	if i := slices.IndexFunc(others, func(other *market) bool { return other.name != "" && other.source.Origin() == origin }); i >= 0 {
		return others[i]
	}
	for _, added := range pl.state.Registered() {
		if added.Source.Origin() == origin {
			m.name = added.Name
			m.catalog = pl.offers.Catalog(added)
			return m
		}
	}
	isTaken := func(name string) bool {
		return pl.state.MarketplaceLike(name) != nil || slices.ContainsFunc(others, func(other *market) bool { return strings.EqualFold(other.name, name) })
	}
	m.name = offer.UsableName(added.Name)
	for n := 2; isTaken(m.name); n++ {
		m.name = fmt.Sprint(offer.UsableName(added.Name), "-", n)
	}
	return m
}

func parseSource(from native.Origin, isMarketplace bool) (source.Source, error) {
	parsed, err := source.Parse(source.Typed{Text: from.Source, Ref: from.Ref, Path: from.Path, Marketplace: isMarketplace})
	if err != nil {
		return parsed, refusal{err}
	}
	return parsed, nil
}

// readMarket reads m where the agent's clone of it stands.
func (pl *planner) readMarket(ctx context.Context, m *market) *market {
	if m.catalog.Market != nil || m.catalog.Err != nil {
		return m
	}
	var commit string
	clones := pl.clonesOf(m.agent, m.source)
	if len(clones) > 0 && len(clones[0].Commits) > 0 {
		commit = clones[0].Commits[0]
	}
	options := catalog.Options{Name: m.name, Sparse: m.native.Sparse}
	reading := pl.catalog.ReadAt(ctx, m.source, commit, options)
	// The agent may reach a private repository over SSH, though it is written as owner/repo.
	if errors.Is(reading.Err, fetch.ErrAuth) && len(clones) > 0 {
		from := m.source
		cloned, _ := source.ParseRemote(clones[0].URL) // clonesOf has parsed it
		if cloned.URL != from.URL {
			from.URL = cloned.URL
			reading = pl.catalog.ReadAt(ctx, from, commit, options)
		}
	}
	m.reading = &reading
	m.catalog = reading.Catalog()
	return m
}

// clonesOf returns an agent's clones of a repository.
func (pl *planner) clonesOf(owner agent.Name, repository source.Source) []native.Clone {
	return slices.DeleteFunc(slices.Clone(pl.survey.setupOf(owner).Clones), func(clone native.Clone) bool {
		from, err := source.ParseRemote(clone.URL)
		return err != nil || from.Repository() != repository.Repository()
	})
}
