package openapi

import (
	"encoding/json"
	"math"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/pb33f/go-yaml"
)

// subschemas are the keywords of a schema that lead to other schemas.
type subschemas struct {
	ref, allOf, oneOf, anyOf *yaml.Node
	items, prefixItems       *yaml.Node
	properties, additional   *yaml.Node
	nullable, patterned      bool
}

// keywords reads into s all that node says of the value itself, and returns the rest.
func (w *walker) keywords(s *schema, node *yaml.Node) (k subschemas) {
	s.Type = w.types(field(node, "type")) // first, since the values below are read by it
	for key, value := range pairs(node) {
		w.spend(1)
		switch key {
		case "$ref":
			k.ref = value
		case "allOf":
			k.allOf = value
		case "oneOf":
			k.oneOf = value
		case "anyOf":
			k.anyOf = value
		case "items":
			k.items = value
		case "prefixItems":
			k.prefixItems = value
		case "properties":
			k.properties = value
		case "additionalProperties":
			k.additional = value
		case "patternProperties":
			k.patterned = true
		case "nullable", "x-nullable":
			k.nullable = isTrue(value)
		case "required":
			w.required(s, value)
		default:
			w.note(s, key, value)
			w.bound(s, key, value)
		}
	}
	// OpenAPI 3.0 marks a bound as exclusive with a boolean.
	if s.Minimum != "" && isTrue(field(node, "exclusiveMinimum")) {
		s.ExclusiveMinimum, s.Minimum = s.Minimum, ""
	}
	if s.Maximum != "" && isTrue(field(node, "exclusiveMaximum")) {
		s.ExclusiveMaximum, s.Maximum = s.Maximum, ""
	}
	switch {
	case len(s.Type) > 0:
	case isMapping(k.properties):
		s.Type = types{"object"}
	case !isNull(k.items):
		s.Type = types{"array"}
	}
	return k
}

func (w *walker) note(s *schema, key string, value *yaml.Node) {
	switch key {
	case "title":
		s.Title = w.text(value)
	case "description":
		s.Description = w.text(value)
	case "format":
		s.Format = w.text(value)
	case "deprecated":
		s.Deprecated = isTrue(value)
	case "readOnly":
		s.readOnly = isTrue(value)
	case "default":
		s.Default = w.typedValue(value, s.Type)
	case "example":
		if isScalar(value) && !isNull(value) {
			s.Examples = append(s.Examples, w.typedValue(value, s.Type))
		}
	case "examples":
		for _, example := range elements(value) {
			w.note(s, "example", example)
		}
	}
}

func (w *walker) bound(s *schema, key string, value *yaml.Node) {
	switch key {
	case "enum":
		w.enum(s, value)
	case "const":
		s.Const = w.typedValue(value, s.Type)
	case "pattern":
		s.Pattern = w.pattern(value)
	case "uniqueItems":
		s.UniqueItems = isTrue(value)
	case "minimum":
		s.Minimum = w.limit(key, value, anyNumber)
	case "maximum":
		s.Maximum = w.limit(key, value, anyNumber)
	case "exclusiveMinimum":
		s.ExclusiveMinimum = number(value)
	case "exclusiveMaximum":
		s.ExclusiveMaximum = number(value)
	case "multipleOf":
		s.MultipleOf = w.limit(key, value, func(f float64) bool { return f > 0 })
	case "minLength":
		s.MinLength = w.count(key, value)
	case "maxLength":
		s.MaxLength = w.count(key, value)
	case "minItems":
		s.MinItems = w.count(key, value)
	case "maxItems":
		s.MaxItems = w.count(key, value)
	case "minProperties":
		s.MinProperties = w.count(key, value)
	case "maxProperties":
		s.MaxProperties = w.count(key, value)
	}
}

func (w *walker) text(node *yaml.Node) string {
	w.spend(len(text(node)) + len(`"description":"",`))
	return strings.TrimSpace(text(node))
}

func (w *walker) required(s *schema, node *yaml.Node) {
	s.mandatory = s.mandatory || isTrue(node)
	for _, name := range elements(node) {
		if text(name) != "" && w.spend(len(name.Value)) {
			s.Required = append(s.Required, name.Value)
		}
	}
}

func (w *walker) enum(s *schema, node *yaml.Node) {
	for _, member := range elements(node) {
		s.Enum = append(s.Enum, w.typedValue(member, s.Type))
	}
	if s.Enum = distinct(s.Enum); len(s.Enum) == 0 {
		w.problems.mend(node, "an `enum` lists no values; it is left out")
	}
}

func (w *walker) types(node *yaml.Node) (names types) {
	if isNull(node) {
		return nil
	}
	for _, written := range firstList(elements(node), []*yaml.Node{node}) {
		name := typeName(written.Value)
		switch {
		case !w.spend(1):
			return nil
		case name == "":
			w.problems.mend(written, "%q is not a type; any value is taken", written.Value)
			return nil
		case name != written.Value:
			w.problems.mend(written, "%q is not a type; it is read as %s", written.Value, name)
		}
		names = append(names, name)
	}
	return distinct(names)
}

// typeName is the JSON type that people mean by name, or "".
func typeName(name string) string {
	if strings.HasSuffix(name, "[]") {
		return "array"
	}
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "string", "str", "text", "date", "datetime", "date-time", "uuid", "url", "uri", "email", "file":
		return "string"
	case "integer", "int", "int32", "int64", "long":
		return "integer"
	case "number", "float", "double", "decimal", "numeric":
		return "number"
	case "boolean", "bool":
		return "boolean"
	case "array", "list":
		return "array"
	case "object", "dict", "map":
		return "object"
	case "null", "none":
		return "null"
	}
	return ""
}

func anyNumber(float64) bool { return true }

func (w *walker) limit(key string, node *yaml.Node, valid func(float64) bool) json.Number {
	if n := number(node); n != "" && valid(float(n)) {
		w.spend(len(key) + len(n))
		return n
	}
	if !isNull(node) {
		w.problems.mend(node, "`%s` cannot be %q; it is left out", key, node.Value)
	}
	return ""
}

func (w *walker) count(key string, node *yaml.Node) json.Number {
	n := w.limit(key, node, func(f float64) bool { return f >= 0 && f == math.Trunc(f) })
	if n == "" || float(n) > math.MaxInt32 { // no call comes near, and validators refuse it
		return ""
	}
	return json.Number(strconv.Itoa(int(float(n))))
}

func (w *walker) pattern(node *yaml.Node) string {
	pattern := text(node)
	if !w.spend(len(pattern)) {
		return ""
	}
	if strings.HasPrefix(pattern, "/^") && strings.HasSuffix(pattern, "/") {
		w.problems.mend(node, "a pattern is written between slashes; they are dropped")
		pattern = pattern[1 : len(pattern)-1]
	}
	portable, known := w.patterns[pattern]
	if !known {
		portable = isPortable(pattern)
		w.patterns[pattern] = portable
	}
	if !portable {
		w.problems.mend(node, "the pattern %q does not compile everywhere; it is left out", pattern)
		return ""
	}
	return pattern
}

// isPortable reports whether both Go, which checks calls, and JavaScript, whose
// dialect JSON Schema uses, can read a pattern.
func isPortable(pattern string) bool {
	for _, onlyGo := range []string{"(?i", "(?m", "(?s", "(?U", "(?P", `\A`, `\z`, `\Q`, "[[:"} {
		if strings.Contains(pattern, onlyGo) {
			return false
		}
	}
	_, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil
}
