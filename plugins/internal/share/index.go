package share

import (
	"slices"

	"github.com/plugrack/plugrack/fetch/safefile"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// An index holds the shared keys of each installed version, by [contents.Key].
// It spares each gateway from loading every plugin.
type index map[string][]string

// declarers returns, for each key, the plugins that declare it, by name.
func (f *Finder) declarers(state *store.State) map[string][]*store.Plugin {
	path := f.store.Path("activity", "shared.json")
	if state.Project != nil && state.Project.Key != "" {
		path = f.store.Path("activity", "shared-"+state.Project.Key+".json")
	}
	stored, _ := safefile.ReadJSON[index](path) // a damaged one is made again
	current := index{}
	changed := false
	declarers := map[string][]*store.Plugin{}
	for _, p := range state.Installed() {
		version := contents.Key(p.Name, p.Current)
		keys, known := stored[version]
		if !known {
			keys = f.keysOf(p)
			changed = true
		}
		current[version] = keys
		for _, key := range keys {
			declarers[key] = append(declarers[key], p)
		}
	}
	if changed {
		_ = safefile.WriteCacheJSON(path, current) // it is made again if this fails
	}
	return declarers
}

func (f *Finder) keysOf(p *store.Plugin) []string {
	var keys []string
	for _, server := range serversOf(f.contents.Of(p)) {
		key := server.SharedKey()
		if key != "" && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}
