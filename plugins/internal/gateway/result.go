package gateway

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

// Result is what a tool returned. All of it is foreign text.
type Result struct {
	// JSON is the result as the server wrote it, and is what a Result marshals to.
	JSON json.RawMessage
	// IsError is set when the tool ran and reports a failure.
	IsError bool
}

// MarshalJSON returns r.JSON.
func (r Result) MarshalJSON() ([]byte, error) { return r.JSON, nil }

// Text is the result for a person to read: its text blocks, a note in place
// of each other block, or its structured content if it has no blocks.
func (r Result) Text() string {
	result := rawjson.AsObject(r.JSON)
	var parts []string
	for _, raw := range rawjson.As[[]json.RawMessage](result.Get("content")) {
		block := rawjson.AsObject(raw)
		resource := block.Child("resource")
		text := cmp.Or(block.Text("text"), resource.Text("text"))
		if kind := block.Text("type"); text == "" && kind != "text" {
			text = "[" + strings.TrimSpace(kind+" "+cmp.Or(block.Text("uri"), resource.Text("uri"), block.Text("mimeType"))) + "]"
		}
		parts = append(parts, text)
	}
	if len(parts) == 0 {
		return string(result.Get("structuredContent"))
	}
	return strings.Join(parts, "\n")
}
