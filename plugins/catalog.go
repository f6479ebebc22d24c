package plugins

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// A catalog is a marketplace with its entries.
type catalog struct {
	market   *store.Marketplace
	snapshot *store.Snapshot
	err      error
}

func (m *Manager) catalog(market *store.Marketplace) catalog {
	snapshot, err := m.snapshot(market.Name)
	return catalog{market, snapshot, err}
}

type cachedSnapshot struct {
	file     fs.FileInfo
	snapshot *store.Snapshot
}

// snapshot returns a marketplace's entries, reading them only if they changed. The result is shared.
func (m *Manager) snapshot(name string) (*store.Snapshot, error) {
	file, err := os.Stat(m.store.SnapshotPath(name))
	if known, ok := m.snapshots.Load(name); ok && err == nil {
		if cached := known.(cachedSnapshot); untouched(cached.file, file) {
			return cached.snapshot, nil
		}
	}
	snapshot, readErr := m.store.Snapshot(name)
	if readErr == nil && err == nil {
		m.snapshots.Store(name, cachedSnapshot{file, snapshot})
	}
	return snapshot, readErr
}

// untouched reports whether two looks at a path saw one file, with no write in between.
func untouched(before, now fs.FileInfo) bool {
	return os.SameFile(before, now) && before.ModTime().Equal(now.ModTime()) && before.Size() == now.Size()
}

// enabledCatalogs returns those that can be read, and the errors of the others.
func (m *Manager) enabledCatalogs(state *store.State) ([]catalog, error) {
	var errs []error
	catalogs := slices.DeleteFunc(sideBySide(enabledMarketplaces(state), m.catalog), func(c catalog) bool {
		errs = append(errs, c.err)
		return c.err != nil
	})
	return catalogs, errors.Join(errs...)
}

func enabledMarketplaces(state *store.State) []*store.Marketplace {
	return slices.DeleteFunc(state.Registered(), func(market *store.Marketplace) bool { return market.Disabled })
}

func (c catalog) names() []string {
	names := make([]string, len(c.snapshot.Entries))
	for i, e := range c.snapshot.Entries {
		names[i] = e.Name
	}
	return names
}

// follow finds an entry by its name, or by one that it had.
func (c catalog) follow(name string) *store.Entry {
	const longestChain = 64 // renames may form a ring
	for range longestChain {
		if e := c.snapshot.Find(name); e != nil {
			return e
		}
		if name = c.snapshot.Renames[name]; name == "" {
			break
		}
	}
	return nil
}

// withdrawn is the error for a name that the catalog says it has removed, and nil for any other.
func (c catalog) withdrawn(name string) error {
	if successor, known := c.snapshot.Renames[name]; known && successor == "" {
		return fmt.Errorf("%s has removed this plugin from its catalog; plugrack search finds others", c.market.Name)
	}
	return nil
}

// place is where e leads, by the catalog of this kind or, with none, by the first.
func (c catalog) place(e *store.Entry, kind string) (place, error) {
	if err := checkCatalogKind(kind); err != nil {
		return place{}, err
	}
	accounts := append([]marketplace.Alternative{{Catalog: e.Catalog, Location: e.Location, Manifest: e.Manifest}}, e.Others...)
	// A catalog that is not among the others agrees with the first.
	chosen := max(0, slices.IndexFunc(accounts, func(a marketplace.Alternative) bool { return string(a.Catalog) == kind }))
	at := place{
		name: usableName(e.Name), tags: e.Tags, entry: accounts[chosen].Manifest,
		listing: store.Listing{Marketplace: c.market.Name, Entry: e.Name, Catalog: kind},
	}
	var err error
	if at.source, at.commit, err = c.resolve(accounts[chosen].Location); err != nil {
		at.unavailable = err.Error()
	}
	if chosen == 0 && e.Unavailable != "" {
		at.unavailable = e.Unavailable
	}
	for i, other := range accounts {
		if source, _, err := c.resolve(other.Location); i != chosen && err == nil {
			at.alternatives = append(at.alternatives, Alternative{string(other.Catalog), source.String()})
		}
	}
	return at, nil
}

// leadsAway reports whether p's entry now offers a plugin of another repository, which is not the one installed.
func (c catalog) leadsAway(p *store.Plugin) bool {
	if c.err != nil {
		return false
	}
	e := c.snapshot.Find(p.Entry)
	if e == nil {
		return false
	}
	at, err := c.place(e, p.Catalog)
	return err == nil && at.unavailable == "" && moved(p, at.source)
}

func (c catalog) resolve(at marketplace.Location) (source store.Source, commit string, err error) {
	source, commit = c.market.Source, c.snapshot.Commit
	switch {
	case at.Dir != "" && !source.Local():
		return store.Source{}, "", errors.New("a remote catalog cannot name a folder of this machine; tell its maintainers")
	case at.Dir != "":
		source, commit = store.Source{Source: fetch.Source{Dir: at.Dir}}, ""
	case at.URL != "":
		if source, err = parseRemote(at.URL); err != nil {
			return store.Source{}, "", err
		}
		commit = ""
	}
	if source.Git() && (at.Ref != "" || at.Commit != "") {
		source.Ref, commit = at.Ref, at.Commit
	}
	source.Path = joinPath(source.Path, at.Path)
	return source, commit, nil
}

func checkCatalogKind(kind string) error {
	if kind == "" || marketplace.Kind(kind).Path() != "" {
		return nil
	}
	return fmt.Errorf("there is no catalog %q; choose codex, claude or copilot", kind)
}
