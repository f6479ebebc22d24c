package policy

import (
	"bytes"
	"encoding/json"

	"github.com/plugrack/plugrack/fetch/textfile"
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
	return Tool{
		Name:        text(member(definition, "name")),
		Description: text(member(definition, "description")),
		InputSchema: member(definition, "inputSchema"),
		ReadOnly:    string(member(member(definition, "annotations"), "readOnlyHint")) == "true",
		definition:  definition,
	}
}

// Digest changes when any part of the tool's definition does.
func (t Tool) Digest() string { return rawjson.Digest(t.definition) }

// member returns the first value of key in a valid JSON value, or nil. Unlike encoding/json, it minds case.
func member(object json.RawMessage, key string) json.RawMessage {
	v := textfile.Value{Raw: bytes.TrimSpace(object)}
	if len(v.Raw) == 0 || v.Kind() != textfile.Object {
		return nil
	}
	for name, value := range v.Members() {
		if name == key {
			return value.Raw
		}
	}
	return nil
}

// text returns the content of a valid JSON string, and "" for any other value.
func text(value json.RawMessage) string {
	if v := (textfile.Value{Raw: value}); v.Kind() == textfile.String {
		return v.Text()
	}
	return ""
}

// Definition is the tool as its server listed it.
func (t Tool) Definition() json.RawMessage { return t.definition }
