package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"sync"
	"testing"
)

// prompt opens every session. It tells the main conversation from a subagent's.
const prompt = "do-as-the-test-says"

// A model stands in for a vendor's API. It hands each request of the main conversation to the test,
// and streams the test's reply. It keeps all other requests, and ends their turn at once.
type model struct {
	url      string
	requests chan request
	replies  chan reply

	mu     sync.Mutex
	others []request
}

// A reply calls a tool. The zero reply ends the turn.
type reply struct {
	id   string
	tool tool
	args string // JSON
}

// apis holds the way to stream a reply, by the last element of the request's path.
var apis = map[string]func(io.Writer, reply){
	"messages":                               streamMessage,
	"responses":                              streamResponse,
	"completions":                            streamCompletion,
	"gemini-2.5-flash:streamGenerateContent": streamContent,
}

func newModel(t testing.TB) *model {
	m := &model{requests: make(chan request), replies: make(chan reply, 1)}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	stream := apis[path.Base(r.URL.Path)]
	body, _ := io.ReadAll(r.Body)
	parsed, err := parseRequest(body)
	if stream == nil || err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if !parsed.has(prompt) || len(parsed.tools) == 0 {
		m.keep(parsed)
		stream(w, reply{})
		return
	}
	select {
	case m.requests <- parsed:
	case <-r.Context().Done():
		return
	}
	select {
	case answer := <-m.replies:
		stream(w, answer)
	case <-r.Context().Done():
	}
}

func (m *model) keep(r request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.others = append(m.others, r)
}

// otherRequest finds a request outside the main conversation that holds text.
func (m *model) otherRequest(text string) (request, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := slices.IndexFunc(m.others, func(r request) bool { return r.has(text) })
	if i < 0 {
		return request{}, false
	}
	return m.others[i], true
}

func writeEvent(w io.Writer, kind, members string) {
	fmt.Fprintf(w, "event: %s\ndata: {\"type\": %q%s}\n\n", kind, kind, members)
}

func streamMessage(w io.Writer, r reply) {
	block := `{"type": "text", "text": ""}`
	delta := `{"type": "text_delta", "text": "Done."}`
	stop := "end_turn"
	if r.id != "" {
		block = fmt.Sprintf(`{"type": "tool_use", "id": %q, "name": %q, "input": {}}`, r.id, r.tool.name)
		delta = fmt.Sprintf(`{"type": "input_json_delta", "partial_json": %s}`, toJSON(r.args))
		stop = "tool_use"
	}
	writeEvent(w, "message_start", `, "message": {"id": "m`+r.id+`", "type": "message", "role": "assistant", "content": [], "model": "mock", "usage": {"input_tokens": 1, "output_tokens": 1}}`)
	writeEvent(w, "content_block_start", `, "index": 0, "content_block": `+block)
	writeEvent(w, "content_block_delta", `, "index": 0, "delta": `+delta)
	writeEvent(w, "content_block_stop", `, "index": 0`)
	writeEvent(w, "message_delta", `, "delta": {"stop_reason": "`+stop+`"}, "usage": {"output_tokens": 1}`)
	writeEvent(w, "message_stop", "")
}

func streamResponse(w io.Writer, r reply) {
	item := `{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}`
	if r.id != "" {
		namespace := "null"
		if r.tool.namespace != "" {
			namespace = toJSON(r.tool.namespace)
		}
		item = fmt.Sprintf(`{"type": "function_call", "call_id": %q, "namespace": %s, "name": %q, "arguments": %s}`, r.id, namespace, r.tool.name, toJSON(r.args))
	}
	writeEvent(w, "response.output_item.done", `, "item": `+item)
	writeEvent(w, "response.completed", `, "response": {"id": "r"}`)
}

func streamCompletion(w io.Writer, r reply) {
	choice := `"finish_reason": "stop", "delta": {"role": "assistant", "content": "Done."}`
	if r.id != "" {
		call := fmt.Sprintf(`{"index": 0, "id": %q, "type": "function", "function": {"name": %q, "arguments": %s}}`, r.id, r.tool.name, toJSON(r.args))
		choice = `"finish_reason": "tool_calls", "delta": {"role": "assistant", "tool_calls": [` + call + `]}`
	}
	fmt.Fprintf(w, `data: {"id": "r", "object": "chat.completion.chunk", "choices": [{"index": 0, %s}]}`+"\n\ndata: [DONE]\n\n", choice)
}

func streamContent(w io.Writer, r reply) {
	part := `{"text": "Done."}`
	if r.id != "" {
		part = fmt.Sprintf(`{"functionCall": {"id": %q, "name": %q, "args": %s}}`, r.id, r.tool.name, r.args)
	}
	fmt.Fprintf(w, `data: {"candidates": [{"content": {"role": "model", "parts": [%s]}, "finishReason": "STOP"}]}`+"\n\n", part)
}

func toJSON[T any](value T) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
