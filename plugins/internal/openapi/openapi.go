// Package openapi turns an OpenAPI 3 or Swagger 2.0 document into tools, and calls them.
//
// A Snapshot holds the files. Converting it repairs what it can, and skips and names an
// operation that it cannot. Server offers the result over MCP.
package openapi

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/plugrack/plugrack/plugins/diagnostic"
	"github.com/plugrack/plugrack/plugins/toolschema"
)

// maxDocumentBytes is the size of the largest document that is read, with the files that it refers to.
const maxDocumentBytes = 64 << 20

// API is a converted document, without its tools' definitions.
type API struct {
	Title, Description, Version, License string
	// BaseURL is where calls go. It is empty when the document names no host that can be called safely.
	BaseURL string
	// BasePath is the path of the document's server, even of one that is not called.
	BasePath string
	// Auth is what the document's security schemes ask for. A plugin's manifest overrides it.
	Auth        Auth
	Operations  []Summary
	Diagnostics []diagnostic.Diagnostic
}

// Summary is what a listing shows of an operation.
type Summary struct {
	Name     string `json:"name"`
	Method   string `json:"method"`
	Path     string `json:"path"`
	Summary  string `json:"summary"` // the start of its description
	ReadOnly bool   `json:"readOnly"`
	// Digest changes when anything changes that a model is told of the operation, or that a call sends.
	Digest string `json:"digest"`
}

// Operation is a tool and the HTTP request that it stands for.
type Operation struct {
	toolschema.Tool
	Method   string
	Path     string // the template, as it follows the base URL
	ReadOnly bool
	Request  request // exported only so that an Operation survives a round trip through JSON
}

// request says where in an HTTP request each argument goes.
type request struct {
	BasePath *string    `json:",omitempty"` // replaces the base URL's path, for an operation with a server of its own
	Security [][]string `json:",omitempty"` // the keys of the tokens that it needs, for each way to call it
	Inputs   []input    `json:",omitempty"`
	Body     body       `json:",omitzero"`
}

// location is the part of a request that an input goes to.
type location string

const (
	inPath   location = "path"
	inQuery  location = "query"
	inHeader location = "header"
	inCookie location = "cookie"
	inField  location = "field" // one property of the body
	inBody   location = "body"  // the whole body
)

// input is one argument of a tool.
type input struct {
	Argument string // its name in the tool
	Name     string // its name in the request
	In       location
	Style    style `json:",omitempty"`
	Explode  bool  `json:",omitempty"`
	Reserved bool  `json:",omitempty"` // reserved characters are sent as they are
	File     bool  `json:",omitempty"` // a file part of a multipart body
	Needed   bool  `json:",omitempty"` // a field that the body must have, if there is a body
}

// body is how an operation's request body is written. The zero value is no body.
type body struct {
	MediaType string
	Encoding  encoding
	Optional  bool // with no argument for it, none is sent
	Open      bool // arguments that the tool does not list are fields too
}

const summaryLength = 120

func (o *Operation) firstLine() string {
	line, _, _ := strings.Cut(o.Description, "\n")
	return fmt.Sprintf("%.*s", summaryLength, line)
}

func (o *Operation) summary() Summary {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(o) // the walker writes only valid JSON
	digest := hex.EncodeToString(hash.Sum(nil)[:8])
	return Summary{Name: o.Name, Method: o.Method, Path: o.Path, Summary: o.firstLine(), ReadOnly: o.ReadOnly, Digest: digest}
}
