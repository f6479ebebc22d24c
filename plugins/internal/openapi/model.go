package openapi

import (
	"cmp"
	"log/slog"
	"slices"
	"strings"

	"github.com/pb33f/go-yaml"
	"github.com/pb33f/libopenapi"
	"github.com/pb33f/libopenapi/datamodel"
	v3 "github.com/pb33f/libopenapi/datamodel/high/v3"
	"github.com/pb33f/libopenapi/orderedmap"

	"github.com/plugrack/plugrack/plugins/internal/yamlnode"
)

// model is what conversion needs of libopenapi's model of either version. That one takes
// kilobytes for each part, so it is built for a few paths at a time, and none of it is kept.
type model struct {
	servers   []server
	endpoints []endpoint
}

type server struct {
	url    string
	source *yamlnode.Node
}

// endpoint is an operation, with what it inherits from its path.
type endpoint struct {
	id, method, path     string
	summary, description string
	pathSummary          string
	deprecated           bool
	servers              []server
	parameters           []declared // the path's and then its own, which override them
	body                 *requestBody
	consumes             []string // the media types of its body, in Swagger 2.0
	source               *yamlnode.Node
}

// declared is a parameter as the document has it.
type declared struct {
	name, in string
	serialization
	required   *bool
	deprecated bool
	content    []media
	source     *yamlnode.Node
}

// serialization is how a parameter or a form's field is said to be written.
type serialization struct {
	style       string // in Swagger 2.0, the collectionFormat
	explode     *bool
	reserved    bool
	contentType string
}

type requestBody struct {
	required *bool
	content  []media
	source   *yamlnode.Node
}

type media struct {
	mediaType string
	schema    *yamlnode.Node
	fields    map[string]serialization
}

// openModel hands an outline to libopenapi. Head only says which version that is of.
func openModel(head string, outline *yamlnode.Node) (libopenapi.Document, error) {
	document, err := libopenapi.NewDocumentWithConfiguration([]byte(head), &datamodel.DocumentConfiguration{
		Logger:                     slog.New(slog.DiscardHandler), // its own writes to stdout
		SkipJSONConversion:         true,
		SkipCircularReferenceCheck: true,
		SkipMetadataCollection:     true,
	})
	if err != nil {
		return nil, err
	}
	document.GetSpecInfo().RootNode.Content = []*yaml.Node{(*yaml.Node)(outline)}
	return document, nil
}

// readModel reads an outline as OpenAPI 3. It may return a usable model together with an error.
func (o originals) readModel(outline *yamlnode.Node) (*model, error) {
	outline.Put("openapi", yamlnode.String("3.1.0"))
	document, err := openModel("openapi: 3.1.0", outline)
	if err != nil {
		return nil, err
	}
	built, err := document.BuildV3Model()
	if built == nil {
		return nil, err
	}
	m := &model{servers: o.servers(built.Model.Servers)}
	if built.Model.Paths == nil {
		return m, err
	}
	for path, item := range built.Model.Paths.PathItems.FromOldest() {
		for method, op := range item.GetOperations().FromOldest() {
			m.endpoints = append(m.endpoints, o.endpoint(method, path, item, op))
		}
	}
	return m, err
}

func (o originals) endpoint(method, path string, item *v3.PathItem, op *v3.Operation) endpoint {
	e := endpoint{
		id:          op.OperationId,
		method:      strings.ToUpper(method),
		path:        path,
		summary:     op.Summary,
		description: op.Description,
		pathSummary: cmp.Or(item.Summary, item.Description),
		deprecated:  op.Deprecated != nil && *op.Deprecated,
		servers:     o.servers(op.Servers),
		source:      o.of(op.Extensions),
	}
	if len(e.servers) == 0 {
		e.servers = o.servers(item.Servers)
	}
	for _, p := range slices.Concat(item.Parameters, op.Parameters) {
		e.parameters = append(e.parameters, declared{
			name:          p.Name,
			in:            p.In,
			serialization: serialization{style: p.Style, explode: copyFlag(p.Explode), reserved: p.AllowReserved},
			required:      copyFlag(p.Required),
			deprecated:    p.Deprecated,
			content:       o.content(p.Content),
			source:        o.of(p.Extensions),
		})
	}
	if body := op.RequestBody; body != nil {
		e.body = &requestBody{required: copyFlag(body.Required), content: o.content(body.Content), source: o.of(body.Extensions)}
	}
	return e
}

func (o originals) servers(list []*v3.Server) (servers []server) {
	for _, s := range list {
		servers = append(servers, server{url: s.URL, source: o.of(s.Extensions)})
	}
	return servers
}

func (o originals) content(byType *orderedmap.Map[string, *v3.MediaType]) (content []media) {
	for mediaType, described := range byType.FromOldest() {
		m := media{mediaType: mediaType, schema: o.of(described.Extensions).Field("schema"), fields: map[string]serialization{}}
		for name, e := range described.Encoding.FromOldest() {
			m.fields[name] = serialization{style: e.Style, explode: copyFlag(e.Explode), reserved: e.AllowReserved, contentType: e.ContentType}
		}
		content = append(content, m)
	}
	return content
}

// copyFlag keeps a pointer into libopenapi's model from holding all of that in memory.
func copyFlag(flag *bool) *bool {
	if flag == nil {
		return nil
	}
	return new(*flag)
}
