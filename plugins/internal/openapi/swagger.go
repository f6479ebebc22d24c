package openapi

import (
	"cmp"
	"slices"
	"strings"

	v2 "github.com/pb33f/libopenapi/datamodel/high/v2"
	v3 "github.com/pb33f/libopenapi/datamodel/high/v3"

	"github.com/plugrack/plugrack/plugins/internal/yamlnode"
)

// buildSwaggerModel is buildModel for Swagger 2.0, of which libopenapi has a model of its own.
func buildSwaggerModel(outline *yamlnode.Node) (*model, error) {
	document, err := openModel("swagger: '2.0'", outline)
	if err != nil {
		return nil, err
	}
	built, err := document.BuildV2Model()
	if built == nil {
		return nil, err
	}
	swagger := &built.Model
	m := &model{servers: swaggerServers(swagger)}
	if swagger.Paths == nil {
		return m, err
	}
	for path, item := range swagger.Paths.PathItems.FromOldest() {
		shared := &v3.PathItem{Parameters: swaggerParameters(item.Parameters)}
		for method, op := range item.GetOperations().FromOldest() {
			e := endpoint{method: strings.ToUpper(method), path: path, item: shared, consumes: op.Consumes}
			if len(e.consumes) == 0 {
				e.consumes = swagger.Consumes
			}
			e.Operation = &v3.Operation{
				OperationId: op.OperationId,
				Summary:     op.Summary,
				Description: op.Description,
				Deprecated:  &op.Deprecated,
				Parameters:  swaggerParameters(op.Parameters),
				Extensions:  op.Extensions,
			}
			m.endpoints = append(m.endpoints, e)
		}
	}
	return m, err
}

func swaggerServers(swagger *v2.Swagger) []*v3.Server {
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
	return []*v3.Server{{URL: address, Extensions: swagger.Extensions}}
}

// swaggerParameters puts each collectionFormat in the place of a style. Bodies stay among them.
func swaggerParameters(parameters []*v2.Parameter) []*v3.Parameter {
	list := make([]*v3.Parameter, len(parameters))
	for i, p := range parameters {
		list[i] = &v3.Parameter{
			Name:       p.Name,
			In:         p.In,
			Required:   p.Required,
			Style:      cmp.Or(p.CollectionFormat, "csv"),
			Extensions: p.Extensions,
		}
	}
	return list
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
func isBodyParameter(p *v3.Parameter) bool {
	return strings.EqualFold(p.In, "body") || strings.EqualFold(p.In, "formData")
}

// isWholeBody tells the parameter that is the body from one that is a field of it.
func (c *converter) isWholeBody(p *v3.Parameter) bool {
	schema := c.outline.source(p.Extensions).Field("schema")
	isObject := schema.Field("properties") != nil || schema.Field("$ref") != nil
	return strings.EqualFold(p.In, "body") && (isObject || c.document.swagger && schema != nil)
}

// parameterPayload is the body that an operation's parameters describe, if any.
// It has a schema only if one of them is the whole body; fields are read as parameters.
func (c *converter) parameterPayload(e endpoint) (p payload) {
	for _, parameter := range e.allParameters() {
		if !isBodyParameter(parameter) {
			continue
		}
		source := c.outline.source(parameter.Extensions)
		if !c.document.swagger {
			c.report.repair(source, "a parameter is `in: %s`, which OpenAPI 3 writes as `requestBody`; it is sent in the body", parameter.In)
		}
		switch {
		case c.isWholeBody(parameter):
			p = newPayload(e, source, parameter.Required)
			p.schema = source.Field("schema")
			p.setMediaType(cmp.Or(bestMediaType(e.consumes), mediaJSON))
		case strings.EqualFold(parameter.In, "body"):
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
