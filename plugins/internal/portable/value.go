package portable

import (
	"encoding/json"
	"strconv"

	"github.com/plugrack/plugrack/plugins/internal/yamlnode"
)

// typedValue is a default or a member of an enum as JSON. YAML's quoting is easy to get
// wrong, as in `enum: [1, 2]` for a string, so a scalar is read as the schema's type if it can be.
func (w *Walker) typedValue(node *yamlnode.Node, t Types) json.RawMessage {
	if node.IsScalar() && !node.IsNull() {
		retyped := *node
		switch {
		case t.Only("string"):
			retyped.Tag = "!!str"
		case t.Only("integer"), t.Only("number"):
			retyped.Tag = "!!float"
		case t.Only("boolean"):
			retyped.Tag = "!!bool"
		}
		node = &retyped
	}
	return w.appendValue(nil, node, maxNesting)
}

// appendValue writes node as JSON. Aliases can make a value endless, so it too has a depth and a budget.
func (w *Walker) appendValue(out []byte, node *yamlnode.Node, depth int) []byte {
	switch {
	case node.IsNull(), depth == 0, !w.spend(len(node.Value) + len(`"",`)):
		return append(out, "null"...)
	case node.IsSequence():
		out = append(out, '[')
		for i, element := range node.Elements() {
			if i > 0 {
				out = append(out, ',')
			}
			out = w.appendValue(out, element, depth-1)
		}
		return append(out, ']')
	case node.IsMapping():
		out = append(out, '{')
		for key, value := range node.Pairs() {
			if out[len(out)-1] != '{' {
				out = append(out, ',')
			}
			w.spend(len(key))
			out = w.appendValue(append(appendString(out, key), ':'), value, depth-1)
		}
		return append(out, '}')
	case node.Tag == "!!bool" && (node.IsTrue() || node.IsFalse()):
		return strconv.AppendBool(out, node.IsTrue())
	case (node.Tag == "!!int" || node.Tag == "!!float") && node.Number() != "":
		return append(out, node.Number()...)
	}
	return appendString(out, node.Value)
}

func appendString(out []byte, s string) []byte {
	quoted, _ := Marshal(s) // a string always encodes
	return append(out, quoted...)
}
