package offer

import (
	"slices"

	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// defaultCatalog says whose folder to take where a marketplace's catalogs give e one for each agent. "" is the first catalog's.
// An agent that is alone here gets its own. Several get Claude's, whose parts translate to the others, and else Copilot's,
// which can have more kinds than Codex's. A plugin that is installed stays with its folder.
func (f *Finder) defaultCatalog(state *store.State, c Catalog, e *store.Entry) string {
	if len(e.Others) == 0 || e.Unavailable != "" {
		return ""
	}
	for _, p := range state.Installed() {
		if p.Follows(store.Listing{Marketplace: c.Market.Name, Entry: e.Name}) {
			return p.Catalog
		}
	}
	agents := f.agents()
	var preferred []marketplace.Kind
	if len(agents) == 1 {
		preferred = append(preferred, marketplace.Kind(agents[0]))
	}
	if len(agents) > 0 {
		preferred = append(preferred, marketplace.Claude)
	}
	if slices.Contains(agents, string(marketplace.Copilot)) {
		preferred = append(preferred, marketplace.Copilot)
	}
	for _, kind := range preferred {
		if kind == e.Catalog {
			break
		}
		if slices.ContainsFunc(e.Others, func(other marketplace.Alternative) bool { return other.Catalog == kind }) {
			return string(kind)
		}
	}
	return ""
}
