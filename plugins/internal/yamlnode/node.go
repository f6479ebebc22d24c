// Package yamlnode reads a JSON or YAML document as a tree, and follows its $refs.
package yamlnode

import (
	"encoding/json"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/pb33f/go-yaml"
	"github.com/pb33f/libopenapi/utils"
)

// Node is a value in a document. Its methods take a node of any kind, or nil,
// and find nothing in one of the wrong kind.
type Node yaml.Node

// Warn reports a mistake at a node, and what was done about it.
type Warn func(at *Node, format string, args ...any)

// Pairs yields a mapping's entries, with YAML's aliases and merges resolved.
func (n *Node) Pairs() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		if !n.IsMapping() {
			return
		}
		content := utils.ResolveMergeNodes((*yaml.Node)(n)).Content
		for i := 0; i+1 < len(content); i += 2 {
			if !yield(utils.NodeAlias(content[i]).Value, (*Node)(utils.NodeAlias(content[i+1]))) {
				return
			}
		}
	}
}

// Field is the value of a key. Of repeated keys the last wins, as in most JSON readers.
func (n *Node) Field(key string) (found *Node) {
	for name, value := range n.Pairs() {
		if name == key {
			found = value
		}
	}
	return found
}

// Elements are those of a sequence.
func (n *Node) Elements() []*Node {
	if !n.IsSequence() {
		return nil
	}
	list := make([]*Node, len(n.Content))
	for i, element := range n.Content {
		list[i] = (*Node)(utils.NodeAlias(element))
	}
	return list
}

// OneOrMany is Elements, where a lone value stands for a list of one.
func (n *Node) OneOrMany() []*Node {
	if n.IsSequence() || n.IsNull() {
		return n.Elements()
	}
	return []*Node{n}
}

// IsMapping reports whether n is an object.
func (n *Node) IsMapping() bool { return n != nil && n.Kind == yaml.MappingNode }

// IsSequence reports whether n is a list.
func (n *Node) IsSequence() bool { return n != nil && n.Kind == yaml.SequenceNode }

// IsScalar reports whether n is a single value.
func (n *Node) IsScalar() bool { return n != nil && n.Kind == yaml.ScalarNode }

// IsNull reports whether n is null or absent.
func (n *Node) IsNull() bool { return n == nil || n.Tag == "!!null" }

// Text is a scalar as it is written.
func (n *Node) Text() string {
	if !n.IsScalar() || n.IsNull() {
		return ""
	}
	return n.Value
}

// IsTrue also takes a quoted "true", and YAML 1.1's yes.
func (n *Node) IsTrue() bool {
	return strings.EqualFold(n.Text(), "true") || strings.EqualFold(n.Text(), "yes")
}

// IsFalse also takes a quoted "false", and YAML 1.1's no.
func (n *Node) IsFalse() bool {
	return strings.EqualFold(n.Text(), "false") || strings.EqualFold(n.Text(), "no")
}

// Number is a scalar as a finite JSON number, or "". Digits that JSON can hold stay as written.
func (n *Node) Number() json.Number {
	written := n.Text()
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

// Position is where n is written. It is zero for a node that was not parsed.
func (n *Node) Position() (file string, line int) {
	if n == nil {
		return "", 0
	}
	return n.FootComment, n.Line
}

// setFile records the file of each node in a comment field, which nothing else reads.
// A table beside the tree would take a quarter as much memory again.
func (n *Node) setFile(name string) {
	n.FootComment = name
	for _, child := range n.Content {
		(*Node)(child).setFile(name)
	}
}

// Put adds an entry to a mapping, unless value is nil.
func (n *Node) Put(key string, value *Node) {
	if value == nil {
		return
	}
	name := String(key)
	name.Line = len(n.Content) + 1 // libopenapi orders entries by their lines
	n.Content = append(n.Content, (*yaml.Node)(name), (*yaml.Node)(value))
}

// Mapping makes an empty object.
func Mapping() *Node { return &Node{Kind: yaml.MappingNode, Tag: "!!map"} }

// Sequence makes a list, or returns nil for no elements.
func Sequence(elements []*Node) *Node {
	if len(elements) == 0 {
		return nil
	}
	list := &Node{Kind: yaml.SequenceNode, Tag: "!!seq"}
	for _, element := range elements {
		list.Content = append(list.Content, (*yaml.Node)(element))
	}
	return list
}

// String makes a string.
func String(value string) *Node { return &Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value} }

// Bool makes a boolean.
func Bool(value bool) *Node {
	return &Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: strconv.FormatBool(value)}
}
