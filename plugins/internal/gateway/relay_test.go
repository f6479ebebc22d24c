package gateway

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/policy"
)

const (
	statelessMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientInfo":{"name":"claude-code"},"io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`
	probeRequest = `{"jsonrpc":"2.0","id":"probe","method":"server/discover","params":{` + statelessMeta + `}}`
	listRequest  = `{"jsonrpc":"2.0","id":"list","method":"tools/list"}`
)

func TestMessagesPassByteForByte(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("editor", noForms)
	params := `{"name":"read", "arguments":{"n":9007199254740993,"x":1.10,"s":"<a&b>\u00e9"},"future":[{"type":"hologram"}]}`
	call := `{"id":18446744073709551617,  "jsonrpc":"2.0","method":"tools/call","params":` + params + `,"extra":true}`

	want := `{"jsonrpc":"2.0","id":18446744073709551617,"result":{"content":[],"echo":` + params + `}}`
	if got := a.ask(call); got != want {
		t.Errorf("the agent got\n%s\nwant\n%s", got, want)
	}
	if got := r.received(mcpclient.MethodCallTool); len(got) != 1 || got[0] != call {
		t.Errorf("the server got\n%s\nwant\n%s", got, call)
	}
}

func TestServersOwnMessagesPassInOrder(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("editor", noForms)
	for i, own := range []string{
		`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":7,"progress":1}}`,
		`{"jsonrpc":"2.0","id":1,"method":"sampling/createMessage","params":{}}`,
	} {
		if got := a.ask(toolCall(i, "read", `{"emit":`+own+`}`)); got != own {
			t.Fatalf("got %s, want %s", got, own)
		}
		r.contains(a.hear(), `"echo"`)
	}
	answer := `{"jsonrpc":"2.0","id":1,"result":{"model":"m","n":9007199254740993}}`
	a.say(answer)
	r.waitFor("the agent's answer", func() bool { return len(r.received(answer)) == 1 })
}

func TestCancellationReachesTheServer(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("editor", noForms)
	a.say(toolCall(1, "read", `{"hang":true}`))
	cancel := `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1,"reason":"too slow"}}`
	a.say(cancel)
	r.waitFor("the cancellation", func() bool { return len(r.received(cancel)) == 1 })
	a.sync()
	r.contains(r.log(), "read allowed by read-only claim, and cancelled")
}

func TestAgentThatProbesReachesAnOldServer(t *testing.T) {
	for quirk, starts := range map[string]int{plain: 1, ignoresProbe: 1, diesOnProbe: 2, diesAfterProbe: 2} {
		t.Run(quirk, func(t *testing.T) {
			r := newRig(t, quirk)
			a := r.start()
			r.contains(a.ask(probeRequest), `"id":"probe"`, `"code":-32601`)
			r.contains(a.ask(hello("claude-code", noForms)), `"serverInfo"`)
			r.contains(a.ask(toolCall(1, "read", `{}`)), `"echo"`)
			if got := len(r.received("pid ")); got != starts {
				t.Errorf("the server started %d times, want %d", got, starts)
			}
			if state := r.state(); state.State != activity.Ready || strings.Contains(r.log(), "exited") {
				t.Errorf("state %+v, log:\n%s", state, r.log())
			}
		})
	}
}

func TestLiveStateNamesTheAgent(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("codex-mcp-client", noForms)
	a.ask(toolCall(1, "read", `{}`))
	s := r.state()
	if !s.Live || s.State != activity.Ready || s.By != "codex" || s.Folder != "/src/billing" || s.Tools != 2 {
		t.Errorf("while it runs: %+v", s)
	}
	r.contains(r.log(), "Acme server 1.0 is listening", "codex connected", "codex read allowed by read-only claim")

	r.must(a.in.Close())
	r.must(a.wait())
	if s := r.state(); s.Live || s.State != activity.Ready {
		t.Errorf("afterwards: %+v", s)
	}
}

func (r *rig) serverRuns() bool {
	starts := r.received("pid ")
	pid, err := strconv.Atoi(strings.TrimPrefix(starts[len(starts)-1], "pid "))
	r.must(err)
	return syscall.Kill(pid, 0) == nil
}

func TestHungServerGoesWithTheAgent(t *testing.T) {
	r := newRig(t, hangs)
	a := r.start()
	a.say(hello("editor", noForms))
	r.waitFor("the handshake", func() bool { return len(r.received(mcpclient.MethodInitialize)) == 1 })
	r.must(a.in.Close())
	r.must(a.wait())
	if r.serverRuns() {
		t.Error("the server still runs")
	}
}

