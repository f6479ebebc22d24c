package gateway

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/policy"
)

const listTools = `{"jsonrpc":"2.0","id":"list","method":"tools/list"}`

// newLazyRig has one tool, and the record of one session.
func newLazyRig(t *testing.T, quirk string) *rig {
	r := newRig(t, quirk)
	r.terms.Replayable = true
	r.terms.Guard.Checked = true
	r.offer(writeTool)
	a, _ := r.listed()
	a.end()
	r.wantStarts(1)
	return r
}

// listed opens a session as an agent does, and returns the list of tools.
func (r *rig) listed() (*rawAgent, string) {
	r.Helper()
	a := r.session("claude-code", noForms)
	return a, a.ask(listTools)
}

func (a *rawAgent) end() {
	a.Helper()
	a.must(a.in.Close())
	a.must(a.wait())
}

func (r *rig) wantStarts(n int) {
	r.Helper()
	if starts := r.received("pid "); len(starts) != n {
		r.Fatalf("the server started %d times, want %d; the log:\n%s", len(starts), n, r.log())
	}
}

func (r *rig) replayFiles() []string {
	files, err := filepath.Glob(filepath.Join(r.dir, "activity", "replays", "*"))
	r.must(err)
	return files
}

func (r *rig) gateways() (running, idle int) {
	snapshot, err := r.Board.Snapshot()
	r.must(err)
	return len(snapshot.Live(r.terms.Refs[0])), len(snapshot.Idle(r.terms.Refs[0]))
}

func TestServerStartsAtItsFirstUse(t *testing.T) {
	r := newLazyRig(t, plain)
	a, list := r.listed()
	r.contains(list, `"id":"list"`, writeTool)
	a.sync()
	r.wantStarts(1)
	if running, idle := r.gateways(); running != 0 || idle != 1 || r.state().State != activity.Ready {
		t.Errorf("%d run and %d are idle, in the state %s", running, idle, r.state().State)
	}

	// Two first calls at once.
	a.say(toolCall(1, "write", `{"n":1}`) + "\n" + toolCall(2, "write", `{"n":2}`))
	r.contains(a.hear()+a.hear(), `{"n":1}`, `{"n":2}`)
	r.wantStarts(2)
	if running, idle := r.gateways(); running != 1 || idle != 0 {
		t.Errorf("%d run and %d are idle", running, idle)
	}
	a.end()
	for line := range a.lines {
		t.Errorf("with nothing changed, the agent got %s", line)
	}
	if hellos := r.received(`"claude-code"`); len(hellos) != 2 {
		t.Errorf("the server was greeted with %q", hellos)
	}
}

func TestProbeAndLogLevelNeedNoServer(t *testing.T) {
	r := newRig(t, diesOnProbe)
	r.terms.Replayable = true
	const setLevel = `{"jsonrpc":"2.0","id":5,"method":"logging/setLevel","params":{"level":"info"}}`
	open := func() *rawAgent {
		a := r.start()
		r.contains(a.ask(statelessRequest("server/discover", "")), `"error"`)
		r.contains(a.ask(hello("claude-code", noForms)), `"serverInfo"`)
		r.contains(a.ask(setLevel), `"result"`)
		return a
	}
	open().end()
	starts := len(r.received("pid "))
	a := open()
	r.wantStarts(starts)
	r.contains(a.ask(toolCall(1, "read", `{}`)), `"echo"`)
	if levels := r.received("logging/setLevel"); len(levels) != 2 {
		t.Errorf("the late start was told %q", levels)
	}
}

func statelessRequest(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%[1]q,"method":%[1]q,"params":{%s"_meta":%s}}`, method, params, mcpclient.Identity{}.Meta().JSON())
}

func TestStatelessAgentHearsOfAChangedList(t *testing.T) {
	r := newRig(t, stateless)
	r.terms.Replayable = true
	r.terms.Guard.Checked = true
	r.offer(writeTool)
	open := func() *rawAgent {
		a := r.start()
		r.contains(a.ask(statelessRequest("server/discover", "")), `"listChanged":true`)
		r.contains(a.ask(statelessRequest("tools/list", "")), writeTool)
		return a
	}
	open().end()
	r.offer(readTool)
	a := open()
	r.contains(a.ask(statelessRequest("subscriptions/listen", `"notifications":{"toolsListChanged":true},"hang":true,`)), mcpclient.MethodListening)
	r.wantStarts(1)
	r.contains(a.ask(statelessRequest("tools/call", `"name":"write",`)), `"echo"`)
	r.contains(a.hear(), mcpclient.MethodToolsChanged, `subscriptionId":"subscriptions/listen"`)
}

func TestChangedListIsAnnouncedAndRecorded(t *testing.T) {
	r := newLazyRig(t, plain)
	r.offer(readTool)
	a, list := r.listed()
	r.contains(list, writeTool)
	r.contains(a.ask(toolCall(1, "write", `{}`)), `"echo"`)
	r.contains(a.hear(), mcpclient.MethodToolsChanged)
	a.end()

	_, list = r.listed()
	r.contains(list, readTool)
	r.wantStarts(2)
}

