package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// A mockModel stands in for the Anthropic, Responses and Chat APIs. It keeps the last request that
// offers tools. It answers the first with a call of the tool whose name ends in call, and all else with an error.
type mockModel struct {
	url  string
	call string

	mu     sync.Mutex
	last   modelRequest
	called bool
}

type modelRequest struct {
	body  string
	tools []modelTool
}

type modelTool struct {
	Name      string
	Function  struct{ Name string }
	Tools     []modelTool // Codex groups a server's tools
	namespace string
}

// fullName is what counts against an API's limit.
func (t modelTool) fullName() string {
	if t.namespace != "" {
		return t.namespace + "__" + t.Name
	}
	return t.Name
}

func newMockModel(t testing.TB, call string) *mockModel {
	m := &mockModel{call: call}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *mockModel) request() modelRequest {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.last
}

func (m *mockModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request struct{ Tools []modelTool }
	_ = json.Unmarshal(body, &request)
	var tools []modelTool
	for _, tool := range request.Tools {
		tools = append(tools, modelTool{Name: cmp.Or(tool.Name, tool.Function.Name)})
		for _, inner := range tool.Tools {
			tools = append(tools, modelTool{Name: inner.Name, namespace: tool.Name})
		}
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	if len(tools) > 0 {
		m.last = modelRequest{string(body), tools}
	}
	for _, tool := range tools {
		if m.call != "" && !m.called && strings.HasSuffix(tool.Name, m.call) {
			m.called = true
			streamCall(w, r.URL.Path, tool)
			return
		}
	}
	http.Error(w, `{"error": {"message": "the mock has no more to say"}}`, http.StatusBadRequest)
}

func streamCall(w http.ResponseWriter, path string, tool modelTool) {
	w.Header().Set("Content-Type", "text/event-stream")
	event := func(kind, members string) {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\": %q%s}\n\n", kind, kind, members)
	}
	switch {
	case strings.HasSuffix(path, "/messages"):
		event("message_start", `, "message": {"id": "m", "type": "message", "role": "assistant", "content": [], "model": "mock", "usage": {"input_tokens": 1, "output_tokens": 1}}`)
		event("content_block_start", fmt.Sprintf(`, "index": 0, "content_block": {"type": "tool_use", "id": "c", "name": %q, "input": {}}`, tool.Name))
		event("content_block_stop", `, "index": 0`)
		event("message_delta", `, "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 1}`)
		event("message_stop", "")
	case strings.HasSuffix(path, "/responses"):
		event("response.output_item.done", fmt.Sprintf(`, "item": {"type": "function_call", "call_id": "c", "namespace": %q, "name": %q, "arguments": "{}"}`, tool.namespace, tool.Name))
		event("response.completed", `, "response": {"id": "r"}`)
	default:
		call := fmt.Sprintf(`{"index": 0, "id": "c", "type": "function", "function": {"name": %q, "arguments": "{}"}}`, tool.Name)
		fmt.Fprintf(w, `data: {"id": "r", "object": "chat.completion.chunk", "choices": [{"index": 0, "finish_reason": "tool_calls", "delta": {"role": "assistant", "tool_calls": [%s]}}]}`+"\n\ndata: [DONE]\n\n", call)
	}
}