func TestServerThatStopsReadingGoesWithTheAgent(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("editor", noForms)
	a.say(toolCall(1, "read", `{"freeze":true}`))
	a.say(toolCall(2, "read", `{"more than a pipe holds":"`+strings.Repeat("x", 1<<20)+`"}`))
	r.must(a.in.Close())
	r.must(a.wait())
	if r.serverRuns() {
		t.Error("the server still runs")
	}
}

func TestPipedRequestsAreAnsweredAfterTheInputEnds(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("script", noForms)
	a.say(toolCall(1, "read", `{}`))
	r.must(a.in.Close())
	r.contains(a.hear(), `"echo"`)
	r.must(a.wait())
}

func TestCrashAtStartIsToldToTheAgent(t *testing.T) {
	r := newRig(t, crashes)
	a := r.start()
	r.contains(a.ask(probeRequest), `"error"`)
	r.contains(a.ask(hello("editor", noForms)), `"error"`, "exited 1", "DATABASE_URL is not set")
	if _, ok := errors.AsType[*mcpclient.ExitError](a.wait()); !ok {
		t.Errorf("Run returned %v", a.wait())
	}
	if s := r.state(); s.State != activity.Failed || s.Live {
		t.Errorf("state %+v", s)
	}
}

func TestCrashFailsEveryOpenRequest(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("editor", noForms)
	a.say(toolCall(1, "read", `{"hang":true}`))
	a.say(toolCall(2, "write", `{}`))
	r.waiting(1)
	a.say(toolCall(3, "read", `{"exit":3}`))
	for range 3 {
		r.contains(a.hear(), "exited 3: panic: out of disk")
	}
	if a.wait() == nil {
		t.Error("Run returned no error")
	}
	r.waiting(0)
}

func TestServerThatIsOffNeverStarts(t *testing.T) {
	r := newRig(t, plain)
	r.off.Store(true)
	a := r.start()
	r.contains(a.ask(hello("editor", noForms)), `"error"`, "acme is off")
	if a.wait() == nil || len(r.received("pid ")) > 0 {
		t.Errorf("Run returned %v after starts %q", a.wait(), r.received("pid "))
	}
}

func TestTurningOffHoldsAtOnceAndCanBeUndone(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("editor", noForms)
	a.say(toolCall(1, "write", `{}`))
	r.waiting(1)

	r.off.Store(true)
	r.contains(a.hear(), `"id":1`, "acme is off")
	r.contains(a.ask(toolCall(2, "read", `{}`)), "acme is off")
	r.contains(a.ask(`{"jsonrpc":"2.0","id":3,"method":"resources/read"}`), "acme is off")
	if r.serverRuns() || r.state().Live {
		t.Error("the server still runs")
	}
	r.wantCalls(0)

	r.off.Store(false)
	r.contains(a.ask(toolCall(4, "read", `{}`)), `"echo"`)
	if got := r.received(`"editor"`); len(got) != 2 {
		t.Errorf("want the agent's handshake at each start, got %q", got)
	}
}

func TestIdleServerStopsWhenTurnedOff(t *testing.T) {
	r := newRig(t, plain)
	r.session("editor", noForms)
	r.off.Store(true)
	r.waitFor("the server to stop", func() bool { return !r.serverRuns() })
}

func TestLongToolNamesGetAnAlias(t *testing.T) {
	r := newRig(t, plain)
	r.MaxToolName = 20
	const name = "list_all_open_pull_requests_of_a_team"
	alias := Alias(name, 20)
	r.offer(fmt.Sprintf(`{"name":%q,"future":9007199254740993}`, name))
	r.must(r.Rules.Set("db", name, policy.Allow))
	a := r.session("editor", noForms)

	// Before any listing, as from an agent that has kept the list of an earlier run.
	if got := at(a.ask(toolCall(1, alias, `{}`)), "result", "echo", "name"); got != strconv.Quote(name) {
		t.Errorf("the server was called as %s", got)
	}
	r.contains(a.ask(listRequest), fmt.Sprintf(`{"name":%q,"future":9007199254740993}`, alias))
	r.must(r.Rules.Set("db", name, policy.Deny))
	r.contains(a.ask(toolCall(2, alias, `{}`)), "denies it")
}

func TestBadLinesAreAnsweredAndTheRestGoesOn(t *testing.T) {
	r := newRig(t, plain)
	a := r.session("editor", noForms)
	r.contains(a.ask(`{"jsonrpc":`), `"id":null`, "-32700")
	r.contains(a.ask(`[]`), `"id":null`, "-32600")
	r.contains(a.ask(`[1]`), `[{"jsonrpc":"2.0","id":null`, "-32600")
	r.contains(a.ask(toolCall(1, "read", `{}`)+"\r"), `"echo"`)
	a.say(toolCall(2, "read", `{"hang":true}`))
	r.contains(a.ask(toolCall(2, "read", `{}`)), "still open")
}
