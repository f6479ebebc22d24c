package agent

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	catalogs "github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/internal/plain"
	"github.com/plugrack/plugrack/plugins/words"
)

// A knownMarketplace is a marketplace as Claude and Copilot write it.
type knownMarketplace struct {
	Source struct {
		Source, Repo, URL, Ref, Path string
		SparsePaths                  []string
	}
}

func (r *setupReader) addKnownMarketplaces(known map[string]json.RawMessage) {
	for _, name := range slices.Sorted(maps.Keys(known)) {
		var entry knownMarketplace
		_ = json.Unmarshal(known[name], &entry) // another shape is a source of no known kind
		from := entry.Source
		m := NativeMarketplace{Name: name, Ref: from.Ref}
		switch from.Source {
		case "github", "git", "url":
			m.Source = cmp.Or(from.Repo, from.URL)
			m.Path = catalogRoot(from.Path)
		case "directory", "file":
			m.Source = catalogRoot(from.Path)
			if !filepath.IsAbs(expandHome(m.Source)) {
				m.Stays = "its folder is given by a relative path"
			}
		default:
			m.Stays = "plugrack takes no marketplace from a source of the kind " + words.Quote(from.Source)
		}
		m.Sparse = from.SparsePaths
		r.Marketplaces = append(r.Marketplaces, m)
	}
}

// catalogRoot returns the folder of the marketplace whose catalog is at name. Any other name stays as it is.
func catalogRoot(name string) string {
	for _, catalog := range catalogs.Paths() {
		if root, found := strings.CutSuffix(name, catalog); found {
			return path.Clean(root)
		}
	}
	return name
}

// serverFields are those of an entry that a plain server has too.
var serverFields = []string{"type", "command", "args", "env", "cwd", "url", "headers"}

// serverOf leaves empty a field of another type than it should have. The agent refuses such an entry too.
func serverOf(name string, entry table) plain.Server {
	var s plain.Server
	text, _ := json.Marshal(entry) // it was decoded from a file
	_ = json.Unmarshal(text, &s)
	s.Name = name
	switch {
	case s.URL == "":
		s.Type = ""
	case s.Type == "" || s.Type == "streamable-http":
		s.Type = "http"
	}
	return s
}

// refuseOthers keeps a server where it is if its entry has a field that would lose its effect.
func (n *Native) refuseOthers(entry table, carried ...string) {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(entry)), func(field string) bool {
		return slices.Contains(serverFields, field) || slices.Contains(carried, field)
	})
	if len(others) > 0 {
		n.stay("its entry sets %s, which a plain server cannot", words.List(others, "and"))
	}
}
