package gateway

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An object is a JSON object whose values stay as they were written. Unlike a
// map or a struct, it keeps their order and shows a key that comes twice.
type object []member

type member struct {
	key   string
	value json.RawMessage
}

var errNotObject = errors.New("not a JSON object")

func parseObject(data []byte) (object, error) {
	dec := json.NewDecoder(bytes.NewReader(data))
	if open, err := dec.Token(); err != nil || open != json.Delim('{') {
		return nil, errNotObject
	}
	var o object
	for dec.More() {
		token, err := dec.Token()
		if err != nil {
			return nil, err
		}
		var m member
		m.key, _ = token.(string)
		if err := dec.Decode(&m.value); err != nil {
			return nil, err
		}
		o = append(o, m)
	}
	if _, err := dec.Token(); err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(data[dec.InputOffset():])) > 0 {
		return nil, errors.New("text follows the JSON object")
	}
	return o, nil
}

// asObject is parseObject for a value whose absence or wrong type means "no members".
func asObject(data []byte) object {
	o, _ := parseObject(data)
	return o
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

func (o object) text(key string) string  { return as[string](o.get(key)) }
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

// digest identifies a JSON value whatever its spacing and the order of its keys.
func digest(data json.RawMessage) string {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	var value any
	if dec.Decode(&value) == nil {
		data = encode(value)
	}
	return fmt.Sprintf("%x", sha256.Sum256(data))
}
