package plugins

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// A place is where one version of a plugin is to be read, and what is known of it beforehand.
type place struct {
	source       store.Source
	commit       string // "" means wherever source.Ref points now
	name         string // "" means the manifest's
	listing      store.Listing
	entry        json.RawMessage
	tags         []string
	alternatives []Alternative
	unavailable  string // why the catalog's entry leads nowhere
	typed        string // the source as the user gave it, whose kind may not be known yet
}

func (at place) dir() string { return cmp.Or(at.source.Path, ".") }

// succeeds reports whether the place holds a version of p, which may have its data and secrets:
// it is p's own, or that of p's entry in the same repository.
func (at place) succeeds(p *store.Plugin) bool {
	return at.name == p.Name && (at.source.Origin() == p.Origin || p.Follows(at.listing) && !moved(p, at.source))
}

// redirects reports whether the place gives p another entry or ref to follow.
func (at place) redirects(p *store.Plugin) bool {
	if at.listing.Marketplace != "" {
		return at.listing != p.Listing
	}
	return p.Marketplace == "" && at.source.Ref != p.Current.Source.Ref
}

// placeOf is where an installed version came from.
func placeOf(p *store.Plugin, v store.Version) place {
	return place{source: v.Source, commit: v.Commit, name: p.Name, listing: p.Listing, entry: v.Manifest}
}

// locate turns a TARGET into a place, with no network.
func (m *Manager) locate(state *store.State, target string, o InstallOptions) (place, error) {
	c, e, err := m.findEntry(state, target)
	if err != nil {
		return place{}, err
	}
	if e == nil {
		if o.Catalog != "" {
			return place{}, errors.New("it is in no catalog; --catalog goes with a marketplace's entry")
		}
		source, err := parseTarget(target, o)
		return place{source: source, name: o.As, typed: target}, err
	}
	at, err := c.place(e, o.Catalog)
	if err != nil {
		return at, err
	}
	if o.Catalog != "" && !slices.Contains(c.market.Files, marketplace.Kind(o.Catalog).Path()) {
		return at, fmt.Errorf("%s has no %s catalog; leave --catalog out", c.market.Name, o.Catalog)
	}
	at.name = cmp.Or(o.As, at.name)
	if o.Path != "" {
		return at, errors.New("its catalog says where it is; --path goes with a repository or a folder")
	}
	if o.Ref != "" {
		at.commit = ""
		at.source, err = refine(at.source, o.Ref, "")
	}
	return at, err
}

// findEntry returns no entry and no error for a target that is spelt as a source.
// An entry stands in for one only as name@marketplace.
func (m *Manager) findEntry(state *store.State, target string) (catalog, *store.Entry, error) {
	spelledAsSource := strings.ContainsAny(target, "/:") || strings.HasPrefix(target, ".") || strings.HasPrefix(target, "~")
	if i := strings.LastIndex(target, "@"); i > 0 {
		market, err := findMarketplace(state, target[i+1:])
		var c catalog
		var e *store.Entry
		if err == nil {
			c, e, err = m.findListed(market, target[:i])
		}
		if err == nil || !spelledAsSource {
			return c, e, err
		}
	}
	if spelledAsSource {
		return catalog{}, nil, nil
	}
	return m.findAnywhere(state, target)
}

func (m *Manager) findListed(market *store.Marketplace, name string) (catalog, *store.Entry, error) {
	if market.Disabled {
		return catalog{}, nil, fmt.Errorf("the marketplace %[1]s is off; run plugrack marketplace enable %[1]s", market.Name)
	}
	c := m.catalog(market)
	if c.err != nil {
		return c, nil, c.err
	}
	if e := c.follow(name); e != nil {
		return c, e, nil
	}
	return c, nil, cmp.Or(c.withdrawn(name), unknown("plugin", name, c.names(), "plugrack search lists what "+market.Name+" offers"))
}

func (m *Manager) findAnywhere(state *store.State, name string) (catalog, *store.Entry, error) {
	catalogs, unreadable := m.enabledCatalogs(state)
	offering := slices.DeleteFunc(slices.Clone(catalogs), func(c catalog) bool { return c.follow(name) == nil })
	if p := state.Plugins[name]; p != nil {
		if i := slices.IndexFunc(offering, func(c catalog) bool { return c.market.Name == p.Marketplace }); i >= 0 {
			offering = offering[i : i+1]
		}
	}
	switch len(offering) {
	case 1:
		return offering[0], offering[0].follow(name), nil
	case 0:
		var names []string
		for _, c := range catalogs {
			if err := c.withdrawn(name); err != nil {
				return c, nil, err
			}
			names = append(names, c.names()...)
		}
		cure := "find one with plugrack search, or write a folder as ./" + name
		if len(state.Marketplaces) == 0 {
			cure = "add a marketplace first (plugrack marketplace add example), or write a folder as ./" + name
		}
		return catalog{}, nil, errors.Join(unknown("plugin", name, names, cure), unreadable)
	}
	var choices []string
	for _, c := range offering {
		choices = append(choices, name+"@"+c.market.Name)
	}
	return catalog{}, nil, fmt.Errorf("several marketplaces offer %q; choose one: %s", name, strings.Join(choices, ", "))
}
