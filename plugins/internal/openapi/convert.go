package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
	"github.com/plugrack/plugrack/plugins/internal/portable"
	"github.com/plugrack/plugrack/plugins/internal/yamlnode"
	"github.com/plugrack/plugrack/plugins/toolschema"
)

// Bounds on a whole document: the size of its tools, and the work of finding how deep each can go.
const (
	maxToolsBytes = maxDocumentBytes
	bytesPerInput = 100
	maxWork       = 8 * maxDocumentBytes
)

var errToolsTooLarge = fmt.Errorf("the document's tools are past their limit of %d MiB", maxToolsBytes>>20)

// convert turns the snapshot's document into tools. It reads nothing but the snapshot.
func (s *Snapshot) convert() (*API, []*Operation, error) {
	document, err := parse(s)
	if err != nil {
		return nil, nil, err
	}
	c := newConverter(document)
	model, err := c.model()
	if err != nil {
		return nil, nil, err
	}

	info := document.root.Field("info")
	api := &API{
		Title:       info.Field("title").Text(),
		Description: strings.TrimSpace(info.Field("description").Text()),
		Version:     info.Field("version").Text(),
		License:     info.Field("license").Field("name").Text(),
		Auth:        c.security.auth(),
	}
	c.base = c.baseURL(model)
	api.BaseURL = c.callableURL()
	api.BasePath = c.base.EscapedPath()
	operations := c.operations(model.endpoints)
	for _, op := range operations {
		api.Operations = append(api.Operations, op.summary())
	}
	api.Diagnostics = c.report.list()
	return api, operations, document.tooLarge
}

type converter struct {
	document *document
	report   *diagnostics
	refs     *yamlnode.Resolver
	walker   *portable.Walker
	security security
	address  *url.URL // the document's, or nil
	base     *url.URL // it may have only a path
	written  int      // bytes of tools so far
}

func newConverter(d *document) *converter {
	report := newDiagnostics(d.snapshot.Origin.DocumentFile)
	refs := yamlnode.NewResolver(d.open, report.repair)
	walker := portable.NewWalker(refs, report.repair)
	walker.SkipReadOnly = true
	return &converter{
		document: d,
		report:   report,
		refs:     refs,
		walker:   walker,
		security: readSecurity(d.root, refs),
		address:  absoluteURL(d.snapshot.Origin.DocumentURL),
	}
}

func (c *converter) model() (*model, error) {
	read := originals.readModel
	if c.document.swagger {
		read = originals.readSwaggerModel
	}
	whole := &model{}
	outliner := &outliner{refs: c.refs, report: c.report}
	err := outliner.outlines(c.document.root, func(outline *yamlnode.Node, from originals) error {
		part, err := read(from, outline)
		if part == nil {
			return err
		}
		if err != nil {
			c.report.repair(nil, "%v", err)
		}
		whole.servers = part.servers
		whole.endpoints = append(whole.endpoints, part.endpoints...)
		return nil
	})
	if err != nil {
		return nil, &textfile.Error{File: c.report.document, Cause: err.Error(), Hint: "split it", Err: err}
	}
	return whole, nil
}

// toolNames gives each endpoint a name of its own.
func toolNames(endpoints []endpoint) []string {
	var candidates []portable.Candidate
	if len(endpoints) > maxListed {
		candidates = []portable.Candidate{{Name: searchTool}, {Name: describeTool}, {Name: readTool}, {Name: writeTool}}
	}
	reserved := len(candidates)
	for _, e := range endpoints {
		candidate := portable.Candidate{Name: e.id}
		if !strings.ContainsFunc(e.id, portable.IsAlphanumeric) {
			candidate = portable.Candidate{Fallback: strings.ToLower(e.method) + " " + e.path}
		}
		candidates = append(candidates, candidate)
	}
	return portable.ToolNames.Assign(candidates)[reserved:]
}

