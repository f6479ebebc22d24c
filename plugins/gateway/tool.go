package gateway

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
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
	o, _ := parseObject(definition) // anything else is a tool that claims nothing
	return Tool{
		Name:        o.text("name"),
		Description: o.text("description"),
		InputSchema: o.get("inputSchema"),
		ReadOnly:    as[bool](o.child("annotations").get("readOnlyHint")),
		definition:  definition,
	}
}

// Digest changes when any part of the tool's definition does.
func (t Tool) Digest() string { return digest(t.definition) }

// MinToolName is the lowest limit on a tool name's length that leaves an alias readable.
const MinToolName = 16

// Alias is the name under which an agent sees a tool when names may have at
// most limit bytes; 0 is no limit. It depends on nothing else, so it outlasts
// restarts and changes to the server's other tools.
func Alias(name string, limit int) string {
	if limit == 0 || len(name) <= max(limit, MinToolName) {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("_%x", sum[:3])
	return strings.ToValidUTF8(name[:max(limit, MinToolName)-len(suffix)], "") + suffix
}
