// Package portable puts tools into the form that every model API takes: valid and distinct
// names, an object at the root with no choices, no $ref, and items on every array.
package portable

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/internal/lists"
)

// Schema is the part of JSON Schema 2020-12 that tools are given in. It has no references.
// Whatever is left out of it only lets more values through, so a valid call is never refused.
// For that reason it has no oneOf or not: a looser branch would make those stricter.
type Schema struct {
	Type        Types             `json:"type,omitempty"`
	Title       string            `json:"title,omitempty"`
	Description string            `json:"description,omitempty"`
	Deprecated  bool              `json:"deprecated,omitempty"`
	Format      string            `json:"format,omitempty"`
	Enum        []json.RawMessage `json:"enum,omitempty"`
	Const       json.RawMessage   `json:"const,omitempty"`
	Default     json.RawMessage   `json:"default,omitempty"`
	Examples    []json.RawMessage `json:"examples,omitempty"`

	ContentMediaType string `json:"contentMediaType,omitempty"`
	ContentEncoding  string `json:"contentEncoding,omitempty"`

	Minimum          json.Number `json:"minimum,omitempty"`
	Maximum          json.Number `json:"maximum,omitempty"`
	ExclusiveMinimum json.Number `json:"exclusiveMinimum,omitempty"`
	ExclusiveMaximum json.Number `json:"exclusiveMaximum,omitempty"`
	MultipleOf       json.Number `json:"multipleOf,omitempty"`
	MinLength        json.Number `json:"minLength,omitempty"`
	MaxLength        json.Number `json:"maxLength,omitempty"`
	Pattern          string      `json:"pattern,omitempty"`

	PrefixItems []*Schema   `json:"prefixItems,omitempty"`
	Items       *Schema     `json:"items,omitempty"`
	MinItems    json.Number `json:"minItems,omitempty"`
	MaxItems    json.Number `json:"maxItems,omitempty"`
	UniqueItems bool        `json:"uniqueItems,omitempty"`

	Properties    *properties `json:"properties,omitempty"`
	Required      nameSet     `json:"required,omitempty"`
	Additional    *additional `json:"additionalProperties,omitempty"`
	MinProperties json.Number `json:"minProperties,omitempty"`
	MaxProperties json.Number `json:"maxProperties,omitempty"`

	AnyOf []*Schema `json:"anyOf,omitempty"`
	AllOf []*Schema `json:"allOf,omitempty"` // only further choices, which one anyOf cannot hold

	readOnly  bool // the server sets it, so a request has no use for it
	mandatory bool // `required: true`, which belongs in the parent's list
}

// Types is one type name, or several.
type Types []string

// MarshalJSON writes one name as a string.
func (t Types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

func (t Types) has(name string) bool { return slices.Contains(t, name) }

// Only reports whether name is the one type, null aside.
func (t Types) Only(name string) bool {
	return t.has(name) && (len(t) == 1 || len(t) == 2 && t.has("null"))
}

// nameSet may have repeats while schemas are merged, and is written without them.
type nameSet []string

func (n nameSet) MarshalJSON() ([]byte, error) {
	return Marshal(lists.Distinct(slices.Clone([]string(n))))
}

// additional is a value of additionalProperties: a schema, or else a boolean.
type additional struct {
	allowed bool
	schema  *Schema
}

func (a *additional) MarshalJSON() ([]byte, error) {
	if a.schema != nil {
		return Marshal(a.schema)
	}
	return json.Marshal(a.allowed)
}

// properties keep their author's order, which tells a model what matters most.
type properties struct {
	names  []string
	byName map[string]*Schema
}

func (p *properties) len() int {
	if p == nil {
		return 0
	}
	return len(p.names)
}

func (p *properties) all() iter.Seq2[string, *Schema] {
	return func(yield func(string, *Schema) bool) {
		for i := range p.len() {
			if !yield(p.names[i], p.byName[p.names[i]]) {
				return
			}
		}
	}
}

func (p *properties) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for name, property := range p.all() {
		key, _ := Marshal(name) // a string always encodes
		value, err := Marshal(property)
		if err != nil {
			return nil, err
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(append(append(out, key...), ':'), value...)
	}
	return append(out, '}'), nil
}

// Marshal is json.Marshal without the escapes for HTML, which descriptions are full of.
func Marshal(v any) ([]byte, error) {
	data, err := textfile.EncodeJSON(v, "")
	return bytes.TrimSpace(data), err
}

// Mandatory reports whether s says `required: true` of itself.
func (s *Schema) Mandatory() bool { return s.mandatory }

func (s *Schema) property(name string) *Schema {
	if s.Properties == nil {
		return nil
	}
	return s.Properties.byName[name]
}

func (s *Schema) setProperty(name string, property *Schema) {
	if s.Properties == nil {
		s.Properties = &properties{byName: map[string]*Schema{}}
	}
	if s.property(name) == nil {
		s.Properties.names = append(s.Properties.names, name)
	}
	s.Properties.byName[name] = property
}

// allowNull is OpenAPI 3.0's nullable.
func (s *Schema) allowNull() {
	if len(s.Type) > 0 && !s.Type.has("null") {
		s.Type = append(s.Type, "null")
	}
	if len(s.Enum) > 0 {
		s.Enum = lists.Distinct(append(s.Enum, json.RawMessage("null")))
	}
	if len(s.AnyOf) > 0 {
		s.AnyOf = append(s.AnyOf, &Schema{Type: Types{"null"}})
	}
	for _, choice := range s.AllOf {
		choice.allowNull()
	}
}
