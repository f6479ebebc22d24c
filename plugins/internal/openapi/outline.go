package openapi

import (
	"errors"
	"fmt"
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
	refs    *yamlnode.Resolver
	report  *diagnostics
	sources []*yamlnode.Node // each copy's original
}

// sourceKey is the extension in which a copy has the index of its original. The models of both versions keep it.
const sourceKey = "x-source"

// source is the original of the part of the model that has these extensions.
func (o *outliner) source(extensions *orderedmap.Map[string, *yaml.Node]) *yamlnode.Node {
	if extensions == nil {
		return nil
	}
	index, err := strconv.Atoi((*yamlnode.Node)(extensions.GetOrZero(sourceKey)).Text())
	if err != nil {
		return nil
	}
	return o.sources[index]
}

// maxCopies bounds the model, which takes kilobytes for each part, however small the document.
const maxCopies = 50_000

var errTooMany = fmt.Errorf("its paths, operations, parameters and bodies are past their limit of %d together", maxCopies)

func isMethod(key string) bool {
	return slices.Contains([]string{"get", "put", "post", "delete", "options", "head", "patch", "trace"}, key)
}

// document copies the keys of both versions, since each model passes over those of the other.
func (o *outliner) document(root *yamlnode.Node) (*yamlnode.Node, error) {
	out := o.copy(root, "host", "basePath")
	copyLists(out, root, "schemes", "consumes")
	out.Put("servers", o.servers(root))
	paths := yamlnode.Mapping()
	seen := map[string]int{}
	// Azure lists apart the paths that differ only in their queries.
	for _, section := range []string{"paths", "x-ms-paths"} {
		for path, node := range root.Field(section).Pairs() {
			if strings.HasPrefix(path, "x-") {
				continue
			}
			item, err := o.refs.Follow(node, "pathItems")
			if err != nil {
				o.report.skip(node, path, err)
				continue
			}
			key := path
			seen[path]++
			if seen[path] > 1 {
				o.report.repair(node, "a path is listed twice; the operations of both are kept")
				key += "#" + strconv.Itoa(seen[path]) // which no call sends
			}
			paths.Put(key, o.pathItem(path, item))
			if len(o.sources) > maxCopies {
				return nil, errTooMany
			}
		}
	}
	out.Put("paths", paths)
	return out, nil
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
		case len(o.sources) > maxCopies:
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
		if len(o.sources) > maxCopies {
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
		if address == "" {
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
	out.Put(sourceKey, yamlnode.String(strconv.Itoa(len(o.sources))))
	o.sources = append(o.sources, node)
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
