package gateway

import (
	"cmp"
	"encoding/json"
	"strings"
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
	result := asObject(r.JSON)
	var parts []string
	for _, raw := range as[[]json.RawMessage](result.get("content")) {
		block := asObject(raw)
		resource := block.child("resource")
		text := cmp.Or(block.text("text"), resource.text("text"))
		if kind := block.text("type"); text == "" && kind != "text" {
			text = "[" + strings.TrimSpace(kind+" "+cmp.Or(block.text("uri"), resource.text("uri"), block.text("mimeType"))) + "]"
		}
		parts = append(parts, text)
	}
	if len(parts) == 0 {
		return string(result.get("structuredContent"))
	}
	return strings.Join(parts, "\n")
}
