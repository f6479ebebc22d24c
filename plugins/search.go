package plugins

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/marketplace"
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
	Installed   bool     `json:"installed"`
	InstalledAs string   `json:"installedAs,omitempty"`
	Commit      string   `json:"commit,omitempty"` // where the snapshot tells
	// Reason says why it cannot be installed here, where the snapshot tells.
	Reason string `json:"reason,omitempty"`
}

// Target names the entry for Info and PlanInstall.
func (e Entry) Target() string { return e.Name + "@" + e.Marketplace }

// Entries lists what the enabled marketplaces offer, by name, with no network.
// If a snapshot is damaged, the others' entries come with the error.
func (m *Manager) Entries() ([]Entry, error) {
	state, err := m.store.Read()
	if err != nil {
		return nil, err
	}
	agents := m.agentFacts()
	catalogs, err := m.enabledCatalogs(state)
	entries := []Entry{}
	for _, c := range catalogs {
		installedAs := map[string]string{}
		for _, p := range state.Installed() {
			if p.Marketplace == c.market.Name && !c.leadsAway(p) {
				installedAs[p.Entry] = p.Name
			}
		}
		entries = slices.Grow(entries, len(c.snapshot.Entries))
		for i := range c.snapshot.Entries {
			e := &c.snapshot.Entries[i]
			entry := Entry{
				Name: e.Name, Marketplace: c.market.Name, Description: e.Description, Version: e.Version,
				Category: e.Category, Tags: orEmpty(e.Tags), Commit: e.Location.Commit, Reason: cmp.Or(e.Unavailable, e.Refusal),
				InstalledAs: installedAs[e.Name],
			}
			entry.Installed = entry.InstalledAs != ""
			if inOwnRepository(e.Entry) {
				entry.Commit = c.snapshot.Commit
			}
			if e.Usability == manifest.OtherPartsOnly || e.Usability == manifest.NothingUsable {
				entry.Reason = agents.whyUnusable(e.Parts)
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
		docs[i] = marketplace.Document{Name: e.Name, Tags: append(slices.Clip(e.Tags), e.Category), Description: e.Description}
	}
	return marketplace.NewIndex(docs)
}

// Search is Entries, cut down to those that match query, best first.
func (m *Manager) Search(query string) ([]Entry, error) {
	entries, err := m.Entries()
	if strings.TrimSpace(query) == "" || entries == nil {
		return entries, err
	}
	found := []Entry{}
	for _, match := range Index(entries).Search(query) {
		found = append(found, entries[match.Index])
	}
	return found, err
}
