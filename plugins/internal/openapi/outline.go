package openapi

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/pb33f/go-yaml"
	"github.com/pb33f/libopenapi/orderedmap"

	"github.com/plugrack/plugrack/plugins/internal/yamlnode"
)

// outliner copies from a document what describes its requests, for libopenapi to model.
//
// One bad reference makes the model drop an operation's parameters, its body or every path,
// and say nothing. The copy has none: they are followed here, where a fault costs one operation
// and names it. It also has no schemas or responses, which are most of the time and memory.
type outliner struct {
	refs      *yamlnode.Resolver
	report    *diagnostics
	originals originals // of the copies in the outline being made
}

// originals are the nodes that copies were made from.
type originals []*yamlnode.Node

// originalKey is the extension in which a copy has the index of its original. The models of both versions keep it.
const originalKey = "x-original"

// of returns the original of the part of a model that has these extensions.
func (o originals) of(extensions *orderedmap.Map[string, *yaml.Node]) *yamlnode.Node {
	if extensions == nil {
		return nil
	}
	index, err := strconv.Atoi((*yamlnode.Node)(extensions.GetOrZero(originalKey)).Text())
	if err != nil {
		return nil
	}
	return o[index]
}

// Numbers of copies: of paths, operations, parameters and bodies. References can multiply them, however small the document.
const (
	outlineCopies    = 1000   // an outline ends with the path that passes this
	maxOutlineCopies = 10_000 // so this bounds one path
	maxCopies        = 100_000
)

var errTooMany = fmt.Errorf("its paths, operations, parameters and bodies are past their limit of %d together, or %d in one path",
	maxCopies, maxOutlineCopies-outlineCopies)

func (o *outliner) isFull() bool { return len(o.originals) > maxOutlineCopies }

func isMethod(key string) bool {
	return slices.Contains([]string{"get", "put", "post", "delete", "options", "head", "patch", "trace"}, key)
}

// outlines gives use the document as several outlines, each with some of its paths.
func (o *outliner) outlines(root *yamlnode.Node, use func(*yamlnode.Node, originals) error) error {
	outline, paths := o.start(root)
	copies := 0
	for key, path := range o.paths(root) {
		if len(o.originals) > outlineCopies && len(paths.Content) > 0 {
			if err := use(outline, o.originals); err != nil {
				return err
			}
			copies += len(o.originals)
			outline, paths = o.start(root)
		}
		paths.Put(key, o.pathItem(path.template, path.item))
		if o.isFull() || copies+len(o.originals) > maxCopies {
			return errTooMany
		}
	}
	return use(outline, o.originals)
}

// start copies the keys of both versions, since each model passes over those of the other.
func (o *outliner) start(root *yamlnode.Node) (outline, paths *yamlnode.Node) {
	o.originals = nil
	outline = o.copy(root, "host", "basePath")
	copyLists(outline, root, "schemes", "consumes")
	outline.Put("servers", o.servers(root))
	paths = yamlnode.Mapping()
	outline.Put("paths", paths)
	return outline, paths
}

type pathEntry struct {
	template string
	item     *yamlnode.Node
}

// paths yields each path with a key of its own.
func (o *outliner) paths(root *yamlnode.Node) iter.Seq2[string, pathEntry] {
	return func(yield func(string, pathEntry) bool) {
		seen := map[string]int{}
		// Azure lists apart the paths that differ only in their queries.
		for _, section := range []string{"paths", "x-ms-paths"} {
			for template, node := range root.Field(section).Pairs() {
				if strings.HasPrefix(template, "x-") {
					continue
				}
				item, err := o.refs.Follow(node, "pathItems")
				if err != nil {
					o.report.skip(node, template, err)
					continue
				}
				key := template
				seen[template]++
				if seen[template] > 1 {
					o.report.repair(node, "a path is listed twice; the operations of both are kept")
					key += "#" + strconv.Itoa(seen[template]) // which no call sends
				}
				if !yield(key, pathEntry{template: template, item: item}) {
					return
				}
			}
		}
	}
}

func (o *outliner) pathItem(path string, item *yamlnode.Node) *yamlnode.Node {
	out := o.copy(item, "summary", "description")
	out.Put("servers", o.servers(item))
	shared, sharedErr := o.parameters(item)
	out.Put("parameters", shared)
	for key, node := range item.Pairs() {
		method := strings.ToLower(key)
		label := operationLabel(node.Field("operationId").Text(), key, path)
		switch {
		case !isMethod(method):
			if !strings.HasPrefix(key, "x-") && (node.Field("responses") != nil || node.Field("operationId") != nil) {
				o.report.skip(node, label, fmt.Errorf("%q is not an HTTP method", key))
			}
		case out.Field(method) != nil:
			o.report.skip(node, label, errors.New("its path has that method twice"))
		default:
			operation, err := o.operation(node)
			if err := errors.Join(sharedErr, err); err != nil {
				o.report.skip(node, label, err)
				continue
			}
			out.Put(method, operation)
		}
	}
	return out
}

