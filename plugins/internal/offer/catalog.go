package offer

import (
	"errors"
	"io/fs"
	"slices"
	"sync"

	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/words"
)

// A Catalog is a marketplace with its entries, or with the reason why they cannot be read.
type Catalog struct {
	Market   *store.Marketplace
	Snapshot *store.Snapshot // shared: do not change it
	Err      error
}

type cachedSnapshot struct {
	mu       sync.Mutex // the plugins of a plan all ask at once
	stamp    store.Stamp
	snapshot *store.Snapshot
}

// Catalog returns a marketplace's entries, reading them only if they changed.
func (f *Finder) Catalog(market *store.Marketplace) Catalog {
	if market.Unsaved != nil {
		return Catalog{Market: market, Snapshot: market.Unsaved}
	}
	entry, _ := f.snapshots.LoadOrStore(market.Name, &cachedSnapshot{})
	cached := entry.(*cachedSnapshot)
	cached.mu.Lock()
	defer cached.mu.Unlock()
	var err error
	if cached.snapshot == nil || !cached.stamp.Fresh() {
		cached.stamp = f.store.SnapshotStamp(market.Name)
		cached.snapshot, err = f.store.Snapshot(market.Name)
	}
	return Catalog{market, cached.snapshot, err}
}

// Catalogs returns those of the enabled marketplaces that can be read, and the errors of the others.
func (f *Finder) Catalogs(state *store.State) ([]Catalog, error) {
	var catalogs []Catalog
	var errs []error
	for _, c := range parallel.Map(state.Enabled(), f.Catalog) {
		if c.Err != nil {
			errs = append(errs, c.Err)
		} else {
			catalogs = append(catalogs, c)
		}
	}
	return catalogs, errors.Join(errs...)
}

func (c Catalog) names() []string {
	names := make([]string, len(c.Snapshot.Entries))
	for i, e := range c.Snapshot.Entries {
		names[i] = e.Name
	}
	return names
}

// Follow finds an entry by its name, or by one that it had.
func (c Catalog) Follow(name string) *store.Entry {
	const longestChain = 64 // renames may form a ring
	for range longestChain {
		if e := c.Snapshot.Find(name); e != nil {
			return e
		}
		name = c.Snapshot.Renames[name]
		if name == "" {
			break
		}
	}
	return nil
}

// withdrawn is the error for a name that the catalog says it has removed, and nil for any other.
func (c Catalog) withdrawn(name string) error {
	if successor, known := c.Snapshot.Renames[name]; known && successor == "" {
		return fault.Unknown.Errorf("%s has removed this plugin from its catalog", c.Market.Name).With(fault.Search)
	}
	return nil
}

// Place is where e leads, by the catalog of this kind or, with none, by the first.
func (c Catalog) Place(e *store.Entry, kind string) (Place, error) {
	if err := CheckCatalogKind(kind); err != nil {
		return Place{}, err
	}
	variants := append([]marketplace.Alternative{{Catalog: e.Catalog, Location: e.Location, Manifest: e.Manifest}}, e.Others...)
	// A catalog that is not among the others agrees with the first.
	chosen := max(0, slices.IndexFunc(variants, func(a marketplace.Alternative) bool { return string(a.Catalog) == kind }))
	at := Place{
		Name: UsableName(e.Name), Tags: e.Tags, Entry: variants[chosen].Manifest,
		Listing: store.Listing{Marketplace: c.Market.Name, Entry: e.Name, Catalog: kind},
	}
	var err error
	at.Source, at.Commit, err = c.resolve(variants[chosen].Location)
	if err != nil {
		at.Unavailable = err.Error()
	}
	if chosen == 0 && e.Unavailable != "" {
		at.Unavailable = e.Unavailable
	}
	for i, other := range variants {
		if from, _, err := c.resolve(other.Location); i != chosen && err == nil {
			at.Alternatives = append(at.Alternatives, Alternative{other.Catalog, from})
		}
	}
	return at, nil
}

// Lists reports whether p is installed from this catalog. It is not once its entry offers a plugin of
// another repository, as after the marketplace was replaced by one of the same name.
func (c Catalog) Lists(p *store.Plugin) bool {
	if p.Marketplace != c.Market.Name {
		return false
	}
	if c.Err != nil {
		return true
	}
	e := c.Snapshot.Find(p.Entry)
	if e == nil {
		return true
	}
	at, err := c.Place(e, p.Catalog)
	return err != nil || at.Unavailable != "" || !p.MovesTo(at.Source)
}

func (c Catalog) resolve(at marketplace.Location) (from source.Source, commit string, err error) {
	switch {
	case at.Dir != "" && !c.Market.Source.Local():
		return from, "", errors.New("a remote catalog cannot name a folder of this machine; tell its maintainers")
	case at.Dir != "":
		from = source.Folder(at.Dir)
	case at.URL != "":
		from, err = source.ParseRemote(at.URL)
		if err != nil {
			return from, "", err
		}
	default:
		from = c.Market.Source
		commit = c.Snapshot.Commit
	}
	if from.Git() && (at.Ref != "" || at.Commit != "") {
		from.Ref = at.Ref
		commit = at.Commit
	}
	from, err = from.Refine("", at.Path)
	return from, commit, err
}

// CheckCatalogKind accepts the name of a vendor's catalog, or none.
func CheckCatalogKind(kind string) error {
	if kind == "" || marketplace.Kind(kind).Path() != "" {
		return nil
	}
	return fault.Unknown.Errorf("there is no catalog %q; choose %s", kind, words.List(marketplace.Kinds(), "or"))
}

// HasCatalog reports whether a catalog lies at the top of repo.
func HasCatalog(repo fs.FS) bool {
	return slices.ContainsFunc(marketplace.Paths(), func(name string) bool {
		_, err := fs.Lstat(repo, name)
		return err == nil
	})
}
