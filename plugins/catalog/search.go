package catalog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Entry is one plugin that an enabled marketplace offers. Its text is foreign.
type Entry struct {
	Name        string   `json:"name"`
	Marketplace string   `json:"marketplace"`
	Description string   `json:"description"`
	Version     string   `json:"version"`
	Category    string   `json:"category"`
	Tags        []string `json:"tags"`
	Skills      []string `json:"skills,omitempty"` // their names, where the snapshot tells
	Installed   bool     `json:"installed"`
	InstalledAs string   `json:"installedAs,omitempty"`
	Commit      string   `json:"commit,omitempty"` // where the snapshot tells
	// Reason says why it cannot be installed here, where the snapshot tells.
	Reason string    `json:"reason,omitempty"`
	Fix    fault.Fix `json:"fix,omitzero"`
}

// Target names the entry for a report or an install.
func (e Entry) Target() string { return e.Name + "@" + e.Marketplace }

// Entries lists what the enabled marketplaces offer, by name, with no network.
// If a snapshot is damaged, the others' entries come with the error.
func (s *Service) Entries() ([]Entry, error) {
	state, err := s.store.Read()
	if err != nil {
		return nil, err
	}
	agents := s.agents.Overview()
	catalogs, err := s.offers.Catalogs(state)
	entries := []Entry{}
	for _, c := range catalogs {
		installedAs := map[string]string{}
		for _, p := range state.Installed() {
			if c.Lists(p) {
				installedAs[p.Entry] = p.Name
			}
		}
		entries = slices.Grow(entries, len(c.Snapshot.Entries))
		for i := range c.Snapshot.Entries {
			e := &c.Snapshot.Entries[i]
			entry := Entry{
				Name: e.Name, Marketplace: c.Market.Name, Description: e.Description, Version: e.Version,
				Category: e.Category, Tags: append([]string{}, e.Tags...), Commit: e.Location.Commit, Reason: cmp.Or(e.Unavailable, e.Refusal),
				InstalledAs: installedAs[e.Name],
			}
			if e.Skills != "" {
				entry.Skills = strings.Split(e.Skills, "/")
			}
			entry.Installed = entry.InstalledAs != ""
			if store.InOwnRepository(e.Entry) {
				entry.Commit = c.Snapshot.Commit
			}
			if e.Usability == manifest.OtherPartsOnly || e.Usability == manifest.NothingUsable {
				problem := fault.Of(agents.CheckUsable(e.Parts))
				entry.Reason = problem.Cause
				entry.Fix = problem.Fix
			}
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Marketplace, b.Marketplace))
	})
	return entries, err
}

// Index prepares entries for searching many times.
func Index(entries []Entry) *marketplace.Index {
	docs := make([]marketplace.Document, len(entries))
	for i, e := range entries {
		docs[i] = marketplace.Document{Name: e.Name, Tags: append(slices.Clip(e.Tags), e.Category), Skills: e.Skills, Description: e.Description}
	}
	return marketplace.NewIndex(docs)
}

// Search is Entries, cut down to those that match query, best first.
func (s *Service) Search(query string) ([]Entry, error) {
	entries, err := s.Entries()
	if strings.TrimSpace(query) == "" || entries == nil {
		return entries, err
	}
	found := []Entry{}
	for _, match := range Index(entries).Search(query) {
		found = append(found, entries[match.Index])
	}
	return found, err
}
