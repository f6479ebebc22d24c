// Package toolschema writes tool definitions in the form that each model API wants.
package toolschema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/plugrack/plugrack/fetch/textfile"
)

// Tool is what a model is told of an operation, or of any MCP tool.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
}

// Format is the shape in which a model API wants its tools.
type Format string

// The formats.
const (
	OpenAIChat      Format = "openai_chat"
	OpenAIResponses Format = "openai_responses"
	Anthropic       Format = "anthropic"
	MCP             Format = "mcp"
)

// Formats lists the names of the formats, the default first.
func Formats() []string {
	return []string{string(OpenAIChat), string(OpenAIResponses), string(Anthropic), string(MCP)}
}

type function struct {
	Type        string          `json:"type,omitempty"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
	Strict      *bool           `json:"strict,omitempty"`
}

type chatTool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type anthropicTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema"`
}

// Encode writes tools as a JSON array.
func (f Format) Encode(tools []Tool) (json.RawMessage, error) {
	switch f {
	case OpenAIChat:
		return encodeEach(tools, func(t Tool) chatTool {
			return chatTool{"function", function{Name: t.Name, Description: t.Description, Parameters: t.InputSchema}}
		})
	case OpenAIResponses:
		// This API is strict unless told otherwise, and then refuses any optional argument.
		return encodeEach(tools, func(t Tool) function { return function{"function", t.Name, t.Description, t.InputSchema, new(false)} })
	case Anthropic:
		return encodeEach(tools, func(t Tool) anthropicTool { return anthropicTool(t) })
	case MCP:
		return encodeEach(tools, func(t Tool) Tool { return t })
	}
	return nil, fmt.Errorf("%q is not a schema format; use one of %s", f, strings.Join(Formats(), ", "))
}

func encodeEach[T any](tools []Tool, shape func(Tool) T) (json.RawMessage, error) {
	shaped := make([]T, len(tools))
	for i, tool := range tools {
		shaped[i] = shape(tool)
	}
	data, err := textfile.EncodeJSON(shaped, "")
	return bytes.TrimSpace(data), err
}
