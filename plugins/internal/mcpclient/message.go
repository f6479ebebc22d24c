package mcpclient

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// The codes of the error responses that a Link makes in a server's place.
// They lie outside the range that JSON-RPC and MCP reserve.
const (
	CodeUndelivered = -31000
	CodeNeedsAuth   = -31001
)

// envelope is the part of a message that routes it.
type envelope struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Method  string          `json:"method"`

	raw []byte
}

func (e envelope) isRequest() bool { return e.Method != "" && e.ID != nil }

// answers reports whether e is the response to request.
func (e envelope) answers(request envelope) bool {
	return e.Method == "" && request.isRequest() && IDKey(e.ID) == IDKey(request.ID)
}

// IDKey is the same for every way of escaping one id.
func IDKey(id json.RawMessage) string {
	var text string
	if bytes.HasPrefix(id, []byte(`"`)) && json.Unmarshal(id, &text) == nil {
		return `"` + text
	}
	return string(id)
}

func parseEnvelope(data []byte) (envelope, bool) {
	e := envelope{raw: data}
	err := json.Unmarshal(data, &e)
	return e, err == nil && e.JSONRPC != ""
}

// parseMessages returns the messages in data, a batch or a single one, and none if it is anything else.
func parseMessages(data []byte) []envelope {
	var batch []json.RawMessage
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) || json.Unmarshal(data, &batch) != nil {
		batch = []json.RawMessage{data}
	}
	var messages []envelope
	for _, raw := range batch {
		if e, ok := parseEnvelope(raw); ok {
			messages = append(messages, e)
		}
	}
	return messages
}

// refuse answers a request that did not reach the server, so that its sender does not wait for ever.
func (l *Link) refuse(request envelope, cause error) {
	cause = l.output.redactError(cause)
	l.setFault(cause)
	code := CodeUndelivered
	if errors.Is(cause, ErrNeedsAuth) {
		code = CodeNeedsAuth
	}
	text, _ := json.Marshal(cause.Error()) // a string always encodes
	l.deliver(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, request.ID, code, text))
}
