package portable

import (
	"encoding/json"
	"testing"

	"github.com/plugrack/plugrack/plugins/internal/portable/portabletest"
	"github.com/plugrack/plugrack/plugins/toolschema"
)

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
		given = append(given, ServerTool{c.server, toolschema.Tool{Name: c.name, InputSchema: json.RawMessage(c.schema)}})
	}
	normalized := Normalize(given)
	var tools []toolschema.Tool
	for i, tool := range normalized {
		if tool.Name != cases[i].wantName {
			t.Errorf("%s is called %s, want %s", cases[i].name, tool.Name, cases[i].wantName)
		}
		portabletest.WantJSON(t, tool.InputSchema, "{type: object, "+cases[i].want+"}")
		tools = append(tools, tool.Tool)
	}
	if err := portabletest.Check(tools); err != nil {
		t.Error(err)
	}
	restored, err := normalized[len(normalized)-1].Restore(json.RawMessage(`{"file_name":"a","n":9007199254740993}`))
	if want := `{"file name":"a","n":9007199254740993}`; err != nil || string(restored) != want {
		t.Errorf("restored %s, %v; want %s", restored, err, want)
	}
}
