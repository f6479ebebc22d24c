package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/pb33f/go-yaml"
	v3 "github.com/pb33f/libopenapi/datamodel/high/v3"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// Bounds on a whole document: the size of its tools, and the work of finding how deep each can go.
const (
	maxToolsBytes = MaxDocumentBytes
	maxWork       = 8 * MaxDocumentBytes
)

var errToolsTooLarge = fmt.Errorf("the document's tools are past their limit of %d MiB", maxToolsBytes>>20)

// Convert turns a document, in JSON or YAML, into tools. Name is what errors call it, and
// address is where it is served, or nil. Nothing but data is read, whatever its references say.
func Convert(name string, data []byte, address *url.URL) (*API, error) {
	document, root, err := parse(name, data)
	if err != nil {
		return nil, err
	}
	c := newConverter(root, address)
	if document.GetSpecInfo().RootNode, err = c.outline.document(root); err != nil {
		return nil, &textfile.Error{File: name, Cause: err.Error(), Cure: "split it", Err: err}
	}
	model, err := document.BuildV3Model()
	if model == nil {
		return nil, &textfile.Error{File: name, Cause: err.Error(), Err: err}
	}
	if err != nil {
		c.problems.mend(nil, "%v", err)
	}

	info := field(root, "info")
	api := &API{
		Title:       text(field(info, "title")),
		Description: strings.TrimSpace(text(field(info, "description"))),
		Version:     text(field(info, "version")),
		License:     text(field(field(info, "license"), "name")),
		Auth:        documentAuth(c.walker.refs),
	}
	endpoints := c.endpoints(&model.Model)
	c.base = c.baseURL(model.Model.Servers, endpoints)
	api.BaseURL, api.Operations, api.Problems = c.base, c.operations(endpoints), c.problems.list()
	return api, nil
}

type converter struct {
	problems *problems
	outline  *outliner
	walker   *walker
	address  *url.URL // the document's
	base     *url.URL
	written  int // bytes of tools so far
}

func newConverter(root *yaml.Node, address *url.URL) *converter {
	p := &problems{byMessage: map[string]*mend{}}
	refs := newReferences(root, p)
	w := newWalker(refs)
	w.requests = true
	return &converter{problems: p, walker: w, address: address, outline: &outliner{refs: refs, problems: p, sources: map[*yaml.Node]*yaml.Node{}}}
}

// endpoint is an operation of the model, with what it inherits.
type endpoint struct {
	*v3.Operation
	method, path string
	item         *v3.PathItem
	source       *yaml.Node
}

func (e endpoint) servers() []*v3.Server { return firstList(e.Servers, e.item.Servers) }

func (c *converter) endpoints(model *v3.Document) (endpoints []endpoint) {
	if model.Paths == nil {
		return nil
	}
	for path, item := range model.Paths.PathItems.FromOldest() {
		for method, operation := range item.GetOperations().FromOldest() {
			endpoints = append(endpoints, endpoint{operation, strings.ToUpper(method), path, item, c.outline.sources[operation.GoLow().RootNode]})
		}
	}
	return endpoints
}

func (c *converter) operations(endpoints []endpoint) (operations []*Operation) {
	wishes := make([]wish, len(endpoints))
	for i, e := range endpoints {
		wishes[i] = wish{name: e.OperationId}
		if !strings.ContainsFunc(e.OperationId, isAlphanumeric) {
			wishes[i] = wish{otherwise: strings.ToLower(e.method) + " " + e.path}
		}
	}
	for i, name := range toolNames.assign(wishes) {
		e := endpoints[i]
		c.problems.operation = name
		switch {
		case e.OperationId == "":
			c.problems.mend(e.source, "an operation has no operationId; its method and path name it")
		case e.OperationId != toolNames.clean(e.OperationId):
			c.problems.mend(e.source, "an operationId is not 1 to %d ASCII letters, digits, _ and -; the tool has another name", maxName)
		case e.OperationId != name:
			c.problems.mend(e.source, "an operationId is repeated; the later tool has a number")
		}
		operation, err := c.operation(name, e)
		if err != nil {
			c.problems.skip(e.source, operationLabel(e.OperationId, e.method, e.path), err)
			continue
		}
		operations = append(operations, operation)
	}
	return operations
}

