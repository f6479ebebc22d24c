package manifest

import (
	"github.com/plugrack/plugrack/plugins/internal/lists"
)

// GapKind is a kind of thing that a package refers to and does not bring.
type GapKind string

// The kinds of gap.
const (
	GapBundle    GapKind = "bundle"    // an MCP bundle, by its path or URL
	GapLFS       GapKind = "lfs"       // a Git LFS pointer, by its path
	GapSubmodule GapKind = "submodule" // a submodule that was not fetched, by its path
	GapApp       GapKind = "app"       // a connector that OpenAI hosts, by its name
)

// Gap is something that a plugin may need and an install lacks.
type Gap struct {
	Kind GapKind `json:"kind"`
	Name string  `json:"name"`
}

func (l *loader) addGap(kind GapKind, name string) {
	l.plugin.Gaps = append(l.plugin.Gaps, Gap{Kind: kind, Name: name})
}

func (l *loader) noteApps() {
	var names []string
	for _, part := range l.plugin.AllParts() {
		if part.Kind == PartApps {
			names = append(names, part.Names...)
		}
	}
	for _, name := range lists.Union(names) {
		l.addGap(GapApp, name)
	}
}
