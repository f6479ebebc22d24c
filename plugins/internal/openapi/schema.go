package openapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"iter"
	"slices"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// schema is the part of JSON Schema 2020-12 that tools are given in. It has no references.
// Whatever is left out of it only lets more values through, so a valid call is never refused.
// For that reason it has no oneOf or not: a looser branch would make those stricter.
type schema struct {
	Type        types             `json:"type,omitempty"`
	Title       string            `json:"title,omitempty"`
	Description string            `json:"description,omitempty"`
	Deprecated  bool              `json:"deprecated,omitempty"`
	Format      string            `json:"format,omitempty"`
	Enum        []json.RawMessage `json:"enum,omitempty"`
	Const       json.RawMessage   `json:"const,omitempty"`
	Default     json.RawMessage   `json:"default,omitempty"`
	Examples    []json.RawMessage `json:"examples,omitempty"`

	Minimum          json.Number `json:"minimum,omitempty"`
	Maximum          json.Number `json:"maximum,omitempty"`
	ExclusiveMinimum json.Number `json:"exclusiveMinimum,omitempty"`
	ExclusiveMaximum json.Number `json:"exclusiveMaximum,omitempty"`
	MultipleOf       json.Number `json:"multipleOf,omitempty"`
	MinLength        json.Number `json:"minLength,omitempty"`
	MaxLength        json.Number `json:"maxLength,omitempty"`
	Pattern          string      `json:"pattern,omitempty"`

	PrefixItems []*schema   `json:"prefixItems,omitempty"`
	Items       *schema     `json:"items,omitempty"`
	MinItems    json.Number `json:"minItems,omitempty"`
	MaxItems    json.Number `json:"maxItems,omitempty"`
	UniqueItems bool        `json:"uniqueItems,omitempty"`

	Properties    *properties `json:"properties,omitempty"`
	Required      []string    `json:"required,omitempty"`
	Additional    *additional `json:"additionalProperties,omitempty"`
	MinProperties json.Number `json:"minProperties,omitempty"`
	MaxProperties json.Number `json:"maxProperties,omitempty"`

	AnyOf []*schema `json:"anyOf,omitempty"`
	AllOf []*schema `json:"allOf,omitempty"` // only further choices, which one anyOf cannot hold

	readOnly  bool // the server sets it, so a request has no use for it
	mandatory bool // `required: true`, which belongs in the parent's list
}

// types is one type name, or several.
type types []string

func (t types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

func (t types) has(name string) bool { return slices.Contains(t, name) }

// only reports whether name is the one type, null aside.
func (t types) only(name string) bool {
	return t.has(name) && (len(t) == 1 || len(t) == 2 && t.has("null"))
}

// additional is a value of additionalProperties: a schema, or else a boolean.
type additional struct {
	allowed bool
	schema  *schema
}

func (a *additional) MarshalJSON() ([]byte, error) {
	if a.schema != nil {
		return marshal(a.schema)
	}
	return json.Marshal(a.allowed)
}

// properties keep their author's order, which tells a model what matters most.
type properties struct {
	names  []string
	byName map[string]*schema
}

func (p *properties) len() int {
	if p == nil {
		return 0
	}
	return len(p.names)
}

func (p *properties) all() iter.Seq2[string, *schema] {
	return func(yield func(string, *schema) bool) {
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
		key, _ := marshal(name) // a string always encodes
		value, err := marshal(property)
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

// marshal is json.Marshal without the escapes for HTML, which descriptions are full of.
func marshal(v any) ([]byte, error) {
	data, err := textfile.EncodeJSON(v, "")
	return bytes.TrimSpace(data), err
}

func (s *schema) property(name string) *schema {
	if s.Properties == nil {
		return nil
	}
	return s.Properties.byName[name]
}

func (s *schema) setProperty(name string, property *schema) {
	if s.Properties == nil {
		s.Properties = &properties{byName: map[string]*schema{}}
	}
	if s.property(name) == nil {
		s.Properties.names = append(s.Properties.names, name)
	}
	s.Properties.byName[name] = property
}

// merge narrows s to what other allows too, and takes other apart to do so.
// Where only one of two values can stay, it is that of s.
func (s *schema) merge(other *schema) {
	s.Type = commonTypes(s.Type, other.Type)
	s.mergeNotes(other)
	s.mergeBounds(other)
	if s.Items == nil {
		s.Items, s.PrefixItems = other.Items, other.PrefixItems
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

func (s *schema) mergeNotes(other *schema) {
	s.Title = cmp.Or(s.Title, other.Title)
	s.Description = cmp.Or(s.Description, other.Description)
	s.Format = cmp.Or(s.Format, other.Format)
	s.Deprecated = s.Deprecated || other.Deprecated
	s.readOnly = s.readOnly || other.readOnly
	s.mandatory = s.mandatory || other.mandatory
	s.Default = firstList(s.Default, other.Default)
	s.Examples = firstList(s.Examples, other.Examples)
}

func (s *schema) mergeBounds(other *schema) {
	s.Enum = firstList(s.Enum, other.Enum)
	s.Const = firstList(s.Const, other.Const)
	s.Pattern = cmp.Or(s.Pattern, other.Pattern)
	s.MultipleOf = cmp.Or(s.MultipleOf, other.MultipleOf)
	s.UniqueItems = s.UniqueItems || other.UniqueItems
	const lower, upper = 1, -1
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
	f, _ := n.Float64() // number has checked it
	return f
}

func firstList[S ~[]E, E any](a, b S) S {
	if len(a) > 0 {
		return a
	}
	return b
}

// commonTypes is what both allow, or a where they contradict each other.
func commonTypes(a, b types) types {
	var common types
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

func (s *schema) addChoice(branches []*schema) {
	switch {
	case len(branches) == 0:
	case s.AnyOf == nil:
		s.AnyOf = branches
	default:
		s.AllOf = append(s.AllOf, &schema{AnyOf: branches})
	}
}

// allowNull is OpenAPI 3.0's nullable.
func (s *schema) allowNull() {
	if len(s.Type) > 0 && !s.Type.has("null") {
		s.Type = append(s.Type, "null")
	}
	if len(s.Enum) > 0 {
		s.Enum = distinct(append(s.Enum, json.RawMessage("null")))
	}
	if len(s.AnyOf) > 0 {
		s.AnyOf = append(s.AnyOf, &schema{Type: types{"null"}})
	}
	for _, choice := range s.AllOf {
		choice.allowNull()
	}
}

// distinct drops repeats, and keeps the order.
func distinct[S ~[]E, E ~string | ~[]byte](list S) S {
	if len(list) < 2 {
		return list
	}
	seen := make(map[string]bool, len(list))
	return slices.DeleteFunc(list, func(element E) bool {
		repeated := seen[string(element)]
		seen[string(element)] = true
		return repeated
	})
}
