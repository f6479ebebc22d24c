package openapi

import (
	"fmt"
	"iter"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/pb33f/go-yaml"
	"github.com/pb33f/libopenapi/utils"
)

// These functions read a node of any kind, or nil, and find nothing in one of the wrong kind.

// pairs yields a mapping's entries, with YAML's aliases and merges resolved.
func pairs(node *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		if !isMapping(node) {
			return
		}
		content := utils.ResolveMergeNodes(node).Content
		for i := 0; i+1 < len(content); i += 2 {
			if !yield(utils.NodeAlias(content[i]).Value, utils.NodeAlias(content[i+1])) {
				return
			}
		}
	}
}

// field is the value of a key. Of repeated keys the last wins, as in most JSON readers.
func field(node *yaml.Node, key string) (found *yaml.Node) {
	for name, value := range pairs(node) {
		if name == key {
			found = value
		}
	}
	return found
}

func elements(node *yaml.Node) []*yaml.Node {
	if !isSequence(node) {
		return nil
	}
	list := make([]*yaml.Node, len(node.Content))
	for i, element := range node.Content {
		list[i] = utils.NodeAlias(element)
	}
	return list
}

func isMapping(node *yaml.Node) bool  { return node != nil && node.Kind == yaml.MappingNode }
func isSequence(node *yaml.Node) bool { return node != nil && node.Kind == yaml.SequenceNode }
func isScalar(node *yaml.Node) bool   { return node != nil && node.Kind == yaml.ScalarNode }
func isNull(node *yaml.Node) bool     { return node == nil || node.Tag == "!!null" }

func text(node *yaml.Node) string {
	if !isScalar(node) || isNull(node) {
		return ""
	}
	return node.Value
}

// isTrue and isFalse also take the quoted forms, and YAML 1.1's.
func isTrue(node *yaml.Node) bool {
	return strings.EqualFold(text(node), "true") || strings.EqualFold(text(node), "yes")
}

func isFalse(node *yaml.Node) bool {
	return strings.EqualFold(text(node), "false") || strings.EqualFold(text(node), "no")
}

func line(node *yaml.Node) int {
	if node == nil {
		return 0
	}
	return node.Line
}

// references follows $refs inside one document. It never reads a file or the network.
type references struct {
	root     *yaml.Node
	problems *problems
	children map[*yaml.Node]map[string]*yaml.Node // so that a look-up does not scan every component
}

func newReferences(root *yaml.Node, p *problems) *references {
	return &references{root: root, problems: p, children: map[*yaml.Node]map[string]*yaml.Node{}}
}

// target finds what a $ref names. Section is where under components such things are kept.
func (r *references) target(ref *yaml.Node, section string) (*yaml.Node, error) {
	pointer, inside := strings.CutPrefix(text(ref), "#")
	if !inside {
		return nil, fmt.Errorf("$ref %q is outside the document, and is not followed", text(ref))
	}
	if unescaped, err := url.PathUnescape(pointer); err == nil {
		pointer = unescaped
	}
	if node := r.at(pointer); node != nil {
		return node, nil
	}
	meant := "/components/" + section + "/" + path.Base(pointer)
	if node := r.at(meant); node != nil && strings.Count(pointer, "/") <= strings.Count(meant, "/") {
		r.problems.mend(ref, "$ref %q points at nothing; #%s is used", text(ref), meant)
		return node, nil
	}
	return nil, fmt.Errorf("$ref %q points at nothing", text(ref))
}

// at evaluates a JSON pointer.
func (r *references) at(pointer string) *yaml.Node {
	node := r.root
	if pointer == "" {
		return node
	}
	for token := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		node = r.child(node, strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~"))
	}
	return node
}

func (r *references) child(node *yaml.Node, name string) *yaml.Node {
	children, known := r.children[node]
	if !known {
		children = map[string]*yaml.Node{}
		for key, value := range pairs(node) {
			children[key] = value
		}
		for i, element := range elements(node) {
			children[strconv.Itoa(i)] = element
		}
		r.children[node] = children
	}
	return children[name]
}

const maxReferenceChain = 32

// follow returns the object that node is, or that its chain of $refs ends at.
func (r *references) follow(node *yaml.Node, section string) (*yaml.Node, error) {
	for range maxReferenceChain {
		ref := field(node, "$ref")
		if ref == nil {
			return node, nil
		}
		var err error
		if node, err = r.target(ref, section); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("$ref %q leads round in a circle", text(field(node, "$ref")))
}
