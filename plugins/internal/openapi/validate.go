package openapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// check validates a call's arguments and returns them, with their numbers as written.
func (o *Operation) check(arguments json.RawMessage) (map[string]any, error) {
	// The validator takes a json.Number for a string, so it gets a reading of its own.
	rounded, err := decodeArguments(arguments, false)
	if err != nil {
		return nil, err
	}
	if unknown := o.unlisted(rounded); len(unknown) > 0 && !o.Request.Body.Open {
		return nil, o.unknownArgument(unknown[0])
	}
	validator, err := o.validator()
	if err != nil {
		return nil, fmt.Errorf("the schema of %s does not compile: %w", o.Name, err)
	}
	if err := validator.Validate(rounded); err != nil {
		return nil, fmt.Errorf("invalid arguments: %s", strings.TrimPrefix(err.Error(), "validating root: "))
	}
	return decodeArguments(arguments, true)
}

// unlisted returns the names among values that are no input, sorted.
func (o *Operation) unlisted(values map[string]any) []string {
	rest := maps.Clone(values)
	for _, in := range o.Request.Inputs {
		delete(rest, in.Argument)
	}
	return sortedKeys(rest)
}

// unknownArgument refuses a name that would go nowhere: a misspelt filter must not widen a DELETE.
func (o *Operation) unknownArgument(name string) error {
	names := []string{}
	for _, in := range o.Request.Inputs {
		names = append(names, in.Argument)
	}
	return fmt.Errorf("%s has no argument %q; it takes %s", o.Name, name, cmp.Or(strings.Join(names, ", "), "none"))
}

func (o *Operation) validator() (*jsonschema.Resolved, error) {
	var root jsonschema.Schema
	if err := json.Unmarshal(o.InputSchema, &root); err != nil {
		return nil, err
	}
	forgiveFractions(&root)
	return root.Resolve(nil)
}

// forgiveFractions leaves a fractional multipleOf for the API to check.
// The validator divides floats, and so finds that 0.07 is no multiple of 0.01.
func forgiveFractions(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if s.MultipleOf != nil && *s.MultipleOf != math.Trunc(*s.MultipleOf) {
		s.MultipleOf = nil
	}
	single := []*jsonschema.Schema{s.Items, s.AdditionalProperties}
	for _, child := range slices.Concat(single, s.PrefixItems, s.AnyOf, s.AllOf, slices.Collect(maps.Values(s.Properties))) {
		forgiveFractions(child)
	}
}

// decodeArguments reads a call's arguments, of which there may be none.
func decodeArguments(arguments json.RawMessage, exact bool) (map[string]any, error) {
	values := map[string]any{}
	if trimmed := strings.TrimSpace(string(arguments)); trimmed == "" || trimmed == "null" {
		return values, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	if exact {
		decoder.UseNumber()
	}
	if err := decoder.Decode(&values); err != nil {
		return nil, fmt.Errorf("the arguments are not a JSON object: %w", err)
	}
	return values, nil
}
