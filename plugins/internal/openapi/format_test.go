package openapi

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/plugins/toolschema"
)

func TestFormats(t *testing.T) {
	tools := []Tool{{Name: "find", Description: "Finds.", InputSchema: json.RawMessage(`{"type":"object"}`)}}
	for name, want := range map[string]string{
		"openai_chat":      `[{type: function, function: {name: find, description: Finds., parameters: {type: object}}}]`,
		"openai_responses": `[{type: function, name: find, description: Finds., parameters: {type: object}, strict: false}]`,
		"anthropic":        `[{name: find, description: Finds., input_schema: {type: object}}]`,
		"mcp":              `[{name: find, description: Finds., inputSchema: {type: object}}]`,
	} {
		format := toolschema.Format(name)
		got, _ := format.Encode(tools)
		wantJSON(t, got, want)
		if none, _ := format.Encode(nil); string(none) != "[]" {
			t.Errorf("%s: no tools are %s", name, none)
		}
	}
	if _, err := toolschema.Format("gemini").Encode(tools); err == nil || !strings.Contains(err.Error(), "openai_responses") {
		t.Errorf("got %v, want the choices", err)
	}
}

func TestNormalize(t *testing.T) {
	cases := []struct{ server, name, schema, wantName, want string }{
		{"a", "files.read", ``, "files_read", `properties: {}`},
		{"a", "find", `true`, "find", `properties: {}`},
		{"b", "find", `{"$schema":"http://json-schema.org/draft-07/schema#","type":"object","additionalProperties":false}`, "b_find", `properties: {}, additionalProperties: false`},
		{"b", "tree", `{"$ref":"#/$defs/T","$defs":{"T":{"properties":{"id":{"readOnly":true},"kids":{"type":"array","items":{"$ref":"#/$defs/T"}},"any":{"type":"array"}}}}}`,
			"tree", `properties: {id: {}, kids: {type: array, items: {type: object}}, any: {type: array, items: {}}}`},
		{"b", "either", `{"type":"object","properties":{"a":{},"b":{}},"anyOf":[{"required":["a"]},{"required":["b"]}]}`, "either", `properties: {a: {}, b: {}}`},
		{"b", "odd", `{"properties":{"file name":{"type":"string"}},"required":["file name"]}`, "odd", `required: [file_name], properties: {file_name: {type: string}}`},
	}
	var given []ServerTool
	for _, c := range cases {
		given = append(given, ServerTool{c.server, Tool{Name: c.name, InputSchema: json.RawMessage(c.schema)}})
	}
	portable := Normalize(given)
	var tools []Tool
	for i, tool := range portable {
		if tool.Name != cases[i].wantName {
			t.Errorf("%s is called %s, want %s", cases[i].name, tool.Name, cases[i].wantName)
		}
		wantJSON(t, tool.InputSchema, "{type: object, "+cases[i].want+"}")
		tools = append(tools, tool.Tool)
	}
	if err := checkCommonForm(tools); err != nil {
		t.Error(err)
	}
	restored, err := portable[len(portable)-1].Restore(json.RawMessage(`{"file_name":"a","n":9007199254740993}`))
	if want := `{"file name":"a","n":9007199254740993}`; err != nil || string(restored) != want {
		t.Errorf("restored %s, %v; want %s", restored, err, want)
	}
}