func operationLabel(id, method, path string) string {
	label := strings.ToUpper(method) + " " + path
	if id == "" {
		return label
	}
	return id + " (" + label + ")"
}

func (o *outliner) operation(node *yamlnode.Node) (*yamlnode.Node, error) {
	node, err := o.refs.Follow(node, "operations")
	if err != nil {
		return nil, err
	}
	if !node.IsMapping() {
		return nil, errors.New("it is not an object")
	}
	out := o.copy(node, "operationId", "summary", "description")
	copyFlags(out, node, "deprecated")
	copyLists(out, node, "consumes")
	out.Put("servers", o.servers(node))
	parameters, err := o.parameters(node)
	if err != nil {
		return nil, err
	}
	out.Put("parameters", parameters)

	body, err := o.refs.Follow(node.Field("requestBody"), "requestBodies")
	if err != nil {
		return nil, fmt.Errorf("its body's %w", err)
	}
	if body.IsMapping() {
		outBody := o.copy(body)
		copyFlags(outBody, body, "required")
		outBody.Put("content", o.content(body))
		out.Put("requestBody", outBody)
	}
	return out, nil
}

func (o *outliner) parameters(owner *yamlnode.Node) (*yamlnode.Node, error) {
	list := owner.Field("parameters")
	if list.IsMapping() && len(list.Content) > 0 {
		return nil, errors.New("`parameters` is not a list")
	}
	var out []*yamlnode.Node
	for _, written := range list.Elements() {
		node, err := o.refs.Follow(written, "parameters")
		switch {
		case o.isFull():
			return nil, errTooMany
		case err != nil:
			return nil, fmt.Errorf("a parameter's %w", err)
		case node.Field("name").Text() == "":
			return nil, errors.New("a parameter has no name")
		}
		parameter := o.copy(node, "name", "in", "style", "collectionFormat")
		copyFlags(parameter, node, "required", "deprecated", "explode", "allowReserved")
		parameter.Put("content", o.content(node))
		out = append(out, parameter)
	}
	return yamlnode.Sequence(out), nil
}

func (o *outliner) content(owner *yamlnode.Node) *yamlnode.Node {
	content := owner.Field("content")
	if !content.IsMapping() {
		return nil
	}
	out := yamlnode.Mapping()
	for mediaType, media := range content.Pairs() {
		if o.isFull() {
			break
		}
		encodings := yamlnode.Mapping()
		for name, node := range media.Field("encoding").Pairs() {
			encoding := o.copy(node, "style", "contentType")
			copyFlags(encoding, node, "explode", "allowReserved")
			encodings.Put(name, encoding)
		}
		outMedia := o.copy(media)
		outMedia.Put("encoding", encodings)
		out.Put(mediaType, outMedia)
	}
	return out
}

// servers fills in each server's variables, which leaves only its URL.
func (o *outliner) servers(owner *yamlnode.Node) *yamlnode.Node {
	var out []*yamlnode.Node
	for _, server := range owner.Field("servers").OneOrMany() {
		address := server.Field("url").Text() + server.Text() // the second is a list of bare URLs
		if address == "" || o.isFull() {
			continue
		}
		var defaults []string
		for name, variable := range server.Field("variables").Pairs() {
			defaults = append(defaults, "{"+name+"}", variable.Field("default").Text())
		}
		outServer := o.copy(server)
		outServer.Put("url", yamlnode.String(strings.NewReplacer(defaults...).Replace(address)))
		out = append(out, outServer)
	}
	return yamlnode.Sequence(out)
}

// copy starts a copy of node with those of keys that hold text.
func (o *outliner) copy(node *yamlnode.Node, keys ...string) *yamlnode.Node {
	out := yamlnode.Mapping()
	out.Put(originalKey, yamlnode.String(strconv.Itoa(len(o.originals))))
	o.originals = append(o.originals, node)
	for _, key := range keys {
		if value := node.Field(key).Text(); value != "" {
			out.Put(key, yamlnode.String(value))
		}
	}
	return out
}

func copyFlags(out, node *yamlnode.Node, keys ...string) {
	for _, key := range keys {
		if value := node.Field(key); value.IsTrue() || value.IsFalse() {
			out.Put(key, yamlnode.Bool(value.IsTrue()))
		}
	}
}

func copyLists(out, node *yamlnode.Node, keys ...string) {
	const longest = 100 // a list that many operations share is copied for each
	for _, key := range keys {
		var texts []*yamlnode.Node
		elements := node.Field(key).OneOrMany()
		for _, element := range elements[:min(len(elements), longest)] {
			texts = append(texts, yamlnode.String(element.Text()))
		}
		out.Put(key, yamlnode.Sequence(texts))
	}
}
