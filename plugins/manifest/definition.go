package manifest

import (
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

// definitions returns the defaults that exist, then what the manifest and the entry give
// for field: a path, an inline object, or a list of those. A file comes once, at its last place.
func (l *loader) definitions(field string, defaults ...string) []definition {
	var found []definition
	for _, name := range defaults {
		if l.has(name) {
			found = append(found, definition{path: name})
		}
	}
	for _, d := range l.declarers() {
		for v := range d.fields[field].Items() {
			if v.Kind() == textfile.Object {
				found = append(found, definition{path: d.path, inline: v})
			} else if name, _, ok := l.locate(d, field, v); ok {
				found = append(found, definition{path: name})
			}
		}
	}
	seen := map[string]bool{}
	var kept []definition
	for _, d := range slices.Backward(found) {
		if d.inline.Given() && len(d.inline.Fields()) > 0 {
			kept = append(kept, d)
		} else if !d.inline.Given() && !seen[d.path] {
			seen[d.path], kept = true, append(kept, d)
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

// distinct drops repeats, and keeps the order.
func distinct(items []string) []string {
	var kept []string
	seen := map[string]bool{}
	for _, item := range items {
		if !seen[item] {
			seen[item], kept = true, append(kept, item)
		}
	}
	return kept
}

func sortedValues[V any](m map[string]V) []V {
	values := slices.Grow([]V(nil), len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}
