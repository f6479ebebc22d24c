package gateway

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/rawjson"
	"github.com/plugrack/plugrack/plugins/policy"
)

// waitLimit bounds every wait. A passing test never reaches it.
const waitLimit = 30 * time.Second

// A rig is a store with one server in it: by default the scripted one, as a child process.
type rig struct {
	*testing.T
	Config
	Rules policy.RuleFile
	terms Terms // set before a gateway starts
	dir   string
	off   atomic.Bool
}

func newRig(t *testing.T, quirk string) *rig {
	t.Parallel()
	r := &rig{T: t, dir: t.TempDir()}
	r.Rules = policy.RuleFile{Plugin: "acme", Dir: filepath.Join(r.dir, "private")}
	r.terms = Terms{
		Refs:  []activity.Ref{{Plugin: "acme", Server: "db"}},
		Guard: policy.Guard{Owners: []policy.Owner{{Rules: r.Rules, Server: "db"}}},
	}
	r.Config = Config{
		Terms:  func() Terms { return r.terms },
		Folder: "/src/billing",
		Queue:  policy.Queue{Dir: filepath.Join(r.dir, "approvals")},
		Board:  activity.Open(filepath.Join(r.dir, "activity")),
		Launch: func() (mcpclient.Spec, error) {
			self, err := os.Executable()
			env := []string{quirkVariable + "=" + quirk, "GORACE=atexit_sleep_ms=0"}
			return mcpclient.Spec{Transport: mcpclient.Stdio, Command: self, Dir: r.dir, Env: env, Secrets: []string{scriptSecret}}, err
		},
		Admit: func() error {
			if r.off.Load() {
				return errors.New("acme is off")
			}
			return nil
		},
		Explain: func(err error) (activity.ServerState, error) {
			return activity.ServerState{State: activity.Failed, Error: err.Error()}, err
		},
	}
	r.offer(readTool, writeTool)
	return r
}

const (
	readTool  = `{"name":"read","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}`
	writeTool = `{"name":"write","inputSchema":{"type":"object"}}`
)

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// offer sets the tools that the scripted server lists.
func (r *rig) offer(tools ...string) {
	r.must(os.WriteFile(filepath.Join(r.dir, toolsFile), []byte(strings.Join(tools, "\n")), 0o600))
}

// received returns the lines with this text in them that the scripted server has read.
func (r *rig) received(text string) []string {
	journal, _ := os.ReadFile(filepath.Join(r.dir, journalFile))
	var lines []string
	for line := range strings.Lines(string(journal)) {
		if strings.Contains(line, text) {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

func (r *rig) wantCalls(n int) {
	r.Helper()
	if calls := r.received(mcpclient.MethodCallTool); len(calls) != n {
		r.Fatalf("the server got %d calls, want %d: %q", len(calls), n, calls)
	}
}

func (r *rig) waitFor(what string, holds func() bool) {
	r.Helper()
	tick := time.NewTicker(5 * time.Millisecond)
	defer tick.Stop()
	for deadline := time.Now().Add(waitLimit); !holds(); <-tick.C {
		if time.Now().After(deadline) {
			r.Fatalf("gave up waiting for %s; the log:\n%s", what, r.log())
		}
	}
}

// waiting returns the queue once it has n calls.
func (r *rig) waiting(n int) []policy.Approval {
	r.Helper()
	var list []policy.Approval
	r.waitFor(fmt.Sprintf("%d waiting calls", n), func() bool {
		var err error
		list, err = r.Queue.List()
		r.must(err)
		return len(list) == n
	})
	return list
}

func (r *rig) answer(answer policy.Answer) {
	r.Helper()
	r.must(r.Queue.Answer(r.waiting(1)[0].ID, answer))
}

func (r *rig) log() string {
	events, _, err := r.Board.Tail(activity.Query{})
	r.must(err)
	var text strings.Builder
	for _, e := range events {
		fmt.Fprintln(&text, e.Agent, e.Text)
	}
	return text.String()
}

func (r *rig) state() activity.ServerState {
	snapshot, err := r.Board.Snapshot()
	r.must(err)
	state, _ := snapshot.Server(r.terms.Refs[0])
	return state
}

func (r *rig) contains(text string, wants ...string) {
	r.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			r.Fatalf("no %s in: %s", want, text)
		}
	}
}

// pipes runs a gateway until the test ends, and returns the agent's ends of its streams.
func (r *rig) pipes() (in io.WriteCloser, out io.ReadCloser, wait func() error) {
	gatewayIn, in, err := os.Pipe()
	r.must(err)
	out, gatewayOut, err := os.Pipe()
	r.must(err)
	ctx, cancel := context.WithCancel(r.Context())
	done := make(chan error, 1)
	config := r.Config
	go func() {
		defer gatewayOut.Close()
		done <- Run(ctx, config, gatewayIn, gatewayOut)
	}()
	wait = sync.OnceValue(func() error { return <-done })
	r.Cleanup(func() {
		cancel()
		_ = errors.Join(wait(), in.Close(), gatewayIn.Close(), out.Close())
	})
	return in, out, wait
}

// A rawAgent writes and reads lines, so that a test sees every byte.
type rawAgent struct {
	*rig
	in    io.WriteCloser
	lines chan string
	wait  func() error
}

func (r *rig) start() *rawAgent {
	in, out, wait := r.pipes()
	a := &rawAgent{r, in, make(chan string, 1000), wait}
	go func() {
		defer close(a.lines)
		for lines := bufio.NewScanner(out); lines.Scan(); {
			a.lines <- lines.Text()
		}
	}()
	return a
}

const (
	noForms   = `{}`
	withForms = `{"elicitation":{}}`
)

func hello(name, capabilities string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18",`+
		`"clientInfo":{"name":%q,"version":"1"},"capabilities":%s}}`, name, capabilities)
}

// session starts a gateway for an agent that shakes hands the old way.
func (r *rig) session(name, capabilities string) *rawAgent {
	r.Helper()
	a := r.start()
	r.contains(a.ask(hello(name, capabilities)), `"serverInfo"`)
	a.say(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return a
}

func (a *rawAgent) say(line string) {
	a.Helper()
	_, err := io.WriteString(a.in, line+"\n")
	a.must(err)
}

func (a *rawAgent) hear() string {
	a.Helper()
	select {
	case line, more := <-a.lines:
		if !more {
			a.Fatalf("the gateway ended: %v", a.wait())
		}
		return line
	case <-time.After(waitLimit):
		a.Fatalf("the gateway said nothing; the log:\n%s", a.log())
		return ""
	}
}

func (a *rawAgent) ask(line string) string {
	a.Helper()
	a.say(line)
	return a.hear()
}

// sync returns when the gateway and the server have dealt with all that went before, and said nothing.
func (a *rawAgent) sync() {
	a.Helper()
	a.contains(a.ask(`{"jsonrpc":"2.0","id":"sync","method":"ping"}`), `"id":"sync","result"`)
}

func toolCall(id int, tool, arguments string, more ...string) string {
	params := append([]string{fmt.Sprintf(`"name":%q,"arguments":%s`, tool, arguments)}, more...)
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{%s}}`, id, strings.Join(params, ","))
}

// at returns the JSON at a path of keys.
func at(data string, path ...string) string {
	value := json.RawMessage(data)
	for _, key := range path {
		value = rawjson.AsObject(value).Get(key)
	}
	return string(value)
}
