package textfile

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/buger/jsonparser"
)

// Value is a piece of valid JSON that knows its line. Unlike a struct that encoding/json
// fills, it matches keys exactly, and tells null from a string. The zero Value is an absent one.
type Value struct {
	Raw  json.RawMessage
	Line int
}

// Kind is a JSON type, worded for a message.
type Kind string

// The kinds of Value.
const (
	Absent Kind = "missing"
	Null   Kind = "null"
	Bool   Kind = "a boolean"
	Number Kind = "a number"
	String Kind = "a string"
	List   Kind = "a list"
	Object Kind = "an object"
)

// ParseObject checks that data is one JSON object. Its errors are those of UnmarshalJSON.
func ParseObject(name string, data []byte) (Value, error) {
	if err := UnmarshalJSON(name, data, new(discard)); err != nil {
		return Value{}, err
	}
	rest := bytes.TrimLeft(data, jsonSpace)
	v := Value{Raw: bytes.TrimRight(rest, jsonSpace), Line: lineAt(data, len(data)-len(rest))}
	if v.Kind() != Object {
		return Value{}, &Error{File: name, Line: v.Line, Cause: "the top level is " + string(v.Kind()), Hint: "make it an object"}
	}
	return v, nil
}

// discard takes any JSON, and keeps no copy.
type discard struct{}

func (*discard) UnmarshalJSON([]byte) error { return nil }

// Kind returns v's type.
func (v Value) Kind() Kind {
	if len(v.Raw) == 0 {
		return Absent
	}
	switch v.Raw[0] {
	case 'n':
		return Null
	case 't', 'f':
		return Bool
	case '"':
		return String
	case '[':
		return List
	case '{':
		return Object
	}
	return Number
}

// Given reports whether v is there, and not null.
func (v Value) Given() bool { return v.Kind() != Absent && v.Kind() != Null }

// True reports whether v is the boolean true.
func (v Value) True() bool { return string(v.Raw) == "true" }

// Text returns a string's text, or a number or boolean as it is written, or else "".
func (v Value) Text() string {
	switch v.Kind() {
	case String:
		if !bytes.ContainsRune(v.Raw, '\\') && utf8.Valid(v.Raw) {
			return string(v.Raw[1 : len(v.Raw)-1])
		}
		var text string
		_ = json.Unmarshal(v.Raw, &text) // Raw is valid
		return text
	case Number, Bool:
		return string(v.Raw)
	default:
		return ""
	}
}

// Keyword returns Text as a vendor's enumerations are matched: trimmed, and in lower case.
func (v Value) Keyword() string { return strings.ToLower(strings.TrimSpace(v.Text())) }

// Texts returns the Text of each of v's Items.
func (v Value) Texts() []string {
	count := 0
	for range v.Items() {
		count++
	}
	texts := slices.Grow([]string(nil), count)
	for item := range v.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// DistinctTexts returns the Texts of the lists in order, without repeats or empty ones.
func DistinctTexts(lists ...Value) []string {
	var texts []string
	seen := map[string]bool{"": true}
	for _, list := range lists {
		for item := range list.Items() {
			if text := item.Text(); !seen[text] {
				seen[text] = true
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// Items yields the items of a list. Any other value that is Given counts as a list of one.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() == List {
			v.Children(func(_ string, item Value) bool { return yield(item) })
		} else if v.Given() {
			yield(v)
		}
	}
}

// Members yields an object's members in order, repeated keys too. Other values have none.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.Kind() == Object {
			v.Children(yield)
		}
	}
}

// Fields returns an object's members by key: all of them, or only those named,
// so that keys which nobody reads take no memory. The last of a repeated key wins.
func (v Value) Fields(only ...string) map[string]Value {
	fields := map[string]Value{}
	for key, member := range v.Members() {
		if len(only) == 0 || slices.Contains(only, key) {
			fields[key] = member
		}
	}
	return fields
}

// Field returns one of v's Fields.
func (v Value) Field(key string) Value { return v.Fields(key)[key] }

// Children is the sequence of an object's members, or of a list's items under the key "".
// Each is a slice of v, where a json.Decoder would copy it once for every level above it.
func (v Value) Children(yield func(string, Value) bool) {
	if v.Kind() != Object && v.Kind() != List {
		return
	}
	at := 1
	line := v.Line
	counted := 0
	next := func() Value {
		start := len(v.Raw) - len(bytes.TrimLeft(v.Raw[at:], jsonSpace+",:"))
		_, _, length, err := jsonparser.Get(v.Raw[start:])
		if err != nil {
			return Value{} // the closing bracket, since Raw is valid
		}
		line += bytes.Count(v.Raw[counted:start], []byte("\n"))
		at = start + length
		counted = start
		return Value{Raw: v.Raw[start:at:at], Line: line}
	}
	for child := next(); child.Kind() != Absent; child = next() {
		var key string
		if v.Kind() == Object {
			key = child.Text()
			child = next()
		}
		if !yield(key, child) {
			return
		}
	}
}
