package native

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	catalogs "github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins/internal/paths"
	"github.com/plugrack/plugrack/plugins/internal/plain"
	"github.com/plugrack/plugrack/plugins/words"
)

// A jsonSource is a source as Claude and Copilot write it.
type jsonSource struct {
	Source, Repo, URL, Ref, Path string
	SparsePaths                  []string
}

// readSource says in stays why plugrack cannot fetch from a source.
func readSource(text json.RawMessage) (_ Origin, sparse []string, stays string) {
	var from jsonSource
	_ = json.Unmarshal(text, &from) // another shape is of no known kind
	switch from.Source {
	case "github", "git", "url":
		return Origin{Source: cmp.Or(from.Repo, from.URL), Ref: from.Ref, Path: catalogRoot(from.Path)}, from.SparsePaths, ""
	case "directory", "file", "local":
		if filepath.IsAbs(paths.ExpandHome(from.Path)) {
			return Origin{Source: catalogRoot(from.Path)}, nil, ""
		}
		return Origin{}, nil, "its folder is given by a relative path"
	}
	return Origin{}, nil, fmt.Sprintf("plugrack takes no source of the kind %q", from.Source)
}

// knownMarketplaces are marketplaces by name, as Claude and Copilot write them.
type knownMarketplaces map[string]struct{ Source json.RawMessage }

func (r *reader) addKnownMarketplaces(known knownMarketplaces) {
	for _, name := range slices.Sorted(maps.Keys(known)) {
		m := Marketplace{Name: name}
		m.Origin, m.Sparse, m.Stays = readSource(known[name].Source)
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
func (n *Copy) refuseOthers(entry table, carried ...string) {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(entry)), func(field string) bool {
		return slices.Contains(serverFields, field) || slices.Contains(carried, field)
	})
	if len(others) > 0 {
		n.refuse("its entry sets %s, which a plain server cannot", words.List(others, "and"))
	}
}
