package gateway

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
)

// The methods that the gateway looks into. All others pass unread.
const (
	methodDiscover     = "server/discover"
	methodInitialize   = "initialize"
	methodInitialized  = "notifications/initialized"
	methodPing         = "ping"
	methodCancelled    = "notifications/cancelled"
	methodListTools    = "tools/list"
	methodCallTool     = "tools/call"
	methodToolsChanged = "notifications/tools/list_changed"
	methodElicit       = "elicitation/create"
	methodListen       = "subscriptions/listen"
	methodListening    = "notifications/subscriptions/acknowledged"
	methodSubscribe    = "resources/subscribe"
	methodUnsubscribe  = "resources/unsubscribe"
	methodUpdated      = "notifications/resources/updated"
)

const metaLogLevel = mcp.MetaKeyLogLevel //nolint:staticcheck // older agents still set a level

var (
	emptyObject = json.RawMessage(`{}`)
	null        = json.RawMessage(`null`)
)

// A message is one JSON-RPC message. Unless it is changed, it goes out as the bytes that came in.
type message struct {
	line   []byte
	fields object
	id     json.RawMessage
	method string
	params object
}

func messageOf(line []byte, fields object) message {
	return message{line, fields, fields.get("id"), fields.text("method"), fields.child("params")}
}

func parseMessage(data []byte) (message, error) {
	// A peer that reads lines would take a break between tokens for the start of another message.
	if bytes.ContainsRune(data, '\r') || bytes.ContainsRune(data, '\n') {
		var line bytes.Buffer
		if err := json.Compact(&line, data); err != nil {
			return message{}, err
		}
		data = line.Bytes()
	}
	fields, err := parseObject(data)
	return messageOf(data, fields), err
}

// split returns the messages of a batch, or data itself if it is none.
func split(data []byte) (parts []json.RawMessage, batch bool) {
	if bytes.HasPrefix(data, []byte("[")) && json.Unmarshal(data, &parts) == nil && len(parts) > 0 {
		return parts, true
	}
	return []json.RawMessage{data}, false
}

func (m message) isResponse() bool { return m.fields.get("method") == nil }
func (m message) isRequest() bool  { return !m.isResponse() && m.id != nil }
func (m message) result() object   { return m.fields.child("result") }
func (m message) meta() object     { return m.params.child("_meta") }

func (m message) stateless() bool {
	return m.meta().text(mcp.MetaKeyProtocolVersion) >= mcpclient.StatelessRevision
}

func (m message) failed() bool { return m.fields.get("result") == nil }

func (m message) with(key string, value json.RawMessage) message {
	fields := m.fields.with(key, value)
	return messageOf(fields.json(), fields)
}

func (m message) withParam(key string, value json.RawMessage) message {
	return m.with("params", m.params.with(key, value).json())
}

// check refuses a message that some server could read as another call than the gateway does.
func (m message) check() error {
	if err := m.fields.unambiguous("id", "method", "params"); err != nil || m.isResponse() {
		return err
	}
	switch {
	case m.method == "" || strings.ContainsFunc(m.method, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }):
		return errors.New("the method is not a name")
	case !strings.EqualFold(m.method, methodCallTool):
		return nil
	case m.method != methodCallTool:
		return fmt.Errorf("the method %q must be spelt %q", m.method, methodCallTool)
	case m.id == nil || bytes.Equal(m.id, null):
		return errors.New("a tool call needs an id")
	}
	if err := m.params.unambiguous("name", "arguments", "requestState", "inputResponses"); err != nil {
		return err
	}
	if name := m.params.text("name"); name == "" || name != strings.TrimSpace(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return errors.New("a tool call needs the name of a tool")
	}
	return nil
}

func newMessage(members ...member) message {
	fields := append(object{{"jsonrpc", encode("2.0")}}, members...)
	return messageOf(fields.json(), fields)
}

// notification is also a request that has no id yet.
func notification(method string, params object) message {
	return newMessage(member{"method", encode(method)}, member{"params", params.json()})
}

func success(id, result json.RawMessage) message {
	return newMessage(member{"id", id}, member{"result", result})
}

func failure(id json.RawMessage, code int64, err error) message {
	if id == nil {
		id = null
	}
	return newMessage(member{"id", id}, member{"error", encode(jsonrpc.Error{Code: code, Message: "plugrack: " + err.Error()})})
}

// needsInput reports whether a stateless result asks for input, and for its request to come again.
func needsInput(result object) bool { return result.text("resultType") == "input_required" }
