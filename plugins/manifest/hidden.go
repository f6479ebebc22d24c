package manifest

import (
	"maps"
	"slices"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// HiddenText is characters of one kind in a Markdown file, which a model reads and a person cannot see.
type HiddenText struct {
	Path  string              `json:"path"`
	Kind  textfile.HiddenKind `json:"kind"`
	Count int                 `json:"count"`
}

// findHiddenText reads all Markdown, since a skill can send the model to any file of its plugin.
func (l *loader) findHiddenText() {
	for _, file := range l.markdownUnder(".") {
		text, _ := l.read(file) // a part that cannot be read is reported where it is loaded
		counts := textfile.CountHidden(text)
		for _, kind := range slices.Sorted(maps.Keys(counts)) {
			l.plugin.HiddenText = append(l.plugin.HiddenText, HiddenText{Path: file, Kind: kind, Count: counts[kind]})
		}
	}
}
