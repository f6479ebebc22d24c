package portable

import (
	"cmp"
	"encoding/json"
)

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
