package textfile

import (
	"bytes"
	"encoding/json"
	"iter"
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
	if err := UnmarshalJSON(name, data, new(extent)); err != nil {
		return Value{}, err
	}
	rest := bytes.TrimLeft(data, jsonSpace)
	v := Value{Raw: bytes.TrimRight(rest, jsonSpace), Line: LineAt(data, len(data)-len(rest))}
	if v.Kind() != Object {
		return Value{}, &Error{File: name, Line: v.Line, Cause: "the top level is " + string(v.Kind()), Cure: "make it an object"}
	}
	return v, nil
}

// extent takes the length of a value in place of a copy.
type extent int

func (e *extent) UnmarshalJSON(raw []byte) error {
	*e = extent(len(raw))
	return nil
}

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
		var text string
		_ = json.Unmarshal(v.Raw, &text) // Raw is valid
		return text
	case Number, Bool:
		return string(v.Raw)
	default:
		return ""
	}
}

// Texts returns the Text of each of v's Items that has any.
func (v Value) Texts() []string {
	var texts []string
	for item := range v.Items() {
		if text := item.Text(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// Items yields the items of a list. Any other value that is Given counts as a list of one.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() == List {
			v.children(func(_ string, item Value) bool { return yield(item) })
		} else if v.Given() {
			yield(v)
		}
	}
}

// Members yields an object's members in order, repeated keys too. Other values have none.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.Kind() == Object {
			v.children(yield)
		}
	}
}

// Fields returns an object's members by key. The last of a repeated key wins.
func (v Value) Fields() map[string]Value {
	fields := map[string]Value{}
	for key, member := range v.Members() {
		fields[key] = member
	}
	return fields
}

func (v Value) children(yield func(string, Value) bool) {
	decoder := json.NewDecoder(bytes.NewReader(v.Raw))
	_, _ = decoder.Token() // Raw is valid, so this is its opening bracket
	line, counted := v.Line, 0
	for decoder.More() {
		var key string
		if v.Kind() == Object {
			token, _ := decoder.Token()
			key, _ = token.(string)
		}
		var size extent
		if decoder.Decode(&size) != nil {
			return
		}
		end := int(decoder.InputOffset())
		start := end - int(size)
		line += bytes.Count(v.Raw[counted:start], []byte("\n"))
		counted = start
		if !yield(key, Value{Raw: v.Raw[start:end:end], Line: line}) {
			return
		}
	}
}
