package plugins

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// ExampleSource is the source of the built-in marketplace.
const ExampleSource = "example"

// Marketplace is a registered catalog.
type Marketplace struct {
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Source      string    `json:"source"`
	Ref         string    `json:"ref"`
	Commit      string    `json:"commit"`
	Sparse      []string  `json:"sparse"`
	Catalogs    []string  `json:"catalogs"` // the files that were read
	Entries     int       `json:"entries"`
	Enabled     bool      `json:"enabled"`
	Refreshed   time.Time `json:"refreshed"`
	Warnings    []string  `json:"warnings"`
	Error       string    `json:"error"`               // why the last refresh failed
	NeedsAuth   bool      `json:"needsAuth,omitempty"` // it failed with ErrGitAuth
	Changed     bool      `json:"changed,omitempty"`   // set by RefreshMarketplaces
}

func describeMarketplace(market *store.Marketplace) Marketplace {
	place := market.Source
	if place.Path == "" {
		place.Ref = ""
	}
	return Marketplace{
		Name: market.Name, Description: market.Description, Source: place.String(), Ref: market.Source.Ref,
		Commit: market.Commit, Sparse: orEmpty(market.Sparse), Catalogs: orEmpty(market.Files),
		Entries: market.Entries, Enabled: !market.Disabled, Refreshed: market.Refreshed,
		Warnings: orEmpty(market.Warnings), Error: market.Error, NeedsAuth: market.NeedsAuth,
	}
}

// Marketplaces lists the registered marketplaces by name.
func (m *Manager) Marketplaces() ([]Marketplace, error) {
	state, err := m.store.Read()
	if err != nil {
		return nil, err
	}
	list := []Marketplace{}
	for _, market := range state.Registered() {
		list = append(list, describeMarketplace(market))
	}
	return list, nil
}

// MarketplaceOptions say how to read a marketplace. All are optional.
type MarketplaceOptions struct {
	Ref     string
	Sparse  []string // folders to limit the snapshot to; their files are fetched now
	Name    string   // in place of the catalog's
	Catalog string   // "codex", "claude" or "copilot", to read that one alone
}

// AddMarketplace registers source and snapshots it. Adding the same repository
// under the same name again replaces its options. On error nothing changes.
func (m *Manager) AddMarketplace(ctx context.Context, source string, o MarketplaceOptions) (Marketplace, error) {
	from, err := parseMarketplaceSource(source, o.Ref)
	if err != nil {
		return Marketplace{}, err
	}
	market, err := newMarketplace(from, o)
	if err != nil {
		return Marketplace{}, err
	}
	started := time.Now()
	read := m.readMarketplace(ctx, market, "")
	if err = read.err; err == nil {
		err = m.store.Update(func(state *store.State) error { return m.register(state, read) })
	}
	m.pruneCache()
	if err != nil {
		return Marketplace{}, err
	}
	m.logRead(read, started)
	return describeMarketplace(&read.market), nil
}

func parseMarketplaceSource(text, ref string) (store.Source, error) {
	if text == ExampleSource {
		return refine(store.Source{Kind: store.KindExample}, ref, "")
	}
	return parseSource(text, ref, "")
}

// newMarketplace checks the options. Their Ref must be in source already.
func newMarketplace(source store.Source, o MarketplaceOptions) (store.Marketplace, error) {
	market := store.Marketplace{Name: o.Name, Catalog: o.Catalog, Source: source}
	if o.Name != "" {
		if err := manifest.ValidName(o.Name); err != nil {
			return market, err
		}
	}
	for _, sparse := range o.Sparse {
		clean, err := cleanPath(sparse)
		if err != nil {
			return market, err
		}
		market.Sparse = append(market.Sparse, clean)
	}
	slices.Sort(market.Sparse)
	market.Sparse = slices.Compact(market.Sparse)
	return market, checkCatalogKind(o.Catalog)
}

func (m *Manager) register(state *store.State, read marketplaceRead) error {
	market := read.market
	if err := nameIsFree(state, market, CureRename, "remove that, or give this one another name with --name"); err != nil {
		return err
	}
	state.Marketplaces[market.Name] = &market
	return m.store.PutSnapshot(market.Name, read.snapshot)
}

func nameIsFree(state *store.State, market store.Marketplace, cure Cure, command string) error {
	if other := state.MarketplaceLike(market.Name); other != nil && (other.Name != market.Name || other.Source.Origin() != market.Source.Origin()) {
		return Advice{fmt.Sprintf("the marketplace %q from %s is already added", other.Name, other.Source), cure, command}
	}
	return nil
}

// SetMarketplaceEnabled shows or hides a marketplace's entries. Installed plugins stay.
func (m *Manager) SetMarketplaceEnabled(name string, enabled bool) error {
	return m.store.Update(func(state *store.State) error {
		market, err := findMarketplace(state, name)
		if err == nil {
			market.Disabled = !enabled
		}
		return err
	})
}

// RemoveMarketplace deletes a marketplace and its snapshot. Installed plugins stay.
func (m *Manager) RemoveMarketplace(name string) error {
	err := m.store.Update(func(state *store.State) error {
		_, err := findMarketplace(state, name)
		delete(state.Marketplaces, name)
		return err
	})
	if err == nil {
		m.board.Record(activity.Event{Plugin: name, Text: "marketplace removed"})
		m.pruneCache()
	}
	return err
}
