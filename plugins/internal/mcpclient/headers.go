package mcpclient

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpguts"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

const (
	nameHeader    = "Mcp-Name"
	headerKeyword = "x-mcp-header"
)

// headerBindings knows which arguments each tool wants repeated in headers, as 2026-07-28 lets it ask.
type headerBindings struct {
	mu    sync.Mutex
	tools map[string][]binding
}

// binding repeats the argument at path in the header Mcp-Param-<name>.
type binding struct {
	name string
	path []string
}

// learn reads a response to tools/list. It returns that without
// the tools whose bindings break the rules, as a client must, and says why of each.
func (b *headerBindings) learn(listing jsonrpc.Message, leftOut func(tool string, why error)) jsonrpc.Message {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.tools == nil {
		b.tools = map[string][]binding{}
	}
	listed := rawjson.As[[]json.RawMessage](listing.Result().Get("tools"))
	var valid []json.RawMessage
	for _, definition := range listed {
		tool := rawjson.AsObject(definition)
		bindings, err := bindingsIn(tool.Get("inputSchema"), nil, nil)
		b.tools[tool.Text("name")] = bindings
		if err != nil {
			leftOut(tool.Text("name"), err)
			continue
		}
		valid = append(valid, definition)
	}
	if len(valid) == len(listed) {
		return listing
	}
	return listing.With("result", listing.Result().With("tools", rawjson.Array(valid)).JSON())
}

// bindingsIn adds to found the bindings in the schema of the argument at path, and in its properties.
func bindingsIn(data json.RawMessage, path []string, found []binding) ([]binding, error) {
	if !bytes.Contains(data, []byte(headerKeyword)) {
		return found, nil
	}
	schema := rawjson.AsObject(data)
	if schema.Get(headerKeyword) != nil {
		name := schema.Text(headerKeyword)
		if err := checkBinding(name, schema, found); err != nil {
			return nil, fmt.Errorf("the %s %q of %q %w", headerKeyword, name, strings.Join(path, "."), err)
		}
		found = append(found, binding{name: name, path: path})
	}
	for _, property := range schema.Child("properties") {
		var err error
		found, err = bindingsIn(property.Value, append(slices.Clip(path), property.Key), found)
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func checkBinding(name string, schema rawjson.Object, others []binding) error {
	types := append(rawjson.As[[]string](schema.Get("type")), schema.Text("type"))
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		return errors.New("is no name for a header")
	case slices.ContainsFunc(others, func(other binding) bool { return strings.EqualFold(other.name, name) }):
		return errors.New("is used twice")
	case !slices.ContainsFunc(types, func(t string) bool { return t == "string" || t == "integer" || t == "boolean" }):
		return errors.New("is not on a string, an integer or a boolean")
	}
	return nil
}

// addTo sets the headers by which a stateless server's proxies route m.
func (b *headerBindings) addTo(header http.Header, m jsonrpc.Message) {
	if m.Method != "" {
		header.Set("Mcp-Method", m.Method)
	}
	if name := routedName(m); name != "" {
		header.Set(nameHeader, headerValue(name))
	}
	if m.Method != MethodCallTool {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, bound := range b.tools[m.Params.Text("name")] {
		value := m.Params.Get("arguments")
		for _, key := range bound.path {
			value = rawjson.AsObject(value).Get(key)
		}
		if value == nil || string(value) == "null" {
			continue
		}
		text := string(value)
		_ = json.Unmarshal(value, &text) // a number or a boolean stays as it was written
		header.Set("Mcp-Param-"+bound.name, headerValue(text))
	}
}

// routedName is the tool, prompt or resource that m is about, or "".
func routedName(m jsonrpc.Message) string {
	if m.Method != MethodCallTool && m.Method != "prompts/get" && m.Method != "resources/read" {
		return ""
	}
	return cmp.Or(m.Params.Text("name"), m.Params.Text("uri"))
}

// headerValue wraps what a header could not carry as it is.
func headerValue(text string) string {
	const prefix = "=?base64?"
	const suffix = "?="
	plain := text == strings.TrimSpace(text) && !strings.HasPrefix(text, prefix) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	if plain {
		return text
	}
	return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
}
