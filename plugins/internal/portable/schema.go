// Package portable puts tools into the form that every model API takes: valid and distinct
// names, an object at the root with no choices, no $ref, and items on every array.
package portable

import (
	"bytes"
	"cmp"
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

// merge narrows s to what other allows too, and takes other apart to do so.
// Where only one of two values can stay, it is that of s.
func (s *Schema) merge(other *Schema) {
	s.Type = commonTypes(s.Type, other.Type)
	s.mergeNotes(other)
	s.mergeBounds(other)
	if s.Items == nil {
		s.Items = other.Items
		s.PrefixItems = other.PrefixItems
	} else if other.Items != nil && s.PrefixItems == nil && other.PrefixItems == nil {
		s.Items.merge(other.Items)
	}
	for name, property := range other.Properties.all() {
		if own := s.property(name); own != nil {
			own.merge(property)
		} else {
			s.setProperty(name, property)
		}
	}
	s.Required = append(s.Required, other.Required...)
	s.Additional = cmp.Or(s.Additional, other.Additional)
	s.addChoice(other.AnyOf)
	s.AllOf = append(s.AllOf, other.AllOf...)
}

func (s *Schema) mergeNotes(other *Schema) {
	s.Title = cmp.Or(s.Title, other.Title)
	s.Description = cmp.Or(s.Description, other.Description)
	s.Format = cmp.Or(s.Format, other.Format)
	s.ContentMediaType = cmp.Or(s.ContentMediaType, other.ContentMediaType)
	s.ContentEncoding = cmp.Or(s.ContentEncoding, other.ContentEncoding)
	s.Deprecated = s.Deprecated || other.Deprecated
	s.readOnly = s.readOnly || other.readOnly
	s.mandatory = s.mandatory || other.mandatory
	s.Default = firstList(s.Default, other.Default)
	s.Examples = firstList(s.Examples, other.Examples)
}

func (s *Schema) mergeBounds(other *Schema) {
	s.Enum = firstList(s.Enum, other.Enum)
	s.Const = firstList(s.Const, other.Const)
	s.Pattern = cmp.Or(s.Pattern, other.Pattern)
	s.MultipleOf = cmp.Or(s.MultipleOf, other.MultipleOf)
	s.UniqueItems = s.UniqueItems || other.UniqueItems
	const (
		lower = 1
		upper = -1
	)
	tighten(&s.Minimum, other.Minimum, lower)
	tighten(&s.Maximum, other.Maximum, upper)
	tighten(&s.ExclusiveMinimum, other.ExclusiveMinimum, lower)
	tighten(&s.ExclusiveMaximum, other.ExclusiveMaximum, upper)
	tighten(&s.MinLength, other.MinLength, lower)
	tighten(&s.MaxLength, other.MaxLength, upper)
	tighten(&s.MinItems, other.MinItems, lower)
	tighten(&s.MaxItems, other.MaxItems, upper)
	tighten(&s.MinProperties, other.MinProperties, lower)
	tighten(&s.MaxProperties, other.MaxProperties, upper)
}

// tighten replaces a bound with other, if that lies on the given side of it.
func tighten(bound *json.Number, other json.Number, side int) {
	if other != "" && (*bound == "" || cmp.Compare(float(other), float(*bound)) == side) {
		*bound = other
	}
}

func float(n json.Number) float64 {
	f, _ := n.Float64() // Node.Number has checked it
	return f
}

func firstList[S ~[]E, E any](a, b S) S {
	if len(a) > 0 {
		return a
	}
	return b
}

// commonTypes is what both allow, or a where they contradict each other.
func commonTypes(a, b Types) Types {
	var common Types
	for _, name := range a {
		switch {
		case b.has(name), name == "integer" && b.has("number"):
			common = append(common, name)
		case name == "number" && b.has("integer") && !a.has("integer"):
			common = append(common, "integer")
		}
	}
	return firstList(common, firstList(a, b))
}

func (s *Schema) addChoice(branches []*Schema) {
	switch {
	case len(branches) == 0:
	case s.AnyOf == nil:
		s.AnyOf = branches
	default:
		s.AllOf = append(s.AllOf, &Schema{AnyOf: branches})
	}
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
