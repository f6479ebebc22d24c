package openapi

import (
	"log/slog"
	"slices"
	"strings"

	"github.com/pb33f/go-yaml"
	"github.com/pb33f/libopenapi"
	"github.com/pb33f/libopenapi/datamodel"
	v3 "github.com/pb33f/libopenapi/datamodel/high/v3"

	"github.com/plugrack/plugrack/plugins/internal/yamlnode"
)

// model is what libopenapi makes of an outline, in the terms of OpenAPI 3.
type model struct {
	servers   []*v3.Server
	endpoints []endpoint
}

// endpoint is an operation, with what it inherits.
type endpoint struct {
	*v3.Operation
	method, path string
	item         *v3.PathItem
	consumes     []string // the media types of its body, in Swagger 2.0
}

func (e endpoint) servers() []*v3.Server {
	if len(e.Servers) > 0 {
		return e.Servers
	}
	return e.item.Servers
}

// allParameters are the path's and then the operation's, which override them.
func (e endpoint) allParameters() []*v3.Parameter {
	return slices.Concat(e.item.Parameters, e.Parameters)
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

// buildModel may return a usable model together with an error.
func buildModel(outline *yamlnode.Node) (*model, error) {
	outline.Put("openapi", yamlnode.String("3.1.0"))
	document, err := openModel("openapi: 3.1.0", outline)
	if err != nil {
		return nil, err
	}
	built, err := document.BuildV3Model()
	if built == nil {
		return nil, err
	}
	m := &model{servers: built.Model.Servers}
	if built.Model.Paths == nil {
		return m, err
	}
	for path, item := range built.Model.Paths.PathItems.FromOldest() {
		for method, operation := range item.GetOperations().FromOldest() {
			m.endpoints = append(m.endpoints, endpoint{Operation: operation, method: strings.ToUpper(method), path: path, item: item})
		}
	}
	return m, err
}
