// Package openapi turns an OpenAPI 3 document into tools, and calls them.
//
// Convert reads a document as people really write them: it mends what it can, and skips and
// names an operation that it cannot. Server offers the result over MCP. Normalize and Format
// put any MCP tool into the form that every model API takes.
package openapi

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"net/url"

	"github.com/plugrack/plugrack/plugins/toolschema"
)

// MaxDocumentBytes is the size of the largest document that is read.
const MaxDocumentBytes = 64 << 20

// API is a converted document.
type API struct {
	Title, Description, Version, License string
	// BaseURL is where calls go. It is nil when neither the document nor its address names a host.
	BaseURL *url.URL
	// Auth is what the document's security schemes ask for. A plugin's manifest overrides it.
	Auth       Auth
	Operations []*Operation
	Problems   []Problem
}

// Tool is what a model is told of an operation.
type Tool = toolschema.Tool

// Operation is a tool and the HTTP request that it stands for.
type Operation struct {
	Tool
	Method   string
	Path     string // the template, as it follows the base URL
	ReadOnly bool
	Request  request // exported only so that an Operation survives a round trip through JSON
}

// request says where in an HTTP request each argument goes.
type request struct {
	BasePath *string // replaces the base URL's path, for an operation with a server of its own
	Inputs   []input
	Body     body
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
	Style    style
	Explode  bool
	Reserved bool // reserved characters are sent as they are
	File     bool // a file part of a multipart body
	Needed   bool // a field that the body must have, if there is a body
}

// body is how an operation's request body is written. The zero value is no body.
type body struct {
	MediaType string
	Encoding  encoding
	Optional  bool // with no argument for it, none is sent
	Open      bool // arguments that the tool does not list are fields too
}

// Digest changes when anything changes that a model is told of the operation, or that a call sends.
func (o *Operation) Digest() string {
	hash := sha256.New()
	// Strings and booleans always encode.
	_ = json.NewEncoder(hash).Encode([]any{o.Description, o.Method, o.Path, o.ReadOnly, o.Request})
	hash.Write(o.InputSchema)
	return hex.EncodeToString(hash.Sum(nil)[:8])
}
