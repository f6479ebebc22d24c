package gateway

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/policy"
)

func newConnectedRig(t *testing.T) *rig {
	r := newRig(t, plain)
	r.terms.Connected = true
	r.terms.Guard.Checked = true
	r.ApprovalTimeout = time.Hour
	return r
}

func TestConnectedAgentIsAskedOnlyByARule(t *testing.T) {
	r := newConnectedRig(t)
	a := r.session("claude-code", withForms)
	r.contains(a.ask(toolCall(1, "write", `{}`)), `"echo"`)
	r.must(r.Rules.Set("", "", policy.AskWrites))
	r.contains(a.ask(toolCall(2, "read", `{}`)), `"echo"`)
	r.contains(a.ask(toolCall(3, "write", `{}`)), mcpclient.MethodElicit)
	r.wantCalls(2)
}

func TestConnectedAgentGoesByTheNameInItsLaunchLine(t *testing.T) {
	r := newConnectedRig(t)
	r.Agent = "qwen"
	a := r.session("qwen-cli-mcp-client-db", noForms)
	r.contains(a.ask(toolCall(1, "read", `{}`)), `"echo"`)
	if by := r.state().By; by != "qwen" {
		t.Errorf("the state is by %q", by)
	}
}

func TestQuestionThatNobodySeesFailsAtOnce(t *testing.T) {
	for name, tc := range map[string]struct{ client, capabilities, result string }{
		"no forms":        {"copilot-cli", noForms, ""},
		"headless Claude": {"claude-code", withForms, `{"action":"cancel"}`},
		"headless Codex":  {"codex-mcp-client", withForms, `{"action":"decline"}`},
		"an empty form":   {"codex-mcp-client", withForms, `{"action":"accept","content":{}}`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newConnectedRig(t)
			r.must(r.Rules.Set("", "", policy.Ask))
			a := r.session(tc.client, tc.capabilities)
			call := func(id int) {
				a.say(toolCall(id, "write", `{}`))
				if tc.result != "" {
					a.say(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, at(a.hear(), "id"), tc.result))
				}
			}
			call(1)
			r.contains(a.hear(), `"isError":true`, "plugrack policy acme/db/write allow")
			r.wantCalls(0)

			release, err := r.Queue.Attend()
			r.must(err)
			call(2)
			r.answer(policy.Once)
			r.contains(a.hear(), `"echo"`)

			call(3)
			r.waiting(1)
			release()
			r.contains(a.hear(), `"isError":true`)
		})
	}
}

func TestDeniedToolIsNotListed(t *testing.T) {
	r := newConnectedRig(t)
	r.offer(writeTool)
	a := r.start()
	r.contains(a.ask(hello("claude-code", noForms)), `"tools":{"listChanged":true}`)
	r.contains(a.ask(listTools), writeTool)

	r.must(r.Rules.Set("db", "write", policy.Deny))
	r.contains(a.hear(), mcpclient.MethodToolsChanged)
	r.contains(a.ask(listTools), `"tools":[]`)
	r.contains(a.ask(toolCall(1, "write", `{}`)), `"isError":true`)

	r.must(r.Rules.Set("db", "write", policy.Inherit))
	r.contains(a.hear(), mcpclient.MethodToolsChanged)
	r.contains(a.ask(listTools), writeTool)
	r.wantCalls(0)
}

func TestDeclaredFilterAndCallLimitHold(t *testing.T) {
	r := newConnectedRig(t)
	r.terms.AllowsTool = func(name string) bool { return name != "read" }
	r.terms.ToolTimeout = 50 * time.Millisecond
	a := r.session("claude-code", noForms)
	r.contains(a.ask(listTools), `"tools":[]`)
	r.contains(a.ask(toolCall(1, "read", `{}`)), `"isError":true`)
	r.contains(a.ask(toolCall(2, "write", `{"hang":true}`)), `"error"`, "50ms")
	r.waitFor("the cancellation", func() bool { return len(r.received("notifications/cancelled")) == 1 })
	if state := r.state().State; state != activity.Ready {
		t.Errorf("one slow call left the server %s", state)
	}
}

func TestDeclaredStartLimitHolds(t *testing.T) {
	r := newRig(t, hangs)
	r.terms.StartupTimeout = 50 * time.Millisecond
	r.contains(r.start().ask(hello("claude-code", noForms)), `"error"`, "50ms")
}

func TestTurningOffStopsAServerWithACallStuckInItsPipe(t *testing.T) {
	r := newConnectedRig(t)
	a := r.session("claude-code", noForms)
	a.say(toolCall(1, "write", `{"freeze":true}`))
	r.waitFor("the first call", func() bool { return len(r.received("freeze")) == 1 })
	a.say(toolCall(2, "write", fmt.Sprintf(`{"text":%q}`, strings.Repeat("x", 4<<20))))
	r.waitFor("the write to block", func() bool {
		stacks := make([]byte, 4<<20)
		return slices.ContainsFunc(strings.Split(string(stacks[:runtime.Stack(stacks, true)]), "\n\n"), func(stack string) bool {
			return strings.Contains(stack, "waitWrite") && strings.Contains(stack, "(*relay).forward")
		})
	})

	r.off.Store(true)
	r.contains(a.hear(), "acme is off")
	r.contains(a.hear(), "acme is off")
	r.waitFor("the server to stop", func() bool { return strings.Contains(r.log(), "stopped") })
	r.off.Store(false)
	r.contains(a.ask(toolCall(3, "write", `{}`)), `"echo"`)
}
