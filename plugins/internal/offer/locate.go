package offer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// Locate turns a target into a place, with no network.
func (f *Finder) Locate(state *store.State, target Target) (Place, error) {
	c, e, err := f.findEntry(state, target.Text)
	if err != nil {
		return Place{}, err
	}
	if e == nil {
		if target.Catalog != "" {
			return Place{}, fault.Invalid.Errorf("it is no marketplace's entry, so there is no catalog to choose").With(fault.DropOption, "catalog")
		}
		from, err := source.Parse(source.Typed{Text: target.Text, Ref: target.Ref, Path: target.Path})
		return Place{Source: from, typed: target.Text}, err
	}
	at, err := c.Place(e, cmp.Or(target.Catalog, f.defaultCatalog(state, c, e)))
	switch {
	case err != nil:
	case target.Catalog != "" && !slices.Contains(c.Market.Files, marketplace.Kind(target.Catalog).Path()):
		err = fault.Invalid.Errorf("%s has no %s catalog", c.Market.Name, target.Catalog).With(fault.DropOption, "catalog")
	case target.Path != "":
		err = fault.Invalid.Errorf("its catalog says where it is, and a path goes only with a repository or a folder").With(fault.DropOption, "path")
	case target.Ref != "":
		at.Commit = ""
		at.Source, err = at.Source.Refine(target.Ref, "")
	}
	return at, err
}

// findEntry returns no entry and no error for a target that is spelt as a source.
// An entry stands in for one only as name@marketplace.
func (f *Finder) findEntry(state *store.State, target string) (Catalog, *store.Entry, error) {
	typed := source.LooksTyped(target)
	if i := strings.LastIndex(target, "@"); i > 0 {
		c, e, err := f.findListed(state, target[i+1:], target[:i])
		if err == nil || !typed {
			return c, e, err
		}
	}
	if typed {
		return Catalog{}, nil, nil
	}
	return f.findAnywhere(state, target)
}

func (f *Finder) findListed(state *store.State, marketName, name string) (Catalog, *store.Entry, error) {
	market, err := state.Marketplace(marketName)
	if err != nil {
		return Catalog{}, nil, err
	}
	if market.Disabled {
		return Catalog{}, nil, fault.Disabled.Errorf("the marketplace %s is off", market.Name).With(fault.EnableMarketplace, market.Name)
	}
	c := f.Catalog(market)
	if c.Err != nil {
		return c, nil, c.Err
	}
	if e := c.Follow(name); e != nil {
		return c, e, nil
	}
	return c, nil, cmp.Or(c.withdrawn(name), fault.NotFound("plugin", name, c.names(), fault.Search.Of()))
}

func (f *Finder) findAnywhere(state *store.State, name string) (Catalog, *store.Entry, error) {
	catalogs, unreadable := f.Catalogs(state)
	offering := slices.DeleteFunc(slices.Clone(catalogs), func(c Catalog) bool { return c.Follow(name) == nil })
	if p := state.Plugins[name]; p != nil {
		if i := slices.IndexFunc(offering, func(c Catalog) bool { return c.Market.Name == p.Marketplace }); i >= 0 {
			offering = offering[i : i+1]
		}
	}
	switch len(offering) {
	case 0:
		return Catalog{}, nil, errors.Join(notOffered(state, catalogs, name), unreadable)
	case 1:
		return offering[0], offering[0].Follow(name), nil
	}
	var choices []string
	for _, c := range offering {
		choices = append(choices, name+"@"+c.Market.Name)
	}
	return Catalog{}, nil, fault.Ambiguous.Errorf("several marketplaces offer %q; choose one: %s", name, strings.Join(choices, ", "))
}

func notOffered(state *store.State, catalogs []Catalog, name string) error {
	var names []string
	for _, c := range catalogs {
		if err := c.withdrawn(name); err != nil {
			return err
		}
		names = append(names, c.names()...)
	}
	if len(state.Marketplaces) == 0 {
		return fault.NotFound("plugin", name, names, fault.AddAnyMarketplace.Of(name))
	}
	return fault.NotFound("plugin", name, names, fault.SearchOrFolder.Of(name))
}
