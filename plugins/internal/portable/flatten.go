package portable

import (
	"reflect"
	"slices"

	"github.com/plugrack/plugrack/plugins/internal/lists"
)

// flatten folds the choices of an object into its own properties, since no model API takes a
// choice at a tool's root. It reports false, and changes nothing, if s may be other than an object.
func (s *Schema) flatten() bool {
	if !s.isObject() {
		return false
	}
	choices := s.choices()
	s.AnyOf = nil
	s.AllOf = nil
	for _, branches := range choices {
		s.merge(union(branches))
	}
	s.Type = Types{"object"}
	s.Required = lists.Distinct(s.Required)
	return true
}

func (s *Schema) choices() (choices [][]*Schema) {
	if len(s.AnyOf) > 0 {
		choices = append(choices, s.AnyOf)
	}
	for _, further := range s.AllOf {
		choices = append(choices, further.AnyOf)
	}
	return choices
}

func (s *Schema) isNull() bool { return len(s.Type) == 1 && s.Type[0] == "null" }

func (s *Schema) isObject() bool {
	if len(s.Type) > 0 {
		return s.Type.Only("object")
	}
	return slices.ContainsFunc(s.choices(), func(branches []*Schema) bool {
		return !slices.ContainsFunc(branches, func(b *Schema) bool { return !b.isNull() && !b.isObject() })
	})
}

// union is an object that allows what any branch does: it has the properties
// of them all, and requires those that they all require.
func union(branches []*Schema) *Schema {
	branches = slices.DeleteFunc(branches, (*Schema).isNull)
	all := &Schema{}
	forms := map[string][]*Schema{}
	votes := map[string]int{}
	for _, branch := range branches {
		branch.flatten()
		for name, property := range branch.Properties.all() {
			// Only near repeats are dropped, since to compare every pair would be quadratic.
			const near = 32
			recent := forms[name][max(len(forms[name])-near, 0):]
			if !slices.ContainsFunc(recent, func(form *Schema) bool { return reflect.DeepEqual(form, property) }) {
				forms[name] = append(forms[name], property)
			}
			if len(forms[name]) > 1 {
				property = &Schema{AnyOf: forms[name]}
			}
			all.setProperty(name, property)
		}
		for _, name := range branch.Required {
			votes[name]++
			if votes[name] == len(branches) {
				all.Required = append(all.Required, name)
			}
		}
		if branch.isOpen() {
			all.Additional = &additional{allowed: true}
		}
	}
	return all
}

// isOpen reports whether an object is meant to hold more than the properties that it lists.
func (s *Schema) isOpen() bool {
	if s.Additional != nil {
		return s.Additional.allowed
	}
	return s.Properties == nil && len(s.Required) == 0
}
