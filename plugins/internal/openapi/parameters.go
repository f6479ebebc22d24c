package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pb33f/go-yaml"
	v3 "github.com/pb33f/libopenapi/datamodel/high/v3"
	"golang.org/x/net/http/httpguts"
)

// parameter is an input, with its schema not yet walked.
type parameter struct {
	input
	model  *v3.Parameter
	source *yaml.Node
	schema *yaml.Node
}

// allParameters are the path's and then the operation's, which override them.
func (e endpoint) allParameters() []*v3.Parameter {
	return slices.Concat(e.item.Parameters, e.Parameters)
}

func (e endpoint) hasPathParameter(name string) bool {
	return slices.ContainsFunc(e.allParameters(), func(p *v3.Parameter) bool { return p.Name == name && p.In == string(inPath) })
}

func (c *converter) parameters(e endpoint, template string) (list []parameter) {
	type identity struct {
		name string
		in   location
	}
	placeholders := placeholders(template)
	index := map[identity]int{}
	for _, model := range e.allParameters() {
		p, ok := c.parameter(model, placeholders)
		if !ok {
			continue
		}
		id := identity{p.Name, p.In}
		if p.In == inHeader {
			id.name = strings.ToLower(p.Name)
		}
		if i, overrides := index[id]; overrides {
			list[i] = p
			continue
		}
		index[id] = len(list)
		list = append(list, p)
	}
	for _, name := range placeholders {
		if _, declared := index[identity{name, inPath}]; !declared {
			c.problems.mend(e.source, "a {name} in a path has no parameter; it takes a string")
			schema := newMapping(nil)
			put(schema, "type", newScalar("!!str", "string"))
			list = append(list, parameter{input: input{Name: name, In: inPath, Style: styleSimple}, model: &v3.Parameter{}, schema: schema})
		}
	}
	return list
}

// placeholders lists the {names} of a path.
func placeholders(template string) (names []string) {
	expand(template, func(literal string) string { return literal }, func(name string) string {
		names = append(names, name)
		return ""
	})
	return distinct(names)
}

// expand rewrites the parts of a path: the text between its {names}, and those.
func expand(template string, literal, placeholder func(string) string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(template, "{")
		name, after, closed := strings.Cut(rest, "}")
		if !closed {
			return out.String() + literal(template)
		}
		out.WriteString(literal(before) + placeholder(name))
		template = after
	}
}

// parameter reports false for one that is not an argument.
func (c *converter) parameter(model *v3.Parameter, placeholders []string) (parameter, bool) {
	source := c.outline.sources[model.GoLow().RootNode]
	p := parameter{model: model, source: source, schema: field(source, "schema")}
	p.Name, p.Reserved = model.Name, model.AllowReserved
	if p.In = c.location(p, placeholders); p.In == "" {
		return p, false
	}
	p.Style, p.Explode = c.style(source, p.In, model.Style, model.Explode)
	for mediaType, media := range model.Content.FromOldest() {
		p.schema = field(c.outline.sources[media.GoLow().RootNode], "schema")
		if encodingOf(mediaType) == encodeJSON {
			p.Style = styleJSON
		}
	}
	if p.schema == nil && field(source, "type") != nil {
		c.problems.mend(source, "a parameter has `type` in place of `schema`; it is read as its own schema")
		p.schema = source
	}
	return p, true
}

func (c *converter) location(p parameter, placeholders []string) location {
	in := location(strings.ToLower(p.model.In))
	inTemplate := slices.Contains(placeholders, p.Name)
	declaredInPath := in == inPath
	switch {
	case in == inHeader:
		if isManagedHeader(p.Name) || !httpguts.ValidHeaderFieldName(p.Name) {
			c.problems.mend(p.source, "the header %q cannot be a parameter; it is left out", p.Name)
			return ""
		}
		return in
	case in == inQuery, in == inCookie, declaredInPath && inTemplate:
		return in
	case isSwaggerBody(p.model):
		return "" // payload reads it
	case inTemplate:
		c.problems.mend(p.source, "a parameter does not say where it goes; it is in the path")
		return inPath
	case declaredInPath:
		c.problems.mend(p.source, "a path parameter is not in its path; it is sent in the query")
	default:
		c.problems.mend(p.source, "a parameter does not say where it goes; it is sent in the query")
	}
	return inQuery
}

// isManagedHeader reports whether a header is for plugrack to set, and never for a model.
func isManagedHeader(name string) bool {
	return slices.Contains([]string{
		"accept", "accept-encoding", "authorization", "connection", "content-length", "content-type",
		"host", "proxy-authorization", "transfer-encoding", "upgrade",
	}, strings.ToLower(name))
}

// style is how a value is written at a location, with OpenAPI's defaults.
func (c *converter) style(at *yaml.Node, in location, written string, explode *bool) (style, bool) {
	allowed := stylesAt(in)
	chosen := cmp.Or(style(written), allowed[0])
	if !slices.Contains(allowed, chosen) {
		c.problems.mend(at, "a %s value cannot have the style %q; it has %s", in, written, allowed[0])
		chosen = allowed[0]
	}
	if explode == nil {
		return chosen, chosen == styleForm
	}
	return chosen, *explode
}

func (c *converter) parameterArgument(p parameter, depth int) argument {
	s := c.walker.schema(p.schema, depth)
	c.walker.spend(len(p.Name) + len(p.model.Description))
	s.Description = cmp.Or(strings.TrimSpace(p.model.Description), s.Description)
	s.Deprecated = s.Deprecated || p.model.Deprecated
	if len(s.Examples) == 0 {
		c.walker.note(s, "example", field(p.source, "example"))
	}
	required := s.mandatory
	if p.model.Required != nil {
		required = *p.model.Required
	}
	return argument{p.input, s, required || p.In == inPath}
}
