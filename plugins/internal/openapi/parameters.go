package openapi

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/plugrack/plugrack/plugins/internal/lists"
	"github.com/plugrack/plugrack/plugins/internal/yamlnode"
)

// parameter is an input, with its schema not yet walked.
type parameter struct {
	input
	model  declared
	schema *yamlnode.Node
}

func (e endpoint) hasPathParameter(name string) bool {
	return slices.ContainsFunc(e.parameters, func(p declared) bool { return p.name == name && p.in == string(inPath) })
}

func (c *converter) parameters(e endpoint, template string) (list []parameter) {
	type identity struct {
		name string
		in   location
	}
	placeholders := placeholders(template)
	index := map[identity]int{}
	for _, model := range e.parameters {
		p, ok := c.parameter(model, placeholders)
		if !ok || p.In == inField && e.body != nil {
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
		if _, listed := index[identity{name, inPath}]; !listed {
			c.report.repair(e.source, "a {name} in a path has no parameter; it takes a string")
			schema := yamlnode.Mapping()
			schema.Put("type", yamlnode.String("string"))
			list = append(list, parameter{input: input{Name: name, In: inPath, Style: styleSimple}, schema: schema})
		}
	}
	return list
}

// placeholders lists the {names} of a path.
func placeholders(template string) (names []string) {
	expand(template, unescaped, func(name string) string {
		names = append(names, name)
		return ""
	})
	return lists.Distinct(names)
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
func (c *converter) parameter(model declared, placeholders []string) (parameter, bool) {
	source := model.source
	p := parameter{model: model, schema: source.Field("schema")}
	p.Name = model.name
	p.Reserved = model.reserved
	p.In = c.location(p, placeholders)
	if p.In == "" {
		return p, false
	}
	p.Style, p.Explode = c.style(source, p.In, model.serialization)
	for _, media := range model.content {
		p.schema = media.schema
		if encodingOf(media.mediaType) == encodeJSON {
			p.Style = styleJSON
		}
	}
	if p.schema == nil && source.Field("type") != nil {
		if !c.document.swagger {
			c.report.repair(source, "a parameter has `type` in place of `schema`; it is read as its own schema")
		}
		p.schema = source
	}
	return p, true
}

func (c *converter) location(p parameter, placeholders []string) location {
	in := location(strings.ToLower(p.model.in))
	inTemplate := slices.Contains(placeholders, p.Name)
	declaredInPath := in == inPath
	switch {
	case in == inHeader:
		if isManagedHeader(p.Name) || !httpguts.ValidHeaderFieldName(p.Name) {
			c.report.repair(p.model.source, "the header %q cannot be a parameter; it is left out", p.Name)
			return ""
		}
		return in
	case in == inQuery, in == inCookie, declaredInPath && inTemplate:
		return in
	case c.isWholeBody(p.model):
		return "" // parameterPayload reads it
	case isBodyParameter(p.model):
		return inField
	case inTemplate:
		c.report.repair(p.model.source, "a parameter does not say where it goes; it is in the path")
		return inPath
	case declaredInPath:
		c.report.repair(p.model.source, "a path parameter is not in its path; it is sent in the query")
	default:
		c.report.repair(p.model.source, "a parameter does not say where it goes; it is sent in the query")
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
func (c *converter) style(at *yamlnode.Node, in location, written serialization) (style, bool) {
	if c.document.swagger {
		return collectionStyle(in, written.style)
	}
	allowed := stylesAt(in)
	chosen := cmp.Or(style(written.style), allowed[0])
	if !slices.Contains(allowed, chosen) {
		c.report.repair(at, "a %s value cannot have the style %q; it has %s", in, written.style, allowed[0])
		chosen = allowed[0]
	}
	if written.explode == nil {
		return chosen, chosen == styleForm
	}
	return chosen, *written.explode
}

func (c *converter) addParameter(all *arguments, p parameter, depth int) {
	s := c.walker.Schema(p.schema, depth)
	c.walker.Annotate(s, p.model.source)
	s.Deprecated = s.Deprecated || p.model.deprecated
	required := s.Mandatory()
	if p.model.required != nil {
		required = *p.model.required
	}
	all.add(p.input, s, required || p.In == inPath)
}
