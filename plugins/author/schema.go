package author

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/words"
)

// A rule checks a value that is there. field is its place in the file, as in "author.name".
type rule func(r reporter, field string, v textfile.Value)

type fields map[string]rule

var (
	text      = is(textfile.String)
	flag      = is(textfile.Bool)
	number    = is(textfile.Number)
	anyObject = is(textfile.Object)
	texts     = listOf(text)
)

func anything(reporter, string, textfile.Value) {}

func hasKind(r reporter, field string, v textfile.Value, kind textfile.Kind) bool {
	if v.Kind() != kind {
		r.fail(v.Line, field, "%q is %s; make it %s", field, v.Kind(), kind)
	}
	return v.Kind() == kind
}

func is(kind textfile.Kind) rule {
	return func(r reporter, field string, v textfile.Value) { hasKind(r, field, v, kind) }
}

// textThat takes a string that passes a test. hint says how to make it pass.
func textThat(passes func(string) bool, hint string) rule {
	return func(r reporter, field string, v textfile.Value) {
		if hasKind(r, field, v, textfile.String) && !passes(v.Text()) {
			r.fail(v.Line, field, "%q is %.80q; %s", field, v.Text(), hint)
		}
	}
}

func oneOf(values ...string) rule {
	return textThat(func(s string) bool { return slices.Contains(values, s) }, "make it "+words.List(values, "or"))
}

func isURL(s string) bool {
	u, err := url.Parse(s)
	return err == nil && u.Scheme != ""
}

// relativePath takes a path that starts with "./" and, if any are given, has one of these endings.
func relativePath(endings ...string) rule {
	hint := `start it with "./"`
	if len(endings) > 0 {
		hint += ", and name a " + words.List(endings, "or") + " file"
	}
	return textThat(func(s string) bool {
		ends := len(endings) == 0 || slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(s, ending) })
		return ends && (strings.HasPrefix(s, "./") || s == ".")
	}, hint)
}

// tolerated is for a value that the agent passes over if it is wrong.
func tolerated(check rule) rule {
	return func(r reporter, field string, v textfile.Value) {
		r.lenient = true
		check(r, field, v)
	}
}

func all(rules ...rule) rule {
	return func(r reporter, field string, v textfile.Value) {
		for _, check := range rules {
			check(r, field, v)
		}
	}
}

// advise warns of a field whenever it is there.
func advise(message string) rule {
	return func(r reporter, field string, v textfile.Value) { r.warn(v.Line, field, "%q %s", field, message) }
}

func inside(field, key string) string { return strings.TrimPrefix(field+"."+key, ".") }

func listOf(item rule) rule {
	return func(r reporter, field string, v textfile.Value) {
		if hasKind(r, field, v, textfile.List) {
			for i, child := range slices.Collect(v.Items()) {
				item(r, inside(field, strconv.Itoa(i)), child)
			}
		}
	}
}

func mapOf(value rule) rule {
	return func(r reporter, field string, v textfile.Value) {
		hasKind(r, field, v, textfile.Object)
		for key, child := range v.Members() {
			value(r, inside(field, key), child)
		}
	}
}

// oneOrMany takes a value, or a list of them.
func oneOrMany(item rule) rule {
	return func(r reporter, field string, v textfile.Value) {
		if v.Kind() == textfile.List {
			listOf(item)(r, field, v)
		} else {
			item(r, field, v)
		}
	}
}

// either takes an object by one rule, and anything else by the other.
func either(other, object rule) rule {
	return func(r reporter, field string, v textfile.Value) {
		if v.Kind() == textfile.Object {
			object(r, field, v)
		} else {
			other(r, field, v)
		}
	}
}

// object checks the fields that it knows, and passes over the others.
func object(known fields, required ...string) rule {
	return func(r reporter, field string, v textfile.Value) {
		if !hasKind(r, field, v, textfile.Object) {
			return
		}
		present := v.Fields()
		for _, key := range required {
			if _, ok := present[key]; !ok {
				r.fail(v.Line, inside(field, key), "%q is missing; add it", inside(field, key))
			}
		}
		for key, child := range v.Members() {
			if check, ok := known[key]; ok {
				check(r, inside(field, key), child)
			}
		}
	}
}

// closed is object that also warns of each field that it does not know.
func closed(known fields, required ...string) rule {
	return all(object(known, required...), func(r reporter, field string, v textfile.Value) {
		for key, child := range v.Members() {
			if known[key] != nil {
				continue
			}
			hint := "remove it, unless another agent reads it"
			if near := words.Nearest(key, slices.Collect(maps.Keys(known))); near != "" {
				hint = "did you mean " + strconv.Quote(near) + "?"
			}
			r.in(r.file, manifest.CodeUnknownField).warn(child.Line, inside(field, key), "the field %.80q is unknown; %s", inside(field, key), hint)
		}
	})
}

// variant checks an object by the rule that one of its fields selects. The rule under "" is for one without that field.
func variant(key string, variants fields) rule {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(variants)), func(name string) bool { return name == "" })
	return func(r reporter, field string, v textfile.Value) {
		check, known := variants[v.Field(key).Text()]
		if !known {
			check = object(fields{key: oneOf(names...)}, key)
		}
		check(r, field, v)
	}
}

// wants warns of each field that an object should have, and lacks.
func wants(keys ...string) rule {
	return func(r reporter, field string, v textfile.Value) {
		for _, key := range keys {
			if v.Field(key).Kind() == textfile.Absent {
				r.in(r.file, CodeAdvice).warn(v.Line, inside(field, key), "there is no %q; add one for those who browse", key)
			}
		}
	}
}

// with returns the fields of both, those of more winning.
func (f fields) with(more fields) fields {
	merged := maps.Clone(f)
	maps.Copy(merged, more)
	return merged
}
