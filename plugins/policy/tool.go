package policy

import (
	"encoding/json"

	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

// Tool is what a server says about one of its tools.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
	// ReadOnly is the server's own claim, which nothing checks.
	ReadOnly bool `json:"readOnly"`

	definition json.RawMessage
}

// ParseTool reads one entry of a tools/list result.
func ParseTool(definition json.RawMessage) Tool {
	if !json.Valid(definition) {
		return Tool{definition: definition}
	}
	fields := rawjson.AsObject(definition)
	return Tool{
		Name:        fields.Text("name"),
		Description: fields.Text("description"),
		InputSchema: fields.Get("inputSchema"),
		ReadOnly:    string(fields.Child("annotations").Get("readOnlyHint")) == "true",
		definition:  definition,
	}
}

// Digest changes when any part of the tool's definition does.
func (t Tool) Digest() string { return rawjson.Digest(t.definition) }

// Definition is the tool as its server listed it.
func (t Tool) Definition() json.RawMessage { return t.definition }
