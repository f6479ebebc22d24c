package portable

// Argument is a property at the root of a tool's schema.
type Argument struct {
	Candidate
	Schema   *Schema
	Required bool
}

// Object is a schema taken apart into arguments.
type Object struct {
	Arguments   []Argument
	Open        bool // it takes other properties too
	Undescribed bool // it requires a property that it does not describe
}

// AsObject flattens s and lists its properties. It reports false if s may be other than an object.
func (s *Schema) AsObject() (Object, bool) {
	if !s.flatten() {
		return Object{}, false
	}
	object := Object{Open: s.isOpen()}
	required := make(map[string]bool, len(s.Required))
	for _, name := range s.Required {
		required[name] = true
		if s.property(name) == nil {
			s.setProperty(name, &Schema{})
			object.Undescribed = true
		}
	}
	for name, property := range s.Properties.all() {
		object.Arguments = append(object.Arguments, Argument{Candidate: Candidate{Name: name}, Schema: property, Required: required[name]})
	}
	return object, true
}

// NewRoot returns the schema of a tool, and the name that each argument has in it.
// An open one takes other arguments too.
func NewRoot(arguments []Argument, open bool) (root *Schema, names []string) {
	candidates := make([]Candidate, len(arguments))
	for i, argument := range arguments {
		candidates[i] = argument.Candidate
	}
	names = ArgumentNames.Assign(candidates)
	// OpenAI wants `properties` even of a tool with no arguments.
	root = &Schema{Type: Types{"object"}, Properties: &properties{byName: map[string]*Schema{}}}
	for i, argument := range arguments {
		root.setProperty(names[i], argument.Schema)
		if argument.Required {
			root.Required = append(root.Required, names[i])
		}
	}
	if open {
		root.Additional = &additional{allowed: true}
	}
	return root, names
}
