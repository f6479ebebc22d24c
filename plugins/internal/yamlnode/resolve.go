package yamlnode

import (
	"fmt"
	"net/url"
	"path"
	"strconv"
	"strings"
)

// OpenFile returns the root of the file that a $ref in the file called from names.
// For a target of "", that is the root of from itself.
type OpenFile func(from, target string) (*Node, error)

// Only is the OpenFile of a document that has one file.
func Only(root *Node) OpenFile {
	return func(_, target string) (*Node, error) {
		if target != "" {
			return nil, fmt.Errorf("%s is outside the document", target)
		}
		return root, nil
	}
}

// Resolver follows $refs.
type Resolver struct {
	open     OpenFile
	warn     Warn
	children map[*Node]map[string]*Node // so that a look-up does not scan every component
}

// NewResolver returns a Resolver that reads nothing but what open gives it.
func NewResolver(open OpenFile, warn Warn) *Resolver {
	return &Resolver{open: open, warn: warn, children: map[*Node]map[string]*Node{}}
}

// Target finds what a $ref names. If that is missing, it takes the component of the same name in section.
func (r *Resolver) Target(ref *Node, section string) (*Node, error) {
	if ref.Text() == "" {
		return nil, fmt.Errorf("$ref %q points at nothing", "")
	}
	from, _ := ref.Position()
	file, pointer, _ := strings.Cut(ref.Text(), "#")
	root, err := r.open(from, file)
	if err != nil {
		return nil, fmt.Errorf("$ref %q is not followed: %w", ref.Text(), err)
	}
	if unescaped, err := url.PathUnescape(pointer); err == nil {
		pointer = unescaped
	}
	if node := r.at(root, pointer); node != nil {
		return node, nil
	}
	meant := "/components/" + section + "/" + path.Base(pointer)
	if node := r.at(root, meant); node != nil && strings.Count(pointer, "/") <= strings.Count(meant, "/") {
		r.warn(ref, "$ref %q points at nothing; #%s is used", ref.Text(), meant)
		return node, nil
	}
	return nil, fmt.Errorf("$ref %q points at nothing", ref.Text())
}

// at evaluates a JSON pointer.
func (r *Resolver) at(node *Node, pointer string) *Node {
	if pointer == "" {
		return node
	}
	for token := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		node = r.Child(node, strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~"))
	}
	return node
}

// Child is a mapping's value or a sequence's element. Unlike Field, it is quick to repeat on a large node.
func (r *Resolver) Child(node *Node, name string) *Node {
	children, known := r.children[node]
	if !known {
		children = map[string]*Node{}
		for key, value := range node.Pairs() {
			children[key] = value
		}
		for i, element := range node.Elements() {
			children[strconv.Itoa(i)] = element
		}
		r.children[node] = children
	}
	return children[name]
}

const maxReferenceChain = 32

// Follow returns the object that node is, or that its chain of $refs ends at.
func (r *Resolver) Follow(node *Node, section string) (*Node, error) {
	for range maxReferenceChain {
		ref := node.Field("$ref")
		if ref == nil {
			return node, nil
		}
		target, err := r.Target(ref, section)
		if err != nil {
			return nil, err
		}
		node = target
	}
	return nil, fmt.Errorf("$ref %q leads round in a circle", node.Field("$ref").Text())
}
