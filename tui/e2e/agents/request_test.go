package agents

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A request is what an agent sent to the model, in any vendor's API.
type request struct {
	body  any
	text  string // every string in the body, on a line of its own
	tools []tool
}

// A tool is offered to the model. Codex groups a server's tools in a namespace.
type tool struct{ namespace, name string }

func (t tool) String() string {
	if t.namespace != "" {
		return t.namespace + "__" + t.name
	}
	return t.name
}

func parseRequest(data []byte) (request, error) {
	var r request
	if err := json.Unmarshal(data, &r.body); err != nil {
		return r, err
	}
	r.text = textOf(r.body)

	type named struct{ Name string }
	var offered struct {
		Tools []struct {
			Name                 string
			Function             named
			Tools                []named
			FunctionDeclarations []named // Gemini's
		}
	}
	err := json.Unmarshal(data, &offered)
	for _, outer := range offered.Tools {
		for _, inner := range outer.Tools {
			r.tools = append(r.tools, tool{outer.Name, inner.Name})
		}
		for _, inner := range outer.FunctionDeclarations {
			r.tools = append(r.tools, tool{name: inner.Name})
		}
		if outer.Tools == nil && outer.FunctionDeclarations == nil {
			r.tools = append(r.tools, tool{name: cmp.Or(outer.Name, outer.Function.Name)})
		}
	}
	return r, err
}

func (r request) has(text string) bool { return strings.Contains(r.text, text) }

// toolsEnding returns the offered tools whose full names end in suffix.
func (r request) toolsEnding(suffix string) []tool {
	return slices.DeleteFunc(slices.Clone(r.tools), func(t tool) bool { return !strings.HasSuffix(t.String(), suffix) })
}

// result returns the text that answers a call.
func (r request) result(callID string) string {
	var texts []string
	walk(r.body, func(value any) {
		object, _ := value.(map[string]any)
		if object["tool_use_id"] == callID || object["tool_call_id"] == callID || object["call_id"] == callID {
			texts = append(texts, textOf(object["content"]), textOf(object["output"]))
		}
		if id, _ := object["id"].(string); strings.HasSuffix(id, callID) && object["response"] != nil { // Gemini's
			texts = append(texts, textOf(object["response"]))
		}
	})
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// A listing says where a request names things: in the text that section's group matches, each group of item.
type listing struct{ section, item string }

func (l listing) in(r request) []string {
	var names []string
	item := regexp.MustCompile(l.item)
	for _, section := range regexp.MustCompile(l.section).FindAllStringSubmatch(r.text, -1) {
		for _, match := range item.FindAllStringSubmatch(section[1], -1) {
			names = append(names, match[1])
		}
	}
	slices.Sort(names)
	return names
}

func textOf(value any) string {
	var lines []string
	walk(value, func(value any) {
		if text, ok := value.(string); ok {
			lines = append(lines, text)
		}
	})
	return strings.Join(lines, "\n")
}

// walk visits a JSON value and all that it holds.
func walk(value any, visit func(any)) {
	visit(value)
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			walk(item, visit)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			walk(value[key], visit)
		}
	}
}
