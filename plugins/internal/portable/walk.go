package portable

import (
	"cmp"
	"errors"
	"slices"

	"github.com/plugrack/plugrack/plugins/internal/lists"
	"github.com/plugrack/plugrack/plugins/internal/yamlnode"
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

// Walker turns a document's schemas into self-contained ones.
type Walker struct {
	// SkipReadOnly leaves out the properties that a server sets, as OpenAPI's requests do.
	SkipReadOnly bool

	refs     *yamlnode.Resolver
	warn     yamlnode.Warn
	patterns map[string]bool         // whether each is portable
	active   map[*yamlnode.Node]bool // the schemas being walked, to see a cycle
	budget   int                     // what is left of this attempt's
	cut      bool                    // this attempt has left properties out
	spent    int                     // by every attempt so far
}

// NewWalker returns a Walker that tells warn of each mistake that it repairs.
func NewWalker(refs *yamlnode.Resolver, warn yamlnode.Warn) *Walker {
	return &Walker{refs: refs, warn: warn, patterns: map[string]bool{}, active: map[*yamlnode.Node]bool{}}
}

// Spent is the work done so far, in about the bytes of JSON that it wrote.
func (w *Walker) Spent() int { return w.spent }

// Fit returns what build makes at the greatest depth of objects that fits a tool's budget,
// and whether that has cut any properties.
func Fit[T any](w *Walker, build func(depth int) T) (best T, cut bool, err error) {
	attempt := func(depth, budget int) (T, bool) {
		w.budget = budget
		w.cut = false
		result := build(depth)
		w.spent += budget - w.budget
		return result, w.budget >= 0
	}
	whole, fits := attempt(maxNesting, toolBudget)
	if fits {
		return whole, false, nil
	}
	best, fits = attempt(1, maxToolBudget)
	if !fits {
		return best, false, errTooLarge
	}
	if !w.cut { // it is only wide
		return best, false, nil
	}
	for depth := 2; depth < maxNesting; depth++ {
		deeper, fits := attempt(depth, toolBudget)
		if !fits {
			break
		}
		best = deeper
	}
	return best, true, nil
}

// Annotate gives s the description and the example that are written beside it, as on a parameter.
func (w *Walker) Annotate(s *Schema, owner *yamlnode.Node) {
	s.Description = cmp.Or(w.text(owner.Field("description")), s.Description)
	if len(s.Examples) == 0 {
		w.annotation(s, "example", owner.Field("example"))
	}
}

// spend reports whether the budget covers size.
func (w *Walker) spend(size int) bool {
	w.budget -= size
	return w.budget >= 0
}

// Schema converts node, with the properties of objects down to depth.
func (w *Walker) Schema(node *yamlnode.Node, depth int) *Schema {
	s := w.unfinished(node, depth)
	w.finish(s, node)
	return s
}

// unfinished is a schema that may yet be merged with others, which supply what it lacks.
func (w *Walker) unfinished(node *yamlnode.Node, depth int) *Schema {
	s := &Schema{}
	if !w.spend(schemaCost) {
		return s
	}
	if !node.IsMapping() {
		w.shorthand(s, node)
		return s
	}
	k := w.keywords(s, node)
	if w.active[node] || len(w.active) >= maxNesting {
		if s.Type.has("array") {
			s.Items = &Schema{}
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
		s.Required = nil
		w.cut = w.cut || k.properties.IsMapping()
	}
	w.combine(s, k, depth)
	if k.nullable {
		s.allowNull()
	}
	return s
}

// shorthand reads what stands in place of a schema: a boolean, or by mistake a type's name.
func (w *Walker) shorthand(s *Schema, node *yamlnode.Node) {
	if node.IsNull() || node.IsTrue() || node.IsFalse() {
		return
	}
	if name := typeName(node.Text()); name != "" {
		s.Type = Types{name}
		w.warn(node, "a schema is only the name of a type; it is read as {type: %s}", name)
		return
	}
	w.warn(node, "a schema is not an object; it takes any value")
}

func (w *Walker) array(s *Schema, k subschemas, depth int) {
	tuple := k.prefixItems.Elements()
	if list := k.items.Elements(); len(list) == 1 {
		k.items = list[0]
	} else if k.items.IsSequence() {
		tuple = list // as drafts before 2020-12 wrote it
		k.items = nil
	}
	for _, item := range tuple {
		s.PrefixItems = append(s.PrefixItems, w.Schema(item, depth))
	}
	if !k.items.IsNull() || len(tuple) > 0 {
		s.Items = w.Schema(k.items, depth)
	}
}

func (w *Walker) object(s *Schema, k subschemas, depth int) {
	for name, node := range k.properties.Pairs() {
		if !w.spend(len(name)) {
			return
		}
		if name == "required" && node.IsSequence() {
			w.warn(node, "a `required` list is among the properties; it is read as the object's")
			w.required(s, node)
			continue
		}
		property := w.Schema(node, depth)
		if property.mandatory {
			w.warn(node, "a property has `required: true`; it is added to its object's `required` list")
			s.Required = append(s.Required, name)
		}
		s.setProperty(name, property)
	}
	switch {
	case k.additional.IsNull():
	case k.patterned:
		s.Additional = &additional{allowed: true} // the patterns that said which names are not kept
	case k.additional.IsMapping():
		s.Additional = &additional{allowed: true, schema: w.Schema(k.additional, depth)}
	default:
		s.Additional = &additional{allowed: !k.additional.IsFalse()}
	}
}

// combine merges in the $ref and allOf, and adds the choices.
func (w *Walker) combine(s *Schema, k subschemas, depth int) {
	if k.ref != nil {
		if target, err := w.refs.Target(k.ref, "schemas"); err != nil {
			w.warn(k.ref, "%v; any value is taken in its place", err)
		} else {
			s.merge(w.unfinished(target, depth))
		}
	}
	// A later part refines an earlier one, so its values win.
	parts := make([]*Schema, 0, len(k.allOf.Elements()))
	for _, node := range k.allOf.Elements() {
		parts = append(parts, w.unfinished(node, depth))
	}
	s.extend(parts)
	for _, choice := range []*yamlnode.Node{k.oneOf, k.anyOf} {
		var branches []*Schema
		for _, node := range choice.Elements() {
			branches = append(branches, w.Schema(node, depth))
		}
		s.addChoice(branches)
	}
}

// extend merges parts into s, last first, and lists their properties first to last.
func (s *Schema) extend(parts []*Schema) {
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
		s.Properties.names = lists.Distinct(append(order, s.Properties.names...))
	}
}

// finish repairs what can be judged only once every part has been merged.
func (w *Walker) finish(s *Schema, node *yamlnode.Node) {
	if s.Type.has("array") && s.Items == nil {
		w.warn(node, "an array has no `items`; it takes any values")
		s.Items = &Schema{}
	}
	if s.Type.Only("array") && len(s.Enum) > 0 && s.Enum[0][0] != '[' {
		w.warn(node, "an array has the `enum` of its items; it is moved to them")
		s.Items.Enum = firstList(s.Items.Enum, s.Enum)
		s.Enum = nil
	}
	s.Required = lists.Distinct(s.Required)
	if w.SkipReadOnly && s.Properties != nil {
		readOnly := func(name string) bool {
			p := s.property(name)
			return p != nil && p.readOnly
		}
		s.Required = slices.DeleteFunc(s.Required, readOnly)
		s.Properties.names = slices.DeleteFunc(s.Properties.names, readOnly)
	}
}
