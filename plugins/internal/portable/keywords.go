package portable

import (
	"encoding/json"
	"math"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/lists"
	"github.com/plugrack/plugrack/plugins/internal/yamlnode"
)

// subschemas are the keywords of a schema that lead to other schemas.
type subschemas struct {
	ref, allOf, oneOf, anyOf *yamlnode.Node
	items, prefixItems       *yamlnode.Node
	properties, additional   *yamlnode.Node
	nullable, patterned      bool
}

// keywords reads into s all that node says of the value itself, and returns the rest.
func (w *Walker) keywords(s *Schema, node *yamlnode.Node) (k subschemas) {
	s.Type = w.types(node.Field("type")) // first, since the values below are read by it
	for key, value := range node.Pairs() {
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
			k.nullable = value.IsTrue()
		case "required":
			w.required(s, value)
		default:
			w.annotation(s, key, value)
			w.bound(s, key, value)
		}
	}
	// OpenAPI 3.0 marks a bound as exclusive with a boolean.
	if s.Minimum != "" && node.Field("exclusiveMinimum").IsTrue() {
		s.ExclusiveMinimum = s.Minimum
		s.Minimum = ""
	}
	if s.Maximum != "" && node.Field("exclusiveMaximum").IsTrue() {
		s.ExclusiveMaximum = s.Maximum
		s.Maximum = ""
	}
	if node.Field("type").Text() == "file" { // Swagger 2.0
		s.Format = "binary"
	}
	switch {
	case len(s.Type) > 0:
	case k.properties.IsMapping():
		s.Type = Types{"object"}
	case !k.items.IsNull():
		s.Type = Types{"array"}
	}
	return k
}

func (w *Walker) annotation(s *Schema, key string, value *yamlnode.Node) {
	switch key {
	case "title":
		s.Title = w.text(value)
	case "description":
		s.Description = w.text(value)
	case "format":
		s.Format = w.text(value)
	case "contentMediaType":
		s.ContentMediaType = w.text(value)
	case "contentEncoding":
		s.ContentEncoding = w.text(value)
	case "deprecated":
		s.Deprecated = value.IsTrue()
	case "readOnly":
		s.readOnly = value.IsTrue()
	case "default":
		s.Default = w.typedValue(value, s.Type)
	case "example":
		if value.IsScalar() && !value.IsNull() {
			s.Examples = append(s.Examples, w.typedValue(value, s.Type))
		}
	case "examples":
		for _, example := range value.Elements() {
			w.annotation(s, "example", example)
		}
	}
}

func (w *Walker) bound(s *Schema, key string, value *yamlnode.Node) {
	switch key {
	case "enum":
		w.enum(s, value)
	case "const":
		s.Const = w.typedValue(value, s.Type)
	case "pattern":
		s.Pattern = w.pattern(value)
	case "uniqueItems":
		s.UniqueItems = value.IsTrue()
	case "minimum":
		s.Minimum = w.limit(key, value, anyNumber)
	case "maximum":
		s.Maximum = w.limit(key, value, anyNumber)
	case "exclusiveMinimum":
		s.ExclusiveMinimum = value.Number()
	case "exclusiveMaximum":
		s.ExclusiveMaximum = value.Number()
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

func (w *Walker) text(node *yamlnode.Node) string {
	w.spend(len(node.Text()) + len(`"description":"",`))
	return strings.TrimSpace(node.Text())
}

func (w *Walker) required(s *Schema, node *yamlnode.Node) {
	s.mandatory = s.mandatory || node.IsTrue()
	for _, name := range node.Elements() {
		if name.Text() != "" && w.spend(len(name.Value)) {
			s.Required = append(s.Required, name.Value)
		}
	}
}

func (w *Walker) enum(s *Schema, node *yamlnode.Node) {
	for _, member := range node.Elements() {
		s.Enum = append(s.Enum, w.typedValue(member, s.Type))
	}
	s.Enum = lists.Distinct(s.Enum)
	if len(s.Enum) == 0 {
		w.warn(node, "an `enum` lists no values; it is left out")
	}
}

func (w *Walker) types(node *yamlnode.Node) (names Types) {
	for _, written := range node.OneOrMany() {
		name := typeName(written.Value)
		switch {
		case !w.spend(1):
			return nil
		case name == "":
			w.warn(written, "%q is not a type; any value is taken", written.Value)
			return nil
		case name != written.Value && written.Value != "file":
			w.warn(written, "%q is not a type; it is read as %s", written.Value, name)
		}
		names = append(names, name)
	}
	return lists.Distinct(names)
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

func (w *Walker) limit(key string, node *yamlnode.Node, valid func(float64) bool) json.Number {
	if n := node.Number(); n != "" && valid(float(n)) {
		w.spend(len(key) + len(n))
		return n
	}
	if !node.IsNull() {
		w.warn(node, "`%s` cannot be %q; it is left out", key, node.Value)
	}
	return ""
}

func (w *Walker) count(key string, node *yamlnode.Node) json.Number {
	n := w.limit(key, node, func(f float64) bool { return f >= 0 && f == math.Trunc(f) })
	if n == "" || float(n) > math.MaxInt32 { // no call comes near, and validators refuse it
		return ""
	}
	return json.Number(strconv.Itoa(int(float(n))))
}

func (w *Walker) pattern(node *yamlnode.Node) string {
	pattern := node.Text()
	if !w.spend(len(pattern)) {
		return ""
	}
	if strings.HasPrefix(pattern, "/^") && strings.HasSuffix(pattern, "/") {
		w.warn(node, "a pattern is written between slashes; they are dropped")
		pattern = pattern[1 : len(pattern)-1]
	}
	portable, known := w.patterns[pattern]
	if !known {
		portable = isPortable(pattern)
		w.patterns[pattern] = portable
	}
	if !portable {
		w.warn(node, "the pattern %q does not compile everywhere; it is left out", pattern)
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
