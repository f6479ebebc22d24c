package openapi

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"path"
	"strings"

	"github.com/pb33f/go-yaml"
	"github.com/pb33f/libopenapi"
	"github.com/pb33f/libopenapi/datamodel"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// parse reads a document of OpenAPI 3. Its errors are *textfile.Errors.
func parse(name string, data []byte) (libopenapi.Document, *yaml.Node, error) {
	fault := func(cause, cure string) *textfile.Error { return &textfile.Error{File: name, Cause: cause, Cure: cure} }
	notOpenAPI := func(cause string) error { return fault(cause, "an OpenAPI 3 document in JSON or YAML is needed") }
	switch trimmed := bytes.TrimSpace(data); {
	case len(data) > MaxDocumentBytes:
		return nil, nil, fault(fmt.Sprintf("larger than the limit of %d MiB", MaxDocumentBytes>>20), "make it smaller")
	case len(trimmed) == 0:
		return nil, nil, notOpenAPI("it is empty")
	case trimmed[0] == '<':
		return nil, nil, notOpenAPI("it is a web page")
	}

	document, err := libopenapi.NewDocumentWithConfiguration(data, &datamodel.DocumentConfiguration{
		Logger:                     slog.New(slog.DiscardHandler), // its own writes to stdout
		BypassDocumentCheck:        true,                          // the checks below say more
		SkipJSONConversion:         true,
		SkipCircularReferenceCheck: true,
		SkipMetadataCollection:     true,
	})
	if err != nil {
		return nil, nil, fault(err.Error(), "")
	}
	var root *yaml.Node
	if content := document.GetSpecInfo().RootNode.Content; len(content) > 0 {
		root = content[0]
	}
	version := text(field(root, "openapi"))
	switch {
	case !isMapping(root):
		if err := syntaxError(name, data); err != nil {
			return nil, nil, err
		}
		return nil, nil, notOpenAPI("it holds no object")
	case field(root, "swagger") != nil && version == "", strings.HasPrefix(version, "2"):
		return nil, nil, fault("Swagger 2.0 is not supported", "convert the document to OpenAPI 3")
	case version == "":
		return nil, nil, notOpenAPI("it has no `openapi` field")
	case !strings.HasPrefix(version, "3"):
		return nil, nil, fault(fmt.Sprintf("OpenAPI %q is not supported", version), "use 3.0 or 3.1")
	}
	return document, root, nil
}

// syntaxError finds why data is neither JSON nor YAML, if it is neither.
func syntaxError(name string, data []byte) error {
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) || path.Ext(name) == ".json" {
		return textfile.UnmarshalJSON(name, data, new(json.RawMessage))
	}
	err := yaml.Unmarshal(data, new(yaml.Node))
	if err == nil {
		return nil
	}
	fault := &textfile.Error{File: name, Cause: "not valid YAML: " + strings.TrimPrefix(err.Error(), "yaml: "), Err: err}
	// The parser's words do not help with what the eye cannot see.
	switch {
	case bytes.Contains(data, []byte("\n\t")):
		fault.Cure = "indent with spaces, not tabs"
	case bytes.Contains(data, []byte(":\u00a0")):
		fault.Cure = "replace the no-break space after a colon with a plain one"
	}
	return fault
}
