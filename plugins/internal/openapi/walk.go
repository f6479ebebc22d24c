package openapi

import (
	"errors"
	"slices"

	"github.com/pb33f/go-yaml"
)

// Inlining can make a schema exponentially larger than its document, so it has a budget, in
// about the bytes of JSON that it writes.
const (
	toolBudget    = 64 << 10 // past this, a tool's deepest objects are left open
	maxToolBudget = 4 << 20  // for a tool whose top level alone is larger
	schemaCost    = 32
	maxNesting    = 100
)

var errTooLarge = errors.New("its schema is too large, even with no nested objects")

// walker turns a document's schemas into self-contained ones.
type walker struct {
	refs     *references
	problems *problems
	requests bool // these are OpenAPI requests, which leave out read-only properties

	patterns map[string]bool     // whether each is portable
	active   map[*yaml.Node]bool // the schemas being walked, to see a cycle
	budget   int                 // what is left of this attempt's
	cut      bool                // this attempt has left properties out
	spent    int                 // by every attempt so far
}

func newWalker(refs *references) *walker {
	return &walker{refs: refs, problems: refs.problems, patterns: map[string]bool{}, active: map[*yaml.Node]bool{}}
}

// fit returns what build makes at the greatest depth of objects that fits the budget.
func fit[T any](w *walker, build func(depth int) T) (T, error) {
	attempt := func(depth, budget int) (T, bool) {
		w.budget, w.cut = budget, false
		result := build(depth)
		w.spent += budget - w.budget
		return result, w.budget >= 0
	}
	if whole, fits := attempt(maxNesting, toolBudget); fits {
		return whole, nil
	}
	best, fits := attempt(1, maxToolBudget)
	if !fits {
		return best, errTooLarge
	}
	if !w.cut { // it is only wide
		return best, nil
	}
	for depth := 2; depth < maxNesting; depth++ {
		deeper, fits := attempt(depth, toolBudget)
		if !fits {
			break
		}
		best = deeper
	}
	w.problems.note(Problem{Code: CodeCut, Message: "a schema is too large for a model; its deepest objects take any properties"})
	return best, nil
}

// spend reports whether the budget covers size.
func (w *walker) spend(size int) bool {
	w.budget -= size
	return w.budget >= 0
}

// schema converts node, with the properties of objects down to depth.
func (w *walker) schema(node *yaml.Node, depth int) *schema {
	s := w.unfinished(node, depth)
	w.finish(s, node)
	return s
}

// unfinished is a schema that may yet be merged with others, which supply what it lacks.
func (w *walker) unfinished(node *yaml.Node, depth int) *schema {
	s := &schema{}
	if !w.spend(schemaCost) {
		return s
	}
	if !isMapping(node) {
		w.shorthand(s, node)
		return s
	}
	k := w.keywords(s, node)
	if w.active[node] || len(w.active) >= maxNesting {
		if s.Type.has("array") {
			s.Items = &schema{}
		}
		s.Required = nil
		return s
	}
	w.active[node] = true
	defer delete(w.active, node)

	w.array(s, k, depth)
	if depth > 0 {
		w.object(s, k, depth-1)
	} else {
		s.Required, w.cut = nil, w.cut || isMapping(k.properties)
	}
	w.combine(s, k, depth)
	if k.nullable {
		s.allowNull()
	}
	return s
}

// shorthand reads what stands in place of a schema: a boolean, or by mistake a type's name.
func (w *walker) shorthand(s *schema, node *yaml.Node) {
	if isNull(node) || isTrue(node) || isFalse(node) {
		return
	}
	if name := typeName(text(node)); name != "" {
		s.Type = types{name}
		w.problems.mend(node, "a schema is only the name of a type; it is read as {type: %s}", name)
		return
	}
	w.problems.mend(node, "a schema is not an object; it takes any value")
}

func (w *walker) array(s *schema, k subschemas, depth int) {
	tuple := elements(k.prefixItems)
	if list := elements(k.items); len(list) == 1 {
		k.items = list[0]
	} else if isSequence(k.items) {
		tuple, k.items = list, nil // as drafts before 2020-12 wrote it
	}
	for _, item := range tuple {
		s.PrefixItems = append(s.PrefixItems, w.schema(item, depth))
	}
	if !isNull(k.items) || len(tuple) > 0 {
		s.Items = w.schema(k.items, depth)
	}
}

func (w *walker) object(s *schema, k subschemas, depth int) {
	for name, node := range pairs(k.properties) {
		if !w.spend(len(name)) {
			return
		}
		if name == "required" && isSequence(node) {
			w.problems.mend(node, "a `required` list is among the properties; it is read as the object's")
			w.required(s, node)
			continue
		}
		property := w.schema(node, depth)
		if property.mandatory {
			w.problems.mend(node, "a property has `required: true`; it is added to its object's `required` list")
			s.Required = append(s.Required, name)
		}
		s.setProperty(name, property)
	}
	switch {
	case isNull(k.additional):
	case k.patterned:
		s.Additional = &additional{allowed: true} // the patterns that said which names are not kept
	case isMapping(k.additional):
		s.Additional = &additional{allowed: true, schema: w.schema(k.additional, depth)}
	default:
		s.Additional = &additional{allowed: !isFalse(k.additional)}
	}
}

// combine merges in the $ref and allOf, and adds the choices.
func (w *walker) combine(s *schema, k subschemas, depth int) {
	if k.ref != nil {
		if target, err := w.refs.target(k.ref, "schemas"); err != nil {
			w.problems.mend(k.ref, "%v; any value is taken in its place", err)
		} else {
			s.merge(w.unfinished(target, depth))
		}
	}
	// A later part refines an earlier one, so it has the say.
	parts := make([]*schema, 0, len(elements(k.allOf)))
	for _, node := range elements(k.allOf) {
		parts = append(parts, w.unfinished(node, depth))
	}
	s.extend(parts)
	for _, choice := range []*yaml.Node{k.oneOf, k.anyOf} {
		var branches []*schema
		for _, node := range elements(choice) {
			branches = append(branches, w.schema(node, depth))
		}
		s.addChoice(branches)
	}
}

// extend merges parts into s, last first, and lists their properties first to last.
func (s *schema) extend(parts []*schema) {
	var order []string
	for _, part := range parts {
		for name := range part.Properties.all() {
			order = append(order, name)
		}
	}
	for _, part := range slices.Backward(parts) {
		s.merge(part)
	}
	if len(order) > 0 {
		s.Properties.names = distinct(append(order, s.Properties.names...))
	}
}

// finish mends what can be judged only once every part has been merged.
func (w *walker) finish(s *schema, node *yaml.Node) {
	if s.Type.has("array") && s.Items == nil {
		w.problems.mend(node, "an array has no `items`; it takes any values")
		s.Items = &schema{}
	}
	if s.Type.only("array") && len(s.Enum) > 0 && s.Enum[0][0] != '[' {
		w.problems.mend(node, "an array has the `enum` of its items; it is moved to them")
		s.Items.Enum, s.Enum = firstList(s.Items.Enum, s.Enum), nil
	}
	s.Required = distinct(s.Required)
	if w.requests && s.Properties != nil {
		readOnly := func(name string) bool { p := s.property(name); return p != nil && p.readOnly }
		s.Required = slices.DeleteFunc(s.Required, readOnly)
		s.Properties.names = slices.DeleteFunc(s.Properties.names, readOnly)
	}
}
