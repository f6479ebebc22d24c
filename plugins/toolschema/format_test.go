package toolschema_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/plugrack/plugrack/plugins/internal/portable/portabletest"
	"github.com/plugrack/plugrack/plugins/toolschema"
)

func TestFormats(t *testing.T) {
	tools := []toolschema.Tool{{Name: "find", Description: "Finds.", InputSchema: json.RawMessage(`{"type":"object"}`)}}
	for name, want := range map[string]string{
		"openai_chat":      `[{type: function, function: {name: find, description: Finds., parameters: {type: object}}}]`,
		"openai_responses": `[{type: function, name: find, description: Finds., parameters: {type: object}, strict: false}]`,
		"anthropic":        `[{name: find, description: Finds., input_schema: {type: object}}]`,
		"mcp":              `[{name: find, description: Finds., inputSchema: {type: object}}]`,
	} {
		format := toolschema.Format(name)
		got, _ := format.Encode(tools)
		portabletest.WantJSON(t, got, want)
		if none, _ := format.Encode(nil); string(none) != "[]" {
			t.Errorf("%s: no tools are %s", name, none)
		}
	}
	if _, err := toolschema.Format("gemini").Encode(tools); err == nil || !strings.Contains(err.Error(), "openai_responses") {
		t.Errorf("got %v, want the choices", err)
	}
}
