package offer

import (
	"encoding/json"

	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// A Place is where one version of a plugin is to be read, and what is known of it beforehand.
type Place struct {
	Source       source.Source
	Commit       string // "" means wherever Source.Ref points now
	Name         string // "" means the manifest's
	Listing      store.Listing
	Entry        json.RawMessage // what its catalog entry adds
	Tags         []string
	Alternatives []Alternative
	Unavailable  string // why the catalog's entry leads nowhere
	// Values holds the secrets that were typed with the source, by the variables that it has in their place.
	Values map[string]string

	typed       string   // the source as the user gave it, whose kind may not be known yet
	namedSkills []string // to take beside Source.Skills
}

// An Alternative is where another of a marketplace's catalogs puts the same plugin.
type Alternative struct {
	Catalog marketplace.Kind
	Source  source.Source
}

// PlaceOf is where p's current version came from.
func PlaceOf(p *store.Plugin) Place {
	v := p.Current
	return Place{Source: v.Source, Commit: v.Commit, Name: p.Name, Listing: p.Listing, Entry: v.Manifest}
}

// Succeeds reports whether the place holds a version of p, which may have its data and secrets:
// it is p's own, or that of p's entry in the same repository.
func (at Place) Succeeds(p *store.Plugin) bool {
	return at.Name == p.Name && (at.Source.Origin() == p.Origin || p.Current.Source == source.Lost || p.Follows(at.Listing) && !p.MovesTo(at.Source))
}

// Redirects reports whether the place gives p another entry or ref to follow.
func (at Place) Redirects(p *store.Plugin) bool {
	if at.Listing.Marketplace != "" {
		return at.Listing != p.Listing
	}
	return p.Marketplace == "" && at.Source.Ref != p.Current.Source.Ref || p.Current.Source == source.Lost
}

// InstalledIn returns an installed version that came from the same place, or nil.
func (at Place) InstalledIn(state *store.State) *store.Version {
	origin := at.Source.Origin()
	for _, p := range state.Plugins {
		if p.Origin == origin {
			return &p.Current
		}
	}
	return nil
}