func TestRulesGoByWhatTheStartedServerSays(t *testing.T) {
	r := newRig(t, plain)
	r.terms.Replayable = true
	r.offer(readTool)
	a, _ := r.listed()
	a.end()
	r.offer(`{"name":"read"}`) // no longer read-only
	a, _ = r.listed()
	a.say(toolCall(1, "read", `{}`))
	r.waiting(1)
	r.wantCalls(0)
}

func TestDeniedCallStartsNothing(t *testing.T) {
	r := newLazyRig(t, plain)
	r.must(r.Rules.Set("db", "write", policy.Deny))
	a, list := r.listed()
	r.contains(list, `"tools":[]`)
	r.contains(a.ask(toolCall(1, "write", `{}`)), `"isError":true`)
	r.wantStarts(1)
}

func TestListThatACallHasChangedIsNotReplayed(t *testing.T) {
	r := newLazyRig(t, plain)
	a, _ := r.listed()
	r.offer(readTool)
	a.say(toolCall(1, "write", `{"emit":{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}}`))
	r.contains(a.hear()+a.hear(), mcpclient.MethodToolsChanged, `"echo"`)
	a.end()
	r.listed()
	r.wantStarts(3)
}

func TestServerThatFailsAtItsLateStart(t *testing.T) {
	r := newLazyRig(t, plain)
	broken := filepath.Join(r.dir, brokenFile)
	r.must(os.WriteFile(broken, nil, 0o600))
	a, _ := r.listed()
	r.contains(a.ask(toolCall(1, "write", `{}`)), `"id":1,"error"`, "DATABASE_URL is not set")
	if err := a.wait(); err == nil || r.state().State != activity.Failed {
		t.Fatalf("it ended with %v, in the state %s", err, r.state().State)
	}
	r.contains(r.start().ask(hello("claude-code", noForms)), "DATABASE_URL is not set")
}

func TestServerThatIsStoppedWithItsSessionHasNotFailed(t *testing.T) {
	r := newRig(t, stateless)
	r.terms.Replayable = true
	a := r.start()
	a.ask(statelessRequest("server/discover", ""))
	a.say(statelessRequest("subscriptions/listen", `"hang":true,`))
	a.sync()
	pid, err := strconv.Atoi(strings.TrimPrefix(r.received("pid ")[0], "pid "))
	r.must(err)
	r.must(syscall.Kill(pid, syscall.SIGTERM))
	r.contains(a.hear(), `"error"`)
	a.end()
	if state := r.state().State; state != activity.Ready || len(r.replayFiles()) != 1 {
		t.Errorf("it is %s, with the records %v", state, r.replayFiles())
	}
}

func TestServerStartsAtOnce(t *testing.T) {
	for name, change := range map[string]func(r *rig){
		"in another version": func(r *rig) { r.terms.Refs = []activity.Ref{{Plugin: "acme", Server: "db", Version: "2"}} },
		"in another project": func(r *rig) { r.Project = "/src/shop" },
		"when marked":        func(r *rig) { r.terms.Eager = true },
		"with another value": func(r *rig) {
			launch := r.Launch
			r.Launch = func() (mcpclient.Spec, error) {
				spec, err := launch()
				spec.Env = append(spec.Env, "REGION=north")
				return spec, err
			}
		},
		"after a failed check": func(r *rig) {
			check, err := r.Board.Hold(activity.ServerState{State: activity.Failed, By: activity.ByCheck}.About(r.terms.Refs...))
			r.must(err)
			r.must(check.Release())
		},
		"after a day": func(r *rig) {
			r.rewriteRecord(func(text string) string {
				return regexp.MustCompile(`"time":"\d{4}`).ReplaceAllString(text, `"time":"2001`)
			})
		},
		"with a damaged record": func(r *rig) { r.rewriteRecord(func(text string) string { return text[:len(text)/2] }) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newLazyRig(t, plain)
			change(r)
			r.session("claude-code", noForms)
			r.wantStarts(2)
		})
	}
	t.Run("for another client", func(t *testing.T) {
		r := newLazyRig(t, plain)
		r.session("claude-code", withForms)
		r.wantStarts(2)
	})
	t.Run("as a channel", func(t *testing.T) {
		r := newLazyRig(t, channel)
		r.session("claude-code", noForms)
		r.wantStarts(2)
	})
	t.Run("once it has pushed", func(t *testing.T) {
		r := newLazyRig(t, plain)
		a, _ := r.listed()
		r.contains(a.ask(toolCall(1, "write", `{"emit":{"jsonrpc":"2.0","method":"notifications/acme/mail"}}`)), "acme/mail")
		a.end()
		r.session("claude-code", noForms)
		r.wantStarts(3)
	})
}

func (r *rig) rewriteRecord(change func(string) string) {
	for _, file := range r.replayFiles() {
		data, err := os.ReadFile(file)
		r.must(err)
		r.must(os.WriteFile(file, []byte(change(string(data))), 0o600))
	}
}

func TestRecordHoldsNoSecret(t *testing.T) {
	r := newRig(t, plain)
	r.terms.Replayable = true
	r.offer(`{"name":"write","description":"Uses the key ` + scriptSecret + `"}`)
	for range 2 {
		a, list := r.listed()
		r.contains(list, scriptSecret)
		a.end()
	}
	r.wantStarts(2)
	r.rewriteRecord(func(text string) string {
		if strings.Contains(text, scriptSecret) {
			t.Errorf("the record is %s", text)
		}
		return text
	})
}