func (c *converter) operations(endpoints []endpoint) (operations []*Operation) {
	for i, name := range toolNames(endpoints) {
		e := endpoints[i]
		c.report.operation = name
		switch {
		case e.id == "":
			c.report.repair(e.source, "an operation has no operationId; its method and path name it")
		case e.id != portable.ToolNames.Clean(e.id):
			c.report.repair(e.source, "an operationId is not 1 to %d ASCII letters, digits, _ and -; the tool has another name", portable.MaxName)
		case e.id != name:
			c.report.repair(e.source, "an operationId is repeated; the later tool has a number")
		}
		operation, err := c.operation(name, e)
		if err != nil {
			c.report.skip(e.source, operationLabel(e.id, e.method, e.path), err)
			continue
		}
		operations = append(operations, operation)
	}
	return operations
}

func (c *converter) operation(name string, e endpoint) (op *Operation, err error) {
	if c.written > maxToolsBytes || c.walker.Spent() > maxWork {
		return nil, errToolsTooLarge
	}
	op = &Operation{Tool: toolschema.Tool{Name: name, Description: describe(e)}, Method: e.method}
	op.ReadOnly = (e.method == http.MethodGet || e.method == http.MethodHead) && !e.source.Field("x-openai-isConsequential").IsTrue()
	op.Request.Security = c.security.of(e.source)
	op.Request.BasePath, err = c.basePath(e.servers)
	if err != nil {
		return nil, err
	}
	op.Path, err = c.template(e)
	if err != nil {
		return nil, err
	}
	parameters := c.parameters(e, op.Path)
	payload := c.payload(e)

	all, cut, err := portable.Fit(c.walker, func(depth int) *arguments {
		all := &arguments{multipart: payload.Encoding == encodeMultipart}
		for _, p := range parameters {
			c.addParameter(all, p, depth)
		}
		c.addBody(all, payload, depth)
		return all
	})
	if err != nil {
		return nil, err
	}
	if cut {
		c.report.warn(nil, codeCut, "a schema is too large for a model; its deepest objects take any properties")
	}
	root, names := portable.NewRoot(all.list, all.body.Open)
	for i := range all.inputs {
		all.inputs[i].Argument = names[i]
	}
	op.Request.Inputs = all.inputs
	op.Request.Body = all.body
	op.InputSchema, err = portable.Marshal(root)
	c.written += len(op.InputSchema) + len(op.Description) + len(all.inputs)*bytesPerInput
	return op, err
}

func describe(e endpoint) string {
	summary := strings.TrimSpace(e.summary)
	description := strings.TrimSpace(e.description)
	if summary != "" && !strings.HasPrefix(description, summary) {
		description = strings.TrimSpace(summary + "\n\n" + description)
	}
	description = cmp.Or(description, e.pathSummary, e.method+" "+e.path)
	if e.deprecated {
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
		c.report.repair(e.source, "a path does not start with a slash; one is added")
		path = "/" + path
	}
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if name, ok := strings.CutPrefix(segment, ":"); ok && e.hasPathParameter(name) {
			c.report.repair(e.source, "a path has :name for {name}; it is read as that")
			segments[i] = "{" + name + "}"
		}
	}
	return strings.Join(segments, "/"), nil
}

// arguments are what a tool takes, before they have their names in it.
type arguments struct {
	list      []portable.Argument
	inputs    []input // one for each of list
	body      body
	multipart bool
}

func (a *arguments) add(in input, schema *portable.Schema, required bool) {
	prefix := string(in.In)
	switch in.In {
	case inField:
		prefix = "body"
		in.File = a.multipart && isFile(schema)
	case inBody:
		prefix = "request"
	}
	if in.File {
		describeFile(schema)
	}
	name := portable.Candidate{Name: in.Name, Fallback: prefix + "_" + in.Name}
	a.list = append(a.list, portable.Argument{Candidate: name, Schema: schema, Required: required})
	a.inputs = append(a.inputs, in)
}
