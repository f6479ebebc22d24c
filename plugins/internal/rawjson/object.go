package rawjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// Object is a JSON object whose values stay as they were written. Unlike a
// map or a struct, it keeps their order and shows a key that comes twice.
type Object []Member

// Member is one key of an Object, with its value.
type Member struct {
	Key   string
	Value json.RawMessage
}

// Fields is a JSON object of which only a few members matter. The others pass through untouched.
type Fields map[string]json.RawMessage

// Text returns a member's text, and "" if it is missing or of another type.
func (f Fields) Text(key string) string { return As[string](f[key]) }

// Set gives a member a value that cannot fail to be marshalled.
func (f Fields) Set(key string, value any) { f[key] = Encode(value) }

// ParseObject is AsObject for text that nobody has checked.
func ParseObject(data []byte) (Object, error) {
	if !json.Valid(data) {
		return nil, json.Unmarshal(data, new(json.RawMessage)) // for its account of the fault
	}
	o := AsObject(data)
	if o == nil {
		return nil, errors.New("it is not a JSON object")
	}
	return o, nil
}

// AsObject returns the members of a valid JSON value, and nil if it is no object.
// It copies and decodes no value: every call and result passes here several times.
func AsObject(data []byte) Object {
	v := textfile.Value{Raw: bytes.TrimSpace(data)}
	if v.Kind() != textfile.Object {
		return nil
	}
	o := Object{}
	for key, value := range v.Members() {
		o = append(o, Member{key, value.Raw})
	}
	return o
}

// Unquote returns the text of a valid JSON value, and "" if it is no string.
func Unquote(value []byte) string {
	if v := (textfile.Value{Raw: value}); v.Kind() == textfile.String {
		return v.Text()
	}
	return ""
}

// As returns data as a T, as far as it is one.
func As[T any](data json.RawMessage) T {
	var v T
	_ = json.Unmarshal(data, &v)
	return v
}

// Encode is json.Marshal for a value that cannot fail to be marshalled.
func Encode[T any](v T) json.RawMessage {
	data, _ := json.Marshal(v)
	return data
}

// Array joins valid JSON values, as they were written.
func Array[T ~[]byte](values []T) json.RawMessage {
	data := []byte{'['}
	for i, value := range values {
		if i > 0 {
			data = append(data, ',')
		}
		data = append(data, value...)
	}
	return append(data, ']')
}

// Get returns the value of key, or nil.
func (o Object) Get(key string) json.RawMessage {
	for _, m := range o {
		if m.Key == key {
			return m.Value
		}
	}
	return nil
}

// Text returns the value of key if it is a string, or "".
func (o Object) Text(key string) string { return Unquote(o.Get(key)) }

// Child returns the value of key if it is an object, or nil.
func (o Object) Child(key string) Object { return AsObject(o.Get(key)) }

// With returns a copy in which key has value; a nil value removes the key.
func (o Object) With(key string, value json.RawMessage) Object {
	i := slices.IndexFunc(o, func(m Member) bool { return m.Key == key })
	o = slices.Clone(o)
	switch {
	case i >= 0 && value == nil:
		return slices.Delete(o, i, i+1)
	case i >= 0:
		o[i].Value = value
	case value != nil:
		o = append(o, Member{key, value})
	}
	return o
}

// JSON writes the object. A nil Object is {}.
func (o Object) JSON() json.RawMessage {
	data := []byte{'{'}
	for i, m := range o {
		if i > 0 {
			data = append(data, ',')
		}
		data = append(data, Encode(m.Key)...)
		data = append(data, ':')
		data = append(data, m.Value...)
	}
	return append(data, '}')
}

// Unambiguous refuses an object in which two parsers could find different
// values for one of keys: some take the last of a pair, and some ignore case.
func (o Object) Unambiguous(keys ...string) error {
	for _, key := range keys {
		seen := false
		for _, m := range o {
			switch {
			case !strings.EqualFold(m.Key, key):
			case m.Key != key:
				return fmt.Errorf("the key %q must be spelt %q", m.Key, key)
			case seen:
				return fmt.Errorf("the key %q comes twice", key)
			default:
				seen = true
			}
		}
	}
	return nil
}
