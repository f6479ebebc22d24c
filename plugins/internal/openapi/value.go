package openapi

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/pb33f/go-yaml"
)

// typedValue is a default or a member of an enum as JSON. YAML's quoting is easy to get
// wrong, as in `enum: [1, 2]` for a string, so a scalar is read as the schema's type if it can be.
func (w *walker) typedValue(node *yaml.Node, t types) json.RawMessage {
	if isScalar(node) && !isNull(node) {
		retyped := *node
		switch {
		case t.only("string"):
			retyped.Tag = "!!str"
		case t.only("integer"), t.only("number"):
			retyped.Tag = "!!float"
		case t.only("boolean"):
			retyped.Tag = "!!bool"
		}
		node = &retyped
	}
	return w.appendValue(nil, node, maxNesting)
}

// appendValue writes node as JSON. Aliases can make a value endless, so it too has a depth and a budget.
func (w *walker) appendValue(out []byte, node *yaml.Node, depth int) []byte {
	switch {
	case isNull(node), depth == 0, !w.spend(len(node.Value) + len(`"",`)):
		return append(out, "null"...)
	case isSequence(node):
		out = append(out, '[')
		for i, element := range elements(node) {
			if i > 0 {
				out = append(out, ',')
			}
			out = w.appendValue(out, element, depth-1)
		}
		return append(out, ']')
	case isMapping(node):
		out = append(out, '{')
		for key, value := range pairs(node) {
			if out[len(out)-1] != '{' {
				out = append(out, ',')
			}
			w.spend(len(key))
			out = w.appendValue(append(appendString(out, key), ':'), value, depth-1)
		}
		return append(out, '}')
	case node.Tag == "!!bool" && (isTrue(node) || isFalse(node)):
		return strconv.AppendBool(out, isTrue(node))
	case (node.Tag == "!!int" || node.Tag == "!!float") && number(node) != "":
		return append(out, number(node)...)
	}
	return appendString(out, node.Value)
}

func appendString(out []byte, s string) []byte {
	quoted, _ := marshal(s) // a string always encodes
	return append(out, quoted...)
}

// number is a scalar as a finite JSON number, or "". Digits that JSON can hold stay as written.
func number(node *yaml.Node) json.Number {
	written := text(node)
	f, err := strconv.ParseFloat(written, 64)
	if err != nil {
		if i, err := strconv.ParseInt(written, 0, 64); err == nil {
			return json.Number(strconv.FormatInt(i, 10))
		}
		return ""
	}
	switch {
	case math.IsInf(f, 0) || math.IsNaN(f):
		return ""
	case json.Valid([]byte(written)):
		return json.Number(written)
	}
	return json.Number(strconv.FormatFloat(f, 'g', -1, 64))
}
