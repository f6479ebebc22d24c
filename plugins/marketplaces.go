package plugins

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/store"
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
	market, err := newMarketplace(source, o)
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

func newMarketplace(source string, o MarketplaceOptions) (market store.Marketplace, err error) {
	market = store.Marketplace{Name: o.Name, Catalog: o.Catalog, Source: store.Source{Kind: store.KindExample}}
	if source != ExampleSource {
		if market.Source, err = parseSource(source, o.Ref, ""); err != nil {
			return market, err
		}
	}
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

func checkCatalogKind(kind string) error {
	switch marketplace.Kind(kind) {
	case "", marketplace.Codex, marketplace.Claude, marketplace.Copilot:
		return nil
	}
	return fmt.Errorf("there is no catalog %q; choose codex, claude or copilot", kind)
}

// cleanPath accepts a folder inside a source, as people type it.
func cleanPath(typed string) (string, error) {
	clean := path.Clean("./" + typed)
	if !fs.ValidPath(clean) {
		return "", fmt.Errorf("%q leads out of the source; name a folder inside it", typed)
	}
	return clean, nil
}

func (m *Manager) register(state *store.State, read marketplaceRead) error {
	market := read.market
	if err := nameIsFree(state, market); err != nil {
		return err
	}
	state.Marketplaces[market.Name] = &market
	return m.store.PutSnapshot(market.Name, read.snapshot)
}

func nameIsFree(state *store.State, market store.Marketplace) error {
	if other := state.Marketplaces[market.Name]; other != nil && other.Source.Origin() != market.Source.Origin() {
		return fmt.Errorf("the marketplace %q from %s is already added; give this one another name with --name", other.Name, other.Source)
	}
	return nil
}

// RefreshMarketplaces reads the named marketplaces again, or all that are
// enabled, side by side. One that fails keeps its snapshot, and is in both results.
func (m *Manager) RefreshMarketplaces(ctx context.Context, names ...string) ([]Marketplace, error) {
	state, err := m.store.Read()
	if err != nil {
		return nil, err
	}
	markets, err := findAll(state, names, enabledMarketplaces(state), findMarketplace)
	if err != nil {
		return nil, err
	}
	reads, err := m.refresh(ctx, markets)
	if err != nil {
		return nil, err
	}
	list := []Marketplace{}
	var failures []error
	for _, read := range reads {
		described := describeMarketplace(&read.market)
		described.Changed = read.snapshot != nil
		list = append(list, described)
		if read.err != nil {
			failures = append(failures, fmt.Errorf("refresh %s: %w", read.market.Name, read.err))
		}
	}
	return list, errors.Join(failures...)
}

func (m *Manager) refresh(ctx context.Context, markets []*store.Marketplace) ([]marketplaceRead, error) {
	if len(markets) == 0 {
		return nil, nil
	}
	reads := sideBySide(markets, func(market *store.Marketplace) marketplaceRead {
		started := time.Now()
		read := m.readMarketplace(ctx, *market, market.Commit)
		if ctx.Err() == nil {
			m.logRead(read, started)
		}
		return read
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	err := m.store.Update(func(state *store.State) error {
		for i, read := range reads {
			// Another process may have removed or replaced it meanwhile.
			now := state.Marketplaces[read.market.Name]
			if now == nil || !now.Refreshed.Equal(markets[i].Refreshed) {
				continue
			}
			read.market.Disabled = now.Disabled
			*now = read.market
			if read.snapshot != nil {
				if err := m.store.PutSnapshot(now.Name, read.snapshot); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if slices.ContainsFunc(reads, func(read marketplaceRead) bool { return read.snapshot != nil }) {
		m.pruneCache()
	}
	return reads, err
}

func (m *Manager) logRead(read marketplaceRead, started time.Time) {
	event := activity.Event{Level: activity.OK, Plugin: read.market.Name, Took: time.Since(started)}
	switch {
	case read.err != nil:
		event.Level, event.Text = activity.Error, "refresh failed: "+read.err.Error()
	case read.snapshot == nil:
		event.Text = "nothing new"
	default:
		event.Text = count(read.market.Entries, "plugin") + " in the catalog"
	}
	m.board.Record(event)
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

// parseSource reads a SOURCE, with the flags that may refine it.
func parseSource(text, ref, dir string) (store.Source, error) {
	parsed, err := fetch.ParseSource(text)
	if err != nil {
		return store.Source{}, err
	}
	source, err := refine(store.Source{Source: parsed}, ref, dir)
	if source.Ref == "" {
		source.Ref = marketplace.DefaultRef(source.Source)
	}
	return source, err
}

func refine(source store.Source, ref, dir string) (store.Source, error) {
	if ref != "" {
		if !source.Git() {
			return source, fmt.Errorf("%s is no git repository, so it has no ref %q; leave the ref out", source, ref)
		}
		source.Ref = ref
	}
	inside, err := cleanPath(dir)
	source.Path = joinPath(source.Path, inside)
	return source, err
}

// joinPath joins folders of a source, whose root is "".
func joinPath(elem ...string) string {
	if joined := path.Join(elem...); joined != "." {
		return joined
	}
	return ""
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}
