package openapi

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/portable"
	"github.com/plugrack/plugrack/plugins/internal/yamlnode"
)

// encoding is a way to write a body. The lower, the better it carries a model's arguments.
type encoding int

const (
	encodeNothing encoding = iota
	encodeJSON
	encodeForm
	encodeMultipart
	encodeText
	encodeFile
)

const (
	mediaJSON      = "application/json"
	mediaMultipart = "multipart/form-data"
	mediaBinary    = "application/octet-stream"
	mediaForm      = "application/x-www-form-urlencoded"
)

func encodingOf(mediaType string) encoding {
	essence, _, _ := strings.Cut(strings.ToLower(mediaType), ";")
	essence = strings.TrimSpace(essence)
	switch {
	case essence == "":
		return encodeNothing
	case strings.HasSuffix(essence, "/json"), strings.HasSuffix(essence, "+json"), essence == "*/*", essence == "application/*":
		return encodeJSON
	case essence == mediaForm:
		return encodeForm
	case essence == mediaMultipart:
		return encodeMultipart
	case isTextual(essence):
		return encodeText
	}
	return encodeFile
}

func isTextual(mediaType string) bool {
	for _, suffix := range []string{"/xml", "+xml", "yaml", "ndjson", "/graphql", "/sql"} {
		if strings.HasSuffix(mediaType, suffix) {
			return true
		}
	}
	return strings.HasPrefix(mediaType, "text/")
}

// bestMediaType is the one of those offered that best carries a model's arguments, or "".
func bestMediaType(offered []string) (best string) {
	for _, mediaType := range offered {
		encoding := encodingOf(mediaType)
		if encoding != encodeNothing && (best == "" || encoding < encodingOf(best) || mediaType == mediaJSON) {
			best = mediaType
		}
	}
	return best
}

// payload is a request body, with its schema not yet walked.
type payload struct {
	body
	description string
	required    bool
	bodiless    bool // its method has no body as a rule
	fieldsOnly  bool // it has no schema, since its fields are parameters
	schema      *yamlnode.Node
	fields      map[string]serialization
}

func newPayload(e endpoint, source *yamlnode.Node, required *bool) payload {
	p := payload{
		description: strings.TrimSpace(source.Field("description").Text()),
		bodiless:    e.method == http.MethodGet || e.method == http.MethodHead,
	}
	// Most authors who leave `required` out do need the body, so only an explicit false makes it optional.
	if required != nil {
		p.required = *required
		p.Optional = !*required
	}
	return p
}

func (p *payload) setMediaType(mediaType string) {
	p.MediaType = mediaType
	p.Encoding = encodingOf(mediaType)
}

// payload chooses among the media types of an operation's body.
func (c *converter) payload(e endpoint) payload {
	if e.body == nil {
		return c.parameterPayload(e)
	}
	source := e.body.source
	p := newPayload(e, source, e.body.required)
	var offered []string
	for _, media := range e.body.content {
		offered = append(offered, media.mediaType)
	}
	p.setMediaType(bestMediaType(offered))
	switch {
	case p.MediaType != "":
		chosen := e.body.content[slices.Index(offered, p.MediaType)]
		p.schema = chosen.schema
		p.fields = chosen.fields
	case source.Field("schema") != nil:
		c.report.repair(source, "a body has `schema` in place of `content`; it is sent as JSON")
		p.setMediaType(mediaJSON)
		p.schema = source.Field("schema")
	}
	return p
}

// addBody adds a body's properties to the arguments or, if it lists none, the body as a whole.
func (c *converter) addBody(all *arguments, p payload, depth int) {
	if p.Encoding == encodeNothing {
		return
	}
	if p.fieldsOnly {
		all.body = p.body
		return
	}
	s := c.bodySchema(&p, depth)
	all.body = p.body
	object, isObject := s.AsObject()
	if object.Undescribed {
		c.report.repair(p.schema, "a body requires a property that it does not describe; that takes any value")
	}
	switch {
	case len(object.Arguments) > 0:
		all.body.Open = object.Open
		for _, property := range object.Arguments {
			in := c.fieldInput(p, property.Name)
			in.Needed = property.Required
			all.add(in, property.Schema, property.Required && !p.Optional)
		}
	case p.bodiless && !p.required:
		all.body = body{}
	case !isObject || object.Open:
		s.Description = cmp.Or(p.description, s.Description)
		if p.Encoding == encodeFile {
			describeFile(s)
		}
		all.add(input{Name: "body", In: inBody}, s, p.required)
	}
}

// bodySchema walks a body's schema, which settles what a media type such as */* leaves open.
func (c *converter) bodySchema(p *payload, depth int) *portable.Schema {
	s := c.walker.Schema(p.schema, depth)
	if p.Encoding == encodeJSON && strings.Contains(p.MediaType, "*") {
		p.MediaType = mediaJSON
		if s.Type.Only("string") && isFile(s) {
			p.setMediaType(mediaBinary)
		}
	}
	switch p.Encoding {
	case encodeText, encodeFile:
		if !s.Type.Only("string") {
			return &portable.Schema{Type: portable.Types{"string"}, Description: "The request's body, as " + p.MediaType + "."}
		}
	case encodeForm, encodeMultipart:
		if len(s.Type) == 0 {
			s.Type = portable.Types{"object"} // a form can be nothing else
		}
	}
	return s
}

func (c *converter) fieldInput(p payload, name string) input {
	in := plainField(name)
	switch written := p.fields[name]; {
	case p.Encoding == encodeJSON:
	case written.style != "" || written.explode != nil:
		in.Style, in.Explode = c.style(p.schema, inField, written)
		in.Reserved = written.reserved
	case encodingOf(written.contentType) == encodeJSON && !strings.Contains(written.contentType, "*"):
		in.Style = styleJSON
	}
	return in
}

// plainField is a field of a body that says nothing of how to write it.
func plainField(name string) input {
	return input{Argument: name, Name: name, In: inField, Style: stylePlain, Explode: true}
}
