package gateway

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// An object is a JSON object whose values stay as they were written. Unlike a
// map or a struct, it keeps their order and shows a key that comes twice.
type object []member

type member struct {
	key   string
	value json.RawMessage
}

// parseObject is asObject for text that nobody has checked.
func parseObject(data []byte) (object, error) {
	if !json.Valid(data) {
		return nil, json.Unmarshal(data, new(json.RawMessage)) // for its account of the fault
	}
	o := asObject(data)
	if o == nil {
		return nil, errors.New("it is not a JSON object")
	}
	return o, nil
}

// asObject returns the members of a valid JSON value, and nil if it is no object.
// It copies and decodes no value: every call and result passes here several times.
func asObject(data []byte) object {
	v := textfile.Value{Raw: bytes.TrimSpace(data)}
	if v.Kind() != textfile.Object {
		return nil
	}
	o := object{}
	for key, value := range v.Members() {
		o = append(o, member{key, value.Raw})
	}
	return o
}

// unquote returns the text of a valid JSON value, and "" if it is no string.
func unquote(value []byte) string {
	if v := (textfile.Value{Raw: value}); v.Kind() == textfile.String {
		return v.Text()
	}
	return ""
}

// as returns data as a T, as far as it is one.
func as[T any](data json.RawMessage) T {
	var v T
	_ = json.Unmarshal(data, &v)
	return v
}

// encode is for the gateway's own values, all of which can be marshalled.
func encode[T any](v T) json.RawMessage {
	data, _ := json.Marshal(v)
	return data
}

// get returns the value of key, or nil.
func (o object) get(key string) json.RawMessage {
	for _, m := range o {
		if m.key == key {
			return m.value
		}
	}
	return nil
}

func (o object) text(key string) string  { return unquote(o.get(key)) }
func (o object) child(key string) object { return asObject(o.get(key)) }

// with returns a copy in which key has value; a nil value removes the key.
func (o object) with(key string, value json.RawMessage) object {
	i := slices.IndexFunc(o, func(m member) bool { return m.key == key })
	o = slices.Clone(o)
	switch {
	case i >= 0 && value == nil:
		return slices.Delete(o, i, i+1)
	case i >= 0:
		o[i].value = value
	case value != nil:
		o = append(o, member{key, value})
	}
	return o
}

func (o object) json() json.RawMessage {
	data := []byte{'{'}
	for i, m := range o {
		if i > 0 {
			data = append(data, ',')
		}
		data = append(append(append(data, encode(m.key)...), ':'), m.value...)
	}
	return append(data, '}')
}

// unambiguous refuses an object in which two parsers could find different
// values for one of keys: some take the last of a pair, and some ignore case.
func (o object) unambiguous(keys ...string) error {
	for _, key := range keys {
		seen := false
		for _, m := range o {
			switch {
			case !strings.EqualFold(m.key, key):
			case m.key != key:
				return fmt.Errorf("the key %q must be spelt %q", m.key, key)
			case seen:
				return fmt.Errorf("the key %q comes twice", key)
			default:
				seen = true
			}
		}
	}
	return nil
}
