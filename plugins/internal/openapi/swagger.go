package openapi

import (
	"cmp"
	"slices"
	"strings"

	v2 "github.com/pb33f/libopenapi/datamodel/high/v2"

	"github.com/plugrack/plugrack/plugins/internal/yamlnode"
)

// readSwaggerModel is readModel for Swagger 2.0, of which libopenapi has a model of its own.
func (o originals) readSwaggerModel(outline *yamlnode.Node) (*model, error) {
	document, err := openModel("swagger: '2.0'", outline)
	if err != nil {
		return nil, err
	}
	built, err := document.BuildV2Model()
	if built == nil {
		return nil, err
	}
	swagger := &built.Model
	m := &model{servers: []server{{url: swaggerURL(swagger), source: o.of(swagger.Extensions)}}}
	if swagger.Paths == nil {
		return m, err
	}
	for path, item := range swagger.Paths.PathItems.FromOldest() {
		for method, op := range item.GetOperations().FromOldest() {
			e := endpoint{
				id:          op.OperationId,
				method:      strings.ToUpper(method),
				path:        path,
				summary:     op.Summary,
				description: op.Description,
				deprecated:  op.Deprecated,
				parameters:  o.swaggerParameters(slices.Concat(item.Parameters, op.Parameters)),
				consumes:    op.Consumes,
				source:      o.of(op.Extensions),
			}
			if len(e.consumes) == 0 {
				e.consumes = swagger.Consumes
			}
			m.endpoints = append(m.endpoints, e)
		}
	}
	return m, err
}

func swaggerURL(swagger *v2.Swagger) string {
	address := "/" + strings.TrimLeft(swagger.BasePath, "/")
	host := strings.TrimRight(swagger.Host, "/")
	switch {
	case host == "":
	case strings.Contains(host, "://"):
		address = host + address
	case slices.Contains(swagger.Schemes, "https"):
		address = "https://" + host + address
	case slices.Contains(swagger.Schemes, "http"):
		address = "http://" + host + address
	default:
		address = defaultScheme(host) + "://" + host + address
	}
	return address
}

func (o originals) swaggerParameters(list []*v2.Parameter) (parameters []declared) {
	for _, p := range list {
		parameters = append(parameters, declared{
			name:          p.Name,
			in:            p.In,
			serialization: serialization{style: p.CollectionFormat},
			required:      copyFlag(p.Required),
			source:        o.of(p.Extensions),
		})
	}
	return parameters
}

// collectionStyle is the style that a collectionFormat stands for.
func collectionStyle(in location, format string) (s style, explode bool) {
	switch format {
	case "ssv":
		return styleSpace, false
	case "tsv":
		return styleTab, false
	case "pipes":
		return stylePipe, false
	}
	return stylesAt(in)[0], format == "multi"
}

// isBodyParameter reports whether p is Swagger's way to write a body, which is also a common mistake in OpenAPI 3.
func isBodyParameter(p declared) bool {
	return strings.EqualFold(p.in, "body") || strings.EqualFold(p.in, "formData")
}

// isWholeBody tells the parameter that is the body from one that is a field of it.
func (c *converter) isWholeBody(p declared) bool {
	schema := p.source.Field("schema")
	isObject := schema.Field("properties") != nil || schema.Field("$ref") != nil
	return strings.EqualFold(p.in, "body") && (isObject || c.document.swagger && schema != nil)
}

// parameterPayload is the body that an operation's parameters describe, if any.
// It has a schema only if one of them is the whole body; fields are read as parameters.
func (c *converter) parameterPayload(e endpoint) (p payload) {
	for _, parameter := range e.parameters {
		if !isBodyParameter(parameter) {
			continue
		}
		source := parameter.source
		if !c.document.swagger {
			c.report.repair(source, "a parameter is `in: %s`, which OpenAPI 3 writes as `requestBody`; it is sent in the body", parameter.in)
		}
		switch {
		case c.isWholeBody(parameter):
			p = newPayload(e, source, parameter.required)
			p.schema = source.Field("schema")
			p.setMediaType(cmp.Or(bestMediaType(e.consumes), mediaJSON))
		case strings.EqualFold(parameter.in, "body"):
			p.fieldsOnly = true
			p.setMediaType(mediaJSON)
		case p.Encoding != encodeMultipart:
			p.fieldsOnly = true
			p.setMediaType(mediaForm)
			if source.Field("type").Text() == "file" || takesOnlyMultipart(e.consumes) {
				p.setMediaType(mediaMultipart)
			}
		}
	}
	return p
}

func takesOnlyMultipart(consumes []string) bool {
	takes := func(wanted encoding) bool {
		return slices.ContainsFunc(consumes, func(mediaType string) bool { return encodingOf(mediaType) == wanted })
	}
	return takes(encodeMultipart) && !takes(encodeForm)
}
