package openapi

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pb33f/go-yaml"
)

// outliner copies from a document what describes its requests, for libopenapi to model.
//
// One bad reference makes the model drop an operation's parameters, its body or every path,
// and say nothing. The copy has none: they are followed here, where a fault costs one operation
// and names it. It also has no schemas or responses, which are most of the time and memory.
type outliner struct {
	refs     *references
	problems *problems
	sources  map[*yaml.Node]*yaml.Node // each copy's original
	copies   int
}

// maxCopies bounds the model, which takes kilobytes for each part, however small the document.
const maxCopies = 50_000

var errTooMany = fmt.Errorf("its paths, operations, parameters and bodies are past their limit of %d together", maxCopies)

func isMethod(key string) bool {
	return slices.Contains([]string{"get", "put", "post", "delete", "options", "head", "patch", "trace"}, key)
}

func (o *outliner) document(root *yaml.Node) (*yaml.Node, error) {
	out := o.copy(root, "openapi")
	put(out, "servers", o.servers(root))
	paths, seen := newMapping(root), map[string]int{}
	for path, node := range pairs(field(root, "paths")) {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		item, err := o.refs.follow(node, "pathItems")
		if err != nil {
			o.problems.skip(node, path, err)
			continue
		}
		key := path
		if seen[path]++; seen[path] > 1 {
			o.problems.mend(node, "a path is listed twice; the operations of both are kept")
			key += "#" + strconv.Itoa(seen[path]) // which no call sends
		}
		put(paths, key, o.pathItem(path, item))
		if o.copies > maxCopies {
			return nil, errTooMany
		}
	}
	put(out, "paths", paths)
	return &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{out}}, nil
}

func (o *outliner) pathItem(path string, item *yaml.Node) *yaml.Node {
	out := o.copy(item, "summary", "description")
	put(out, "servers", o.servers(item))
	shared, sharedErr := o.parameters(item)
	put(out, "parameters", shared)
	for key, node := range pairs(item) {
		method := strings.ToLower(key)
		label := operationLabel(text(field(node, "operationId")), key, path)
		switch {
		case !isMethod(method):
			if !strings.HasPrefix(key, "x-") && (field(node, "responses") != nil || field(node, "operationId") != nil) {
				o.problems.skip(node, label, fmt.Errorf("%q is not an HTTP method", key))
			}
		case field(out, method) != nil:
			o.problems.skip(node, label, errors.New("its path has that method twice"))
		default:
			operation, err := o.operation(node)
			if err = errors.Join(sharedErr, err); err != nil {
				o.problems.skip(node, label, err)
				continue
			}
			name := newScalar("!!str", method)
			name.Line = o.copies // the model orders operations by it
			out.Content = append(out.Content, name, operation)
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

func (o *outliner) operation(node *yaml.Node) (*yaml.Node, error) {
	node, err := o.refs.follow(node, "operations")
	if err != nil {
		return nil, err
	}
	if !isMapping(node) {
		return nil, errors.New("it is not an object")
	}
	out := o.copy(node, "operationId", "summary", "description")
	copyFlags(out, node, "deprecated")
	put(out, "servers", o.servers(node))
	parameters, err := o.parameters(node)
	if err != nil {
		return nil, err
	}
	put(out, "parameters", parameters)

	body, err := o.refs.follow(field(node, "requestBody"), "requestBodies")
	if err != nil {
		return nil, fmt.Errorf("its body's %w", err)
	}
	if isMapping(body) {
		outBody := o.copy(body, "description")
		copyFlags(outBody, body, "required")
		put(outBody, "content", o.content(body))
		put(out, "requestBody", outBody)
	}
	return out, nil
}

func (o *outliner) parameters(owner *yaml.Node) (*yaml.Node, error) {
	list := field(owner, "parameters")
	if isMapping(list) && len(list.Content) > 0 {
		return nil, errors.New("`parameters` is not a list")
	}
	var out []*yaml.Node
	for _, written := range elements(list) {
		node, err := o.refs.follow(written, "parameters")
		switch {
		case err != nil:
			return nil, fmt.Errorf("a parameter's %w", err)
		case text(field(node, "name")) == "":
			return nil, errors.New("a parameter has no name")
		}
		parameter := o.copy(node, "name", "in", "description", "style")
		copyFlags(parameter, node, "required", "deprecated", "explode", "allowReserved")
		put(parameter, "content", o.content(node))
		out = append(out, parameter)
	}
	return newSequence(out), nil
}

func (o *outliner) content(owner *yaml.Node) *yaml.Node {
	content := field(owner, "content")
	if !isMapping(content) {
		return nil
	}
	out := newMapping(content)
	for mediaType, media := range pairs(content) {
		if o.copies > maxCopies {
			break
		}
		encodings := newMapping(media)
		for name, node := range pairs(field(media, "encoding")) {
			encoding := o.copy(node, "style", "contentType")
			copyFlags(encoding, node, "explode", "allowReserved")
			put(encodings, name, encoding)
		}
		outMedia := o.copy(media)
		put(outMedia, "encoding", encodings)
		put(out, mediaType, outMedia)
	}
	return out
}

// servers fills in each server's variables, which leaves only its URL.
func (o *outliner) servers(owner *yaml.Node) *yaml.Node {
	var out []*yaml.Node
	servers := field(owner, "servers")
	for _, server := range firstList(elements(servers), []*yaml.Node{servers}) {
		address := text(field(server, "url")) + text(server) // the second is a list of bare URLs
		if address == "" {
			continue
		}
		var defaults []string
		for name, variable := range pairs(field(server, "variables")) {
			defaults = append(defaults, "{"+name+"}", text(field(variable, "default")))
		}
		outServer := o.copy(server)
		put(outServer, "url", newScalar("!!str", strings.NewReplacer(defaults...).Replace(address)))
		out = append(out, outServer)
	}
	return newSequence(out)
}

// copy starts a copy of node with those of keys that hold text.
func (o *outliner) copy(node *yaml.Node, keys ...string) *yaml.Node {
	out := newMapping(node)
	o.sources[out] = node
	o.copies++
	for _, key := range keys {
		if value := text(field(node, key)); value != "" {
			put(out, key, newScalar("!!str", value))
		}
	}
	return out
}

func copyFlags(out, node *yaml.Node, keys ...string) {
	for _, key := range keys {
		if value := field(node, key); isTrue(value) || isFalse(value) {
			put(out, key, newScalar("!!bool", strconv.FormatBool(isTrue(value))))
		}
	}
}

func put(mapping *yaml.Node, key string, value *yaml.Node) {
	if value != nil {
		mapping.Content = append(mapping.Content, newScalar("!!str", key), value)
	}
}

func newMapping(at *yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Line: line(at)}
}

func newSequence(content []*yaml.Node) *yaml.Node {
	if len(content) == 0 {
		return nil
	}
	return &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Content: content}
}

func newScalar(tag, value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: value}
}
