// Package jsonrpc reads, writes and matches JSON-RPC messages, and keeps each as it was written.
//
// The SDK's types would round large numbers and drop the fields that they do not know.
package jsonrpc

import (
	"bytes"
	"encoding/json"

	"github.com/plugrack/plugrack/plugins/internal/rawjson"
)

// The error codes that JSON-RPC defines.
const (
	CodeParseError     = -32700
	CodeInvalidRequest = -32600
	CodeMethodNotFound = -32601
	CodeInvalidParams  = -32602
	CodeInternalError  = -32603
)

// Message is one JSON-RPC message. Unless it is changed, it goes out as the bytes that came in.
type Message struct {
	Line   []byte // with no line break in it
	Fields rawjson.Object
	ID     json.RawMessage
	Method string
	Params rawjson.Object
}

func newMessage(line []byte, fields rawjson.Object) Message {
	return Message{Line: line, Fields: fields, ID: fields.Get("id"), Method: fields.Text("method"), Params: fields.Child("params")}
}

// Parse reads one message. It takes any JSON object.
func Parse(data []byte) (Message, error) {
	data = bytes.TrimSpace(data)
	// A peer that reads lines would take a break between tokens for the start of another message.
	if bytes.ContainsRune(data, '\r') || bytes.ContainsRune(data, '\n') {
		var line bytes.Buffer
		if err := json.Compact(&line, data); err != nil {
			return Message{}, err
		}
		data = line.Bytes()
	}
	fields, err := rawjson.ParseObject(data)
	return newMessage(data, fields), err
}

// Split returns the parts of a batch, or data itself if it is none.
func Split(data []byte) (parts []json.RawMessage, batch bool) {
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) && json.Unmarshal(data, &parts) == nil && len(parts) > 0 {
		return parts, true
	}
	return []json.RawMessage{data}, false
}

// ParseAll returns the messages in a batch or a single one, and none for other text, such as a log line in JSON.
func ParseAll(data []byte) []Message {
	var messages []Message
	parts, _ := Split(data)
	for _, part := range parts {
		m, err := Parse(part)
		if err == nil && m.Fields.Text("jsonrpc") != "" {
			messages = append(messages, m)
		}
	}
	return messages
}

// IDKey is the same for every way of escaping one id.
func IDKey(id json.RawMessage) string {
	if bytes.HasPrefix(id, []byte(`"`)) {
		return `"` + rawjson.Unquote(id)
	}
	return string(id)
}

// IsResponse reports whether m has no method.
func (m Message) IsResponse() bool { return m.Fields.Get("method") == nil }

// IsRequest reports whether m has a method and an id.
func (m Message) IsRequest() bool { return !m.IsResponse() && m.ID != nil }

// HasID reports whether m has an id other than null.
func (m Message) HasID() bool { return m.ID != nil && string(m.ID) != "null" }

// Answers reports whether m is the response to request.
func (m Message) Answers(request Message) bool {
	return m.IsResponse() && request.IsRequest() && IDKey(m.ID) == IDKey(request.ID)
}

// Failed reports whether a response has no result.
func (m Message) Failed() bool { return m.Fields.Get("result") == nil }

// Result is a response's result, or nil.
func (m Message) Result() rawjson.Object { return m.Fields.Child("result") }

// ErrorText is the message of a response's error, or "".
func (m Message) ErrorText() string { return m.Fields.Child("error").Text("message") }

// ErrorCode is the code of a response's error, or 0.
func (m Message) ErrorCode() int { return rawjson.As[int](m.Fields.Child("error").Get("code")) }

// Meta is the _meta of m's params, or nil.
func (m Message) Meta() rawjson.Object { return m.Params.Child("_meta") }

// With returns a copy in which key has value; a nil value removes the key.
func (m Message) With(key string, value json.RawMessage) Message {
	fields := m.Fields.With(key, value)
	return newMessage(fields.JSON(), fields)
}

// WithParam is With for a key of m's params.
func (m Message) WithParam(key string, value json.RawMessage) Message {
	return m.With("params", m.Params.With(key, value).JSON())
}

func build(members ...rawjson.Member) Message {
	fields := append(rawjson.Object{{Key: "jsonrpc", Value: rawjson.Encode("2.0")}}, members...)
	return newMessage(fields.JSON(), fields)
}

// Notification is also a request that has no id yet.
func Notification(method string, params rawjson.Object) Message {
	return build(rawjson.Member{Key: "method", Value: rawjson.Encode(method)}, rawjson.Member{Key: "params", Value: params.JSON()})
}

// Success is the response with this result. A nil result is {}.
func Success(id, result json.RawMessage) Message {
	if result == nil {
		result = json.RawMessage(`{}`)
	}
	return build(rawjson.Member{Key: "id", Value: id}, rawjson.Member{Key: "result", Value: result})
}

// Failure is an error response in plugrack's own name.
func Failure(id json.RawMessage, code int, err error) Message {
	if id == nil {
		id = json.RawMessage(`null`)
	}
	fault := rawjson.Object{
		{Key: "code", Value: rawjson.Encode(code)},
		{Key: "message", Value: rawjson.Encode("plugrack: " + err.Error())},
	}
	return build(rawjson.Member{Key: "id", Value: id}, rawjson.Member{Key: "error", Value: fault.JSON()})
}
