package openapi

import (
	"encoding/json"
	"fmt"

	"github.com/pb33f/libopenapi/datamodel"
)

// ServerTool is a tool as an MCP server defines it.
type ServerTool struct {
	Server string
	Tool
}

// PortableTool is a tool in the form that every model API takes.
type PortableTool struct {
	Tool
	Original ServerTool
	renamed  map[string]string // an argument's new name to the one that its server knows
}

// Normalize puts the tools of any MCP servers into the form that Convert gives: valid and
// distinct names, an object at the root with no choices, no $ref, and items on every array.
// A schema that cannot be read becomes an object that takes anything, which its server still checks.
func Normalize(tools []ServerTool) []PortableTool {
	wishes := make([]wish, len(tools))
	for i, tool := range tools {
		wishes[i] = wish{tool.Name, tool.Server + "_" + tool.Name}
	}
	portable := make([]PortableTool, len(tools))
	for i, name := range toolNames.assign(wishes) {
		root, renamed := portableRoot(readSchema(tools[i].InputSchema))
		encoded, _ := marshal(root) // the walker writes only valid JSON
		portable[i] = PortableTool{Tool{name, tools[i].Description, encoded}, tools[i], renamed}
	}
	return portable
}

// Restore turns a model's arguments for t into those that its server takes.
func (t PortableTool) Restore(arguments json.RawMessage) (json.RawMessage, error) {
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
	return marshal(restored)
}

func readSchema(data []byte) *schema {
	info, err := datamodel.ExtractSpecInfoWithConfig(data, &datamodel.DocumentConfiguration{BypassDocumentCheck: true, SkipJSONConversion: true})
	if err != nil || len(info.RootNode.Content) == 0 {
		return &schema{}
	}
	node := info.RootNode.Content[0]
	w := newWalker(newReferences(node, nil))
	s, err := fit(w, func(depth int) *schema { return w.schema(node, depth) })
	if err != nil {
		return &schema{}
	}
	return s
}

func portableRoot(s *schema) (root *schema, renamed map[string]string) {
	s.Type = types{"object"} // whatever it says, MCP sends nothing else
	s.flatten()
	s.declareRequired()
	var wishes []wish
	for name := range s.Properties.all() {
		wishes = append(wishes, wish{name: name})
	}
	root, renamed = newRoot(), map[string]string{}
	root.Description, root.Additional = s.Description, s.Additional
	required := setOf(s.Required)
	for i, name := range argumentNames.assign(wishes) {
		original := wishes[i].name
		root.addArgument(name, s.property(original), required[original])
		if name != original {
			renamed[name] = original
		}
	}
	return root, renamed
}

// newRoot is the schema of a tool with no arguments. OpenAI wants `properties` even then.
func newRoot() *schema {
	return &schema{Type: types{"object"}, Properties: &properties{byName: map[string]*schema{}}}
}

func (s *schema) addArgument(name string, argument *schema, required bool) {
	s.setProperty(name, argument)
	if required {
		s.Required = append(s.Required, name)
	}
}

// declareRequired lists as properties the names that are required and not described, and returns them.
func (s *schema) declareRequired() (added []string) {
	for _, name := range s.Required {
		if s.property(name) == nil {
			s.setProperty(name, &schema{})
			added = append(added, name)
		}
	}
	return added
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
