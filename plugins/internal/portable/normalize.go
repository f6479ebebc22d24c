package portable

import (
	"encoding/json"
	"fmt"

	"github.com/plugrack/plugrack/plugins/internal/yamlnode"
	"github.com/plugrack/plugrack/plugins/toolschema"
)

// ServerTool is a tool as an MCP server defines it.
type ServerTool struct {
	Server string
	toolschema.Tool
}

// Normalized is a server's tool in the portable form.
type Normalized struct {
	toolschema.Tool
	Original ServerTool
	renamed  map[string]string // an argument's new name to the one that its server knows
}

// Normalize puts the tools of any MCP servers into the portable form.
// A schema that cannot be read becomes an object that takes anything, which its server still checks.
func Normalize(tools []ServerTool) []Normalized {
	candidates := make([]Candidate, len(tools))
	for i, tool := range tools {
		candidates[i] = Candidate{Name: tool.Name, Fallback: tool.Server + "_" + tool.Name}
	}
	normalized := make([]Normalized, len(tools))
	for i, name := range ToolNames.Assign(candidates) {
		root, renamed := normalizeRoot(readSchema(tools[i].InputSchema))
		encoded, _ := Marshal(root) // the walker writes only valid JSON
		tool := toolschema.Tool{Name: name, Description: tools[i].Description, InputSchema: encoded}
		normalized[i] = Normalized{Tool: tool, Original: tools[i], renamed: renamed}
	}
	return normalized
}

// Restore turns a model's arguments for t into those that its server takes.
func (t Normalized) Restore(arguments json.RawMessage) (json.RawMessage, error) {
	if len(t.renamed) == 0 || len(arguments) == 0 {
		return arguments, nil
	}
	var given map[string]json.RawMessage
	if err := json.Unmarshal(arguments, &given); err != nil {
		return nil, fmt.Errorf("the arguments are not a JSON object: %w", err)
	}
	restored := make(map[string]json.RawMessage, len(given))
	for name, value := range given {
		if original, ok := t.renamed[name]; ok {
			name = original
		}
		restored[name] = value
	}
	return Marshal(restored)
}

func readSchema(data []byte) *Schema {
	node, err := new(yamlnode.Parser).Parse("", data)
	if err != nil {
		return &Schema{}
	}
	ignore := func(*yamlnode.Node, string, ...any) {}
	w := NewWalker(yamlnode.NewResolver(yamlnode.Only(node), ignore), ignore)
	s, _, err := Fit(w, func(depth int) *Schema { return w.Schema(node, depth) })
	if err != nil {
		return &Schema{}
	}
	return s
}

func normalizeRoot(s *Schema) (root *Schema, renamed map[string]string) {
	s.Type = Types{"object"} // whatever it says, MCP sends nothing else
	object, _ := s.AsObject()
	root, names := NewRoot(object.Arguments, false)
	root.Description = s.Description
	root.Additional = s.Additional
	renamed = map[string]string{}
	for i, argument := range object.Arguments {
		if names[i] != argument.Name {
			renamed[names[i]] = argument.Name
		}
	}
	return root, renamed
}