func (c *converter) operation(name string, e endpoint) (*Operation, error) {
	if c.written > maxToolsBytes || c.walker.spent > maxWork {
		return nil, errToolsTooLarge
	}
	op := &Operation{Tool: Tool{Name: name, Description: describe(e)}, Method: e.method}
	op.ReadOnly = (e.method == http.MethodGet || e.method == http.MethodHead) && !isTrue(field(e.source, "x-openai-isConsequential"))
	var err error
	if op.Request.BasePath, err = c.basePath(e.servers()); err != nil {
		return nil, err
	}
	if op.Path, err = c.template(e); err != nil {
		return nil, err
	}
	parameters := c.parameters(e, op.Path)
	payload, err := c.payload(e)
	if err != nil {
		return nil, err
	}

	arguments, err := fit(c.walker, func(depth int) arguments {
		var all arguments
		for _, p := range parameters {
			all.list = append(all.list, c.parameterArgument(p, depth))
		}
		c.addBody(&all, payload, depth)
		return all
	})
	if err != nil {
		return nil, err
	}
	var root *schema
	root, op.Request.Inputs = arguments.name()
	op.Request.Body = arguments.body
	op.InputSchema, err = marshal(root)
	c.written += len(op.InputSchema) + len(op.Description)
	return op, err
}

func describe(e endpoint) string {
	summary, description := strings.TrimSpace(e.Summary), strings.TrimSpace(e.Description)
	if summary != "" && !strings.HasPrefix(description, summary) {
		description = strings.TrimSpace(summary + "\n\n" + description)
	}
	description = cmp.Or(description, e.item.Summary, e.item.Description, e.method+" "+e.path)
	if e.Deprecated != nil && *e.Deprecated {
		return "Deprecated. " + description
	}
	return description
}

// template is an operation's path as it follows the base URL.
func (c *converter) template(e endpoint) (string, error) {
	// A fragment is how people give one path two operations of a method.
	path, _, _ := strings.Cut(strings.TrimSpace(e.path), "#")
	if strings.HasPrefix(path, "http://") || strings.HasPrefix(path, "https://") {
		return "", errors.New("its path is a whole URL; name the host under `servers`")
	}
	if !strings.HasPrefix(path, "/") {
		c.problems.mend(e.source, "a path does not start with a slash; one is added")
		path = "/" + path
	}
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if name, ok := strings.CutPrefix(segment, ":"); ok && e.hasPathParameter(name) {
			c.problems.mend(e.source, "a path has :name for {name}; it is read as that")
			segments[i] = "{" + name + "}"
		}
	}
	return strings.Join(segments, "/"), nil
}

// arguments are what a tool takes, before they have their names in it.
type arguments struct {
	list []argument
	body body
}

type argument struct {
	input
	schema   *schema
	required bool
}

// name gives each argument a name at the tool's root.
func (a arguments) name() (*schema, []input) {
	wishes := make([]wish, len(a.list))
	for i, arg := range a.list {
		prefix := string(arg.In)
		switch arg.In {
		case inField:
			prefix = "body"
		case inBody:
			prefix = "request"
		}
		wishes[i] = wish{arg.Name, prefix + "_" + arg.Name}
	}
	root, inputs := newRoot(), make([]input, len(a.list))
	for i, name := range argumentNames.assign(wishes) {
		inputs[i] = a.list[i].input
		inputs[i].Argument = name
		root.addArgument(name, a.list[i].schema, a.list[i].required)
	}
	if a.body.Open {
		root.Additional = &additional{allowed: true}
	}
	return root, inputs
}
