package manifest

import (
	"bytes"
	"maps"
	"slices"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// definition is a file that defines something, or a manifest's value that does so in its place.
type definition struct {
	path   string
	inline textfile.Value
}

// value returns the JSON of a definition.
func (l *loader) value(d definition) (textfile.Value, error) {
	if d.inline.Given() {
		return d.inline, nil
	}
	return l.readObject(d.path)
}

func (d definition) equal(other definition) bool {
	return d.path == other.path && bytes.Equal(d.inline.Raw, other.inline.Raw)
}

// definitions returns the defaults that exist, then what the manifest and the entry give for field.
func (l *loader) definitions(field string, defaults ...string) []definition {
	found := l.existing(defaults)
	for _, d := range l.declarers() {
		found = append(found, l.declared(d, field)...)
	}
	return lastOfEach(found)
}

func (l *loader) existing(names []string) []definition {
	var found []definition
	for _, name := range names {
		if l.has(name) {
			found = append(found, definition{path: name})
		}
	}
	return found
}

// declared returns what a field gives: a path, an inline object, or a list of those. An empty object is none.
func (l *loader) declared(d document, field string) []definition {
	var found []definition
	for v := range d.fields[field].Items() {
		switch {
		case v.Kind() == textfile.Object && len(v.Fields()) > 0:
			found = append(found, definition{path: d.path, inline: v})
		case v.Kind() == textfile.Object:
		case field == serversField && isBundle(v.Text()): // findServerSites reports it
		default:
			if name, _, ok := l.locate(d, field, v); ok {
				found = append(found, definition{path: name})
			}
		}
	}
	return found
}

// lastOfEach keeps a file only at its last place, since the later definition wins.
func lastOfEach(definitions []definition) []definition {
	seen := map[string]bool{}
	var kept []definition
	for _, d := range slices.Backward(definitions) {
		if d.inline.Given() {
			kept = append(kept, d)
		} else if !seen[d.path] {
			seen[d.path] = true
			kept = append(kept, d)
		}
	}
	slices.Reverse(kept)
	return kept
}

// textMap merges objects into one map of text, which is nil if it is empty.
func textMap(objects ...textfile.Value) map[string]string {
	texts := map[string]string{}
	for _, object := range objects {
		for key, v := range object.Members() {
			texts[key] = v.Text()
		}
	}
	if len(texts) == 0 {
		return nil
	}
	return texts
}

func sortedValues[V any](m map[string]V) []V {
	values := slices.Grow([]V(nil), len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}
