// Package portabletest checks tool definitions in tests.
package portabletest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pb33f/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6" //nolint:depguard // Only tests link this package.

	"github.com/plugrack/plugrack/plugins/toolschema"
)

// WantJSON compares JSON with a value written in YAML, which is easier on the eye.
func WantJSON(t *testing.T, got []byte, wantYAML string) {
	t.Helper()
	var have, want any
	if err := json.Unmarshal(got, &have); err != nil {
		t.Fatalf("%v in %s", err, got)
	}
	if err := yaml.Unmarshal([]byte(wantYAML), &want); err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(want)
	_ = json.Unmarshal(encoded, &want)
	if diff := cmp.Diff(want, have); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

var (
	validToolName     = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	validArgumentName = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
)

// Check holds tools to JSON Schema 2020-12, by a validator
// that plugrack does not link, and to what every model API asks.
func Check(tools []toolschema.Tool) error {
	seen := map[string]bool{}
	for _, tool := range tools {
		if !validToolName.MatchString(tool.Name) || seen[tool.Name] {
			return fmt.Errorf("the name %q is invalid or repeated", tool.Name)
		}
		seen[tool.Name] = true
		if err := checkRoot(tool.InputSchema); err != nil {
			return fmt.Errorf("%s: %w", tool.Name, err)
		}
	}
	return nil
}

func checkRoot(data json.RawMessage) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return err
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	if err := compiler.AddResource("tool.json", document); err != nil {
		return err
	}
	if _, err := compiler.Compile("tool.json"); err != nil {
		return err
	}
	root := document.(map[string]any)
	arguments, hasProperties := root["properties"].(map[string]any)
	if root["type"] != "object" || !hasProperties || root["oneOf"] != nil || root["anyOf"] != nil || root["allOf"] != nil {
		return fmt.Errorf("the root is no plain object: %.200s", data)
	}
	for name := range arguments {
		if !validArgumentName.MatchString(name) {
			return fmt.Errorf("the argument name %q is invalid", name)
		}
	}
	return checkSubschemas(root)
}

func checkSubschemas(value any) error {
	s, _ := value.(map[string]any)
	if s["$ref"] != nil || s["nullable"] != nil {
		return fmt.Errorf("a $ref or nullable is left in %.200v", s)
	}
	if strings.Contains(fmt.Sprint(s["type"]), "array") && s["items"] == nil {
		return fmt.Errorf("an array has no items: %.200v", s)
	}
	var children []any
	for _, key := range []string{"items", "additionalProperties", "prefixItems", "anyOf", "allOf"} {
		if list, ok := s[key].([]any); ok {
			children = append(children, list...)
		} else if s[key] != nil {
			children = append(children, s[key])
		}
	}
	properties, _ := s["properties"].(map[string]any)
	for _, property := range properties {
		children = append(children, property)
	}
	for _, child := range children {
		if err := checkSubschemas(child); err != nil {
			return err
		}
	}
	return nil
}
