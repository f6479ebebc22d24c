package mcpclient

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
)

// outgoing is a message for a streamable HTTP server, with the parts that decide its headers.
type outgoing struct {
	envelope
	params outgoingParams
}

type outgoingParams struct {
	Name      string          `json:"name"`
	URI       string          `json:"uri"`
	Arguments json.RawMessage `json:"arguments"`
	RequestID json.RawMessage `json:"requestId"`
	Meta      struct {
		Version string `json:"io.modelcontextprotocol/protocolVersion"`
	} `json:"_meta"`
}

// parseOutgoing takes what it can: it is for the server to judge the message.
func parseOutgoing(message []byte) outgoing {
	var parsed struct {
		envelope
		Params outgoingParams `json:"params"`
	}
	_ = json.Unmarshal(message, &parsed)
	parsed.raw = message
	return outgoing{parsed.envelope, parsed.Params}
}

// headerBindings knows which arguments each tool wants repeated in headers, as 2026-07-28 lets it ask.
type headerBindings struct {
	mu    sync.Mutex
	tools map[string]boundSchema
}

type boundSchema struct {
	Header     string                 `json:"x-mcp-header"`
	Properties map[string]boundSchema `json:"properties"`
}

func (b *headerBindings) learn(listing []byte) {
	var listed struct {
		Result struct {
			Tools []struct {
				Name        string
				InputSchema boundSchema
			}
		}
	}
	// A schema of an odd shape, such as true, binds nothing; the rest is still read.
	_ = json.Unmarshal(listing, &listed)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.tools == nil {
		b.tools = map[string]boundSchema{}
	}
	for _, tool := range listed.Result.Tools {
		b.tools[tool.Name] = tool.InputSchema
	}
}

// headersFor returns the headers by which a stateless server's proxies route a message.
func (b *headerBindings) headersFor(message outgoing) http.Header {
	header := http.Header{}
	if message.Method != "" {
		header.Set("Mcp-Method", message.Method)
	}
	switch message.Method {
	case "tools/call":
		b.mu.Lock()
		defer b.mu.Unlock()
		b.tools[message.params.Name].bind(header, message.params.Arguments)
		fallthrough
	case "prompts/get", "resources/read":
		name := cmp.Or(message.params.Name, message.params.URI)
		if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == 0x7f }) {
			name = headerValue(name)
		}
		header.Set("Mcp-Name", name)
	}
	return header
}

func (s boundSchema) bind(header http.Header, value json.RawMessage) {
	if len(value) == 0 || string(value) == "null" {
		return
	}
	var members map[string]json.RawMessage
	if len(s.Properties) > 0 && json.Unmarshal(value, &members) == nil {
		for name, property := range s.Properties {
			property.bind(header, members[name])
		}
	} else if s.Header != "" {
		text := string(value)
		_ = json.Unmarshal(value, &text) // a number or a boolean stays as it was written
		header.Set("Mcp-Param-"+s.Header, headerValue(text))
	}
}

// headerValue wraps what a header could not carry as it is.
func headerValue(text string) string {
	const prefix, suffix = "=?base64?", "?="
	plain := text == strings.TrimSpace(text) && !strings.HasPrefix(text, prefix) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	if plain {
		return text
	}
	return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
}
