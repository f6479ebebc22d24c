package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// A frontEnd is the protocol in which an editor drives an agent, a JSON message on each line.
// It shows the questions that the agent's own screen would, where they can be counted.
type frontEnd struct {
	args    []string
	opening string
	// react returns the answer to a message, if it needs one. It says yes, once, to every question.
	react func(m message, dir string) (answer string, question bool)
}

// A message has the members that the protocols need.
type message struct {
	ID     json.RawMessage
	Method string
	Result struct {
		Thread    struct{ ID string }
		SessionID string
	}
	RequestID string `json:"request_id"`
	Request   struct{ Subtype string }
}

func (m message) answers(id string) bool { return m.Method == "" && string(m.ID) == toJSON(id) }

func (m message) answer(result string) string {
	return fmt.Sprintf(`{"jsonrpc": "2.0", "id": %s, "result": %s}`, m.ID, result)
}

// rpc returns a request whose id is its method.
func rpc(method, params string, values ...any) string {
	return fmt.Sprintf(`{"jsonrpc": "2.0", "id": %q, "method": %[1]q, "params": %s}`, method, fmt.Sprintf(params, values...))
}

const accept = `{"action": "accept", "content": {}}`

var claudeFrontEnd = frontEnd{
	args:    []string{"-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json", "--permission-prompt-tool", "stdio"},
	opening: `{"type": "user", "message": {"role": "user", "content": "` + prompt + `"}}`,
	react: func(m message, _ string) (string, bool) {
		yes := map[string]string{"can_use_tool": `{"behavior": "allow", "updatedInput": {}}`, "elicitation": accept}[m.Request.Subtype]
		if yes == "" {
			return "", false
		}
		return fmt.Sprintf(`{"type": "control_response", "response": {"subtype": "success", "request_id": %q, "response": %s}}`, m.RequestID, yes), true
	},
}

var codexFrontEnd = frontEnd{
	args:    []string{"app-server"},
	opening: rpc("initialize", `{"clientInfo": {"name": "editor", "version": "1"}}`),
	react: func(m message, dir string) (string, bool) {
		switch {
		case m.answers("initialize"):
			return rpc("thread/start", `{"cwd": %q}`, dir), false
		case m.answers("thread/start"):
			return rpc("turn/start", `{"threadId": %q, "input": [{"type": "text", "text": %q}]}`, m.Result.Thread.ID, prompt), false
		case m.Method == "mcpServer/elicitation/request":
			return m.answer(accept), true
		}
		return "", false
	},
}

// acpFrontEnd speaks the Agent Client Protocol as far as the first prompt.
var acpFrontEnd = frontEnd{
	args:    []string{"--acp"},
	opening: rpc("initialize", `{"protocolVersion": 1, "clientCapabilities": {}}`),
	react: func(m message, dir string) (string, bool) {
		switch {
		case m.answers("initialize"):
			return rpc("session/new", `{"cwd": %q, "mcpServers": []}`, dir), false
		case m.answers("session/new"):
			return rpc("session/prompt", `{"sessionId": %q, "prompt": [{"type": "text", "text": %q}]}`, m.Result.SessionID, prompt), false
		}
		return "", false
	},
}

// An attendedSession has default permissions, and a user who allows each call when asked. It ends with the test.
type attendedSession struct {
	use       func(tool string) string
	questions *atomic.Int32
}

// attendCopilot answers on Copilot's own screen. A second question for a call would leave it without a result.
func attendCopilot(h *home, a *agent) attendedSession {
	const question = "Do you want to use this tool?"
	h.write(".copilot/config.json", strings.Replace(cmp.Or(h.read(".copilot/config.json"), `{"banner": "never"}`), "{", `{"trustedFolders": [`+toJSON(h.Dir)+`],`, 1))
	s, cmd := h.prepare(a, []string{"-i", prompt})
	term := harness.StartTerminal(h.T, cmd, 100, 40)
	s.process = term.Process
	s.await()
	var questions atomic.Int32
	use := func(tool string) string {
		s.send(call{tool: tool})
		term.See(question)
		questions.Add(1)
		term.Press("\r")
		harness.WaitFor(h.T, "the question to close", func() bool { return !strings.Contains(term.Screen(), question) })
		return s.await()
	}
	return attendedSession{use, &questions}
}

func (f frontEnd) attend(h *home, a *agent) attendedSession {
	h.T.Helper()
	s, questions := f.start(h, a)
	return attendedSession{s.use, questions}
}

// start waits for the agent's first request, and counts its questions from then on.
func (f frontEnd) start(h *home, a *agent) (*session, *atomic.Int32) {
	h.T.Helper()
	s, cmd := h.prepare(a, f.args)
	toAgent, err := cmd.StdinPipe()
	if err != nil {
		h.T.Fatal(err)
	}
	fromAgent, stdout := io.Pipe()
	h.T.Cleanup(func() { stdout.Close() })
	cmd.Stdout = stdout
	s.process = harness.Start(h.T, cmd)

	var questions atomic.Int32
	go func() {
		defer fromAgent.Close()
		fmt.Fprintln(toAgent, f.opening)
		for decoder := json.NewDecoder(fromAgent); ; {
			var line json.RawMessage
			if decoder.Decode(&line) != nil {
				return
			}
			var m message
			_ = json.Unmarshal(line, &m) // a member of another shape belongs to a message that needs no answer
			answer, question := f.react(m, h.Dir)
			if question {
				questions.Add(1)
			}
			if answer != "" {
				fmt.Fprintln(toAgent, answer)
			}
		}
	}()
	s.await()
	return s, &questions
}
