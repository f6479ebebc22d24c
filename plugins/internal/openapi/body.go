package openapi

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/pb33f/go-yaml"
	v3 "github.com/pb33f/libopenapi/datamodel/high/v3"
)

// encoding is a way to write a body. The lower, the better it carries a model's arguments.
type encoding int

const (
	encodeNothing encoding = iota
	encodeJSON
	encodeForm
	encodeMultipart
	encodeText
)

const (
	mediaJSON = "application/json"
	mediaForm = "application/x-www-form-urlencoded"
)

func encodingOf(mediaType string) encoding {
	essence, _, _ := strings.Cut(strings.ToLower(mediaType), ";")
	switch essence = strings.TrimSpace(essence); {
	case strings.HasSuffix(essence, "/json"), strings.HasSuffix(essence, "+json"), essence == "*/*", essence == "application/*":
		return encodeJSON
	case essence == mediaForm:
		return encodeForm
	case essence == "multipart/form-data":
		return encodeMultipart
	case isTextual(essence):
		return encodeText
	}
	return encodeNothing
}

func isTextual(mediaType string) bool {
	for _, suffix := range []string{"/xml", "+xml", "yaml", "ndjson", "/graphql", "/sql"} {
		if strings.HasSuffix(mediaType, suffix) {
			return true
		}
	}
	return strings.HasPrefix(mediaType, "text/")
}

// payload is a request body, with its schema not yet walked.
type payload struct {
	body
	description string
	required    bool
	bodiless    bool // its method has no body as a rule
	schema      *yaml.Node
	media       *v3.MediaType // nil unless it says how fields are written
}

// payload chooses among the media types of an operation's body.
func (c *converter) payload(e endpoint) (payload, error) {
	model := e.RequestBody
	if model == nil {
		return c.swaggerPayload(e), nil
	}
	p := payload{description: strings.TrimSpace(model.Description), bodiless: e.method == http.MethodGet || e.method == http.MethodHead}
	// Most authors who leave `required` out do need the body, so only an explicit false makes it optional.
	if model.Required != nil {
		p.required, p.Optional = *model.Required, !*model.Required
	}
	var offered []string
	for mediaType, media := range model.Content.FromOldest() {
		offered = append(offered, mediaType)
		encoding := encodingOf(mediaType)
		if encoding != encodeNothing && (p.Encoding == encodeNothing || encoding < p.Encoding || mediaType == mediaJSON) {
			p.MediaType, p.Encoding, p.media = mediaType, encoding, media
			p.schema = field(c.outline.sources[media.GoLow().RootNode], "schema")
		}
	}
	switch source := c.outline.sources[model.GoLow().RootNode]; {
	case len(offered) == 0 && field(source, "schema") != nil:
		c.problems.mend(source, "a body has `schema` in place of `content`; it is sent as JSON")
		p.MediaType, p.Encoding, p.schema = mediaJSON, encodeJSON, field(source, "schema")
	case len(offered) > 0 && p.Encoding == encodeNothing:
		return p, fmt.Errorf("its body is %s, and only JSON, forms and text can be sent", strings.Join(offered, " or "))
	case p.Encoding == encodeJSON && strings.Contains(p.MediaType, "*"):
		p.MediaType = mediaJSON
	}
	return p, nil
}

func isSwaggerBody(p *v3.Parameter) bool {
	return strings.EqualFold(p.In, "body") || strings.EqualFold(p.In, "formData")
}

// swaggerPayload makes a body of the parameters that are `in: body` or `in: formData`, as in Swagger 2.0.
func (c *converter) swaggerPayload(e endpoint) (p payload) {
	properties := newMapping(nil)
	var required []*yaml.Node
	for _, model := range e.allParameters() {
		if !isSwaggerBody(model) {
			continue
		}
		source := c.outline.sources[model.GoLow().RootNode]
		c.problems.mend(source, "a parameter is `in: %s`, which OpenAPI 3 writes as `requestBody`; it is sent in the body", model.In)
		p.MediaType, p.Encoding = mediaJSON, encodeJSON
		if !strings.EqualFold(model.In, "body") {
			p.MediaType, p.Encoding = mediaForm, encodeForm
		}
		schema := cmp.Or(field(source, "schema"), source)
		if p.Encoding == encodeJSON && (field(schema, "properties") != nil || field(schema, "$ref") != nil) {
			p.schema = schema
			return p
		}
		put(properties, model.Name, schema)
		if isTrue(field(source, "required")) {
			required = append(required, newScalar("!!str", model.Name))
		}
	}
	p.schema = newMapping(nil)
	put(p.schema, "properties", properties)
	put(p.schema, "required", newSequence(required))
	return p
}

// addBody adds a body's properties to the arguments or, if it lists none, the body as a whole.
func (c *converter) addBody(all *arguments, p payload, depth int) {
	if p.Encoding == encodeNothing {
		return
	}
	all.body = p.body
	s := c.walker.schema(p.schema, depth)
	if p.Encoding == encodeText && !s.Type.only("string") {
		s = &schema{Type: types{"string"}, Description: "The request's body, as " + p.MediaType + "."}
	}
	if p.Encoding != encodeJSON && len(s.Type) == 0 {
		s.Type = types{"object"} // a form can be nothing else
	}
	isObject := s.flatten()
	if isObject && len(s.declareRequired()) > 0 {
		c.problems.mend(p.schema, "a body requires a property that it does not describe; that takes any value")
	}
	switch {
	case isObject && s.Properties.len() > 0:
		all.body.Open = s.isOpen()
		required := setOf(s.Required)
		for name, property := range s.Properties.all() {
			in := c.fieldInput(p, name, property)
			in.Needed = required[name]
			all.list = append(all.list, argument{in, property, in.Needed && !p.Optional})
		}
	case p.bodiless && !p.required:
		all.body = body{}
	case !isObject || s.isOpen():
		s.Description = cmp.Or(p.description, s.Description)
		all.list = append(all.list, argument{input{Name: "body", In: inBody}, s, p.required})
	}
}

func (c *converter) fieldInput(p payload, name string, property *schema) input {
	in := plainField(name)
	in.File = property.Format == "binary" || property.Items != nil && property.Items.Format == "binary"
	if p.Encoding == encodeJSON || p.media == nil || p.media.Encoding == nil {
		return in
	}
	switch written, ok := p.media.Encoding.Get(name); {
	case !ok:
	case written.Style != "" || written.Explode != nil:
		in.Style, in.Explode = c.style(p.schema, inField, written.Style, written.Explode)
		in.Reserved = written.AllowReserved
	case encodingOf(written.ContentType) == encodeJSON:
		in.Style = styleJSON
	}
	return in
}

// plainField is a field of a body that says nothing of how to write it.
func plainField(name string) input {
	return input{Argument: name, Name: name, In: inField, Style: stylePlain, Explode: true}
}
