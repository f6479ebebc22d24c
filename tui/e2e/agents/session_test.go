package agents

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// A session is one run of an agent, in which the test plays the model.
type session struct {
	t       testing.TB
	agent   *agent
	process *harness.Process
	model   *model

	request     // the latest, which waits for a reply
	calls   int // so far
}

// start runs an agent headless, and waits for its first request.
func (h *home) start(a *agent, flags ...string) *session {
	h.T.Helper()
	s, cmd := h.prepare(a, slices.Concat(a.headless, flags))
	s.process = harness.Start(h.T, cmd)
	s.await()
	return s
}

// startAllowing is start for a user who has allowed these tools.
func (h *home) startAllowing(a *agent, tools ...string) *session {
	h.T.Helper()
	return h.start(a, a.allow(tools)...)
}

// firstRequest runs a session that calls nothing.
func (h *home) firstRequest(a *agent) request {
	h.T.Helper()
	s := h.startAllowing(a)
	defer s.finish()
	return s.request
}

func (h *home) prepare(a *agent, args []string) (*session, *exec.Cmd) {
	s := &session{t: h.T, agent: a, model: newModel(h.T)}
	mock := a.model(s.model.url)
	cmd := h.Program(h.program(a), slices.Concat(args, mock.args)...)
	// An agent knows nothing of the store but what the view says.
	cmd.Env = slices.DeleteFunc(slices.Concat(h.Env, mock.env), func(pair string) bool { return strings.HasPrefix(pair, "PLUGRACK_HOME=") })
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return s, cmd
}

// await waits for the next request, and returns the result of the last call.
func (s *session) await() string {
	s.t.Helper()
	select {
	case s.request = <-s.model.requests:
	case <-s.process.Done:
		s.t.Fatalf("the agent asked the model no more: %v", s.process.Wait())
	}
	return s.result(s.callID())
}

func (s *session) callID() string { return fmt.Sprint("call_", s.calls) }

// send has the model make a call, and does not wait for its result.
func (s *session) send(c call) {
	s.t.Helper()
	offered := s.toolsEnding(c.tool)
	if len(offered) == 0 {
		s.t.Fatalf("no %s among %v", c.tool, s.tools)
	}
	if c.args == nil {
		c.args = args{}
	}
	// "bash" also ends "read_bash".
	shortest := slices.MinFunc(offered, func(a, b tool) int { return len(a.String()) - len(b.String()) })
	s.calls++
	s.model.replies <- reply{id: s.callID(), tool: shortest, args: toJSON(c.args)}
}

// call has the model make a call, and returns its result.
func (s *session) call(c call) string {
	s.t.Helper()
	s.send(c)
	return s.await()
}

// use calls a tool without arguments.
func (s *session) use(tool string) string {
	s.t.Helper()
	return s.call(call{tool: tool})
}

// subagentRequest delegates to a subagent whose prompt holds marker, and returns its request.
func (s *session) subagentRequest(name, marker string) (r request) {
	s.t.Helper()
	result := s.call(s.agent.delegate(name))
	harness.WaitFor(s.t, "the subagent, after "+result, func() (found bool) {
		r, found = s.model.otherRequest(marker)
		return found
	})
	return r
}

// finish ends the turn, and waits for the agent to exit.
func (s *session) finish() {
	for {
		s.model.replies <- reply{}
		select {
		case <-s.model.requests: // a subagent's report starts another turn
		case <-s.process.Done:
			return
		}
	}
}
