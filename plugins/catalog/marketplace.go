package catalog

import (
	"context"
	"fmt"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/source"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/words"
)

// ExampleSource is the source of the built-in marketplace.
const ExampleSource = string(source.Example)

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
	Broken      int       `json:"broken"` // of its entries, those that no one could install
	Enabled     bool      `json:"enabled"`
	Refreshed   time.Time `json:"refreshed"`
	Warnings    []string  `json:"warnings"`
	Error       string    `json:"error"`               // why the last refresh failed
	NeedsAuth   bool      `json:"needsAuth,omitempty"` // it failed with fetch.ErrAuth
	Changed     bool      `json:"changed,omitempty"`   // set by Refresh
}

// Count words its entries, as in "4 plugins, 3 of them broken".
func (m Marketplace) Count() string {
	count := words.Count(m.Entries, "plugin")
	switch {
	case m.Broken == 0:
		return count
	case m.Entries == 1:
		return count + ", which is broken"
	}
	return fmt.Sprintf("%s, %d of them broken", count, m.Broken)
}

func describe(market *store.Marketplace) Marketplace {
	place := market.Source
	if place.Path == "" {
		place.Ref = ""
	}
	return Marketplace{
		Name: market.Name, Description: market.Description, Source: place.String(), Ref: market.Source.Ref,
		Commit: market.Commit, Sparse: append([]string{}, market.Sparse...), Catalogs: append([]string{}, market.Files...),
		Entries: market.Entries, Broken: market.Broken, Enabled: !market.Disabled, Refreshed: market.Refreshed,
		Warnings: append([]string{}, market.Warnings...), Error: market.Error, NeedsAuth: market.NeedsAuth,
	}
}

// List lists the registered marketplaces by name.
func (s *Service) List() ([]Marketplace, error) {
	state, err := s.store.Read()
	if err != nil {
		return nil, err
	}
	list := []Marketplace{}
	for _, market := range state.Registered() {
		list = append(list, describe(market))
	}
	return list, nil
}

// SetEnabled shows or hides a marketplace's entries. Installed plugins stay.
func (s *Service) SetEnabled(name string, enabled bool) error {
	return s.store.Update(func(state *store.State) error {
		market, err := state.Marketplace(name)
		if err == nil {
			market.Disabled = !enabled
		}
		return err
	})
}

// Remove deletes a marketplace and its snapshot. Installed plugins stay.
func (s *Service) Remove(ctx context.Context, name string) error {
	err := s.store.Update(func(state *store.State) error {
		_, err := state.Marketplace(name)
		delete(state.Marketplaces, name)
		return err
	})
	if err == nil {
		s.changed(ctx, change.Prune, activity.Event{Plugin: name, Text: "marketplace removed"})
	}
	return err
}
