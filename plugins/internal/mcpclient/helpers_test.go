package mcpclient_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/mcptest"
)

const (
	patience    = 30 * time.Second
	initialize  = `{"jsonrpc":"2.0","id":"open","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	newMeta     = `"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":{"name":"test","version":"1"}`
)

func limited(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func child(mode mcptest.Mode) mcpclient.Spec {
	program, args := mcptest.Command(mode)
	return mcpclient.Spec{Transport: mcpclient.Stdio, Command: program, Args: args}
}

func shell(script string) mcpclient.Spec {
	return mcpclient.Spec{Transport: mcpclient.Stdio, Command: "sh", Args: []string{"-c", script}}
}

func remote(kind mcptest.Kind, address string) mcpclient.Spec {
	if kind == mcptest.LegacySSE {
		return mcpclient.Spec{Transport: mcpclient.SSE, URL: address}
	}
	return mcpclient.Spec{Transport: mcpclient.StreamableHTTP, URL: address}
}

// tracked makes spec's processes note their ids in the file it returns.
func tracked(t *testing.T, spec *mcpclient.Spec) string {
	file := filepath.Join(t.TempDir(), "pids")
	spec.Env = append(spec.Env, mcptest.PIDFileVariable+"="+file)
	return file
}

func waitFor(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func waitUntilGone(t *testing.T, pidFile string) {
	t.Helper()
	waitFor(t, "every process to end", func() bool { return !slices.ContainsFunc(mcptest.PIDs(pidFile), mcptest.Alive) })
}

type logged struct {
	mu    sync.Mutex
	lines []string
}

func logOf(spec *mcpclient.Spec) *logged {
	l := &logged{}
	spec.Log = func(line string) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.lines = append(l.lines, line)
	}
	return l
}

func (l *logged) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Join(l.lines, "\n")
}

// client is the far end of a Link, as a gateway's agent would be.
type client struct {
	*mcpclient.Link
	t *testing.T
}

func dial(t *testing.T, spec mcpclient.Spec) client {
	t.Helper()
	// The context ends at once, which must not end the link.
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	link, err := mcpclient.Dial(ctx, spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = link.Close() })
	return client{link, t}
}

func (c client) open() client {
	c.t.Helper()
	wantText(c.t, c.ask(initialize), `"protocolVersion"`)
	c.send(initialized)
	return c
}

func (c client) send(message string) {
	c.t.Helper()
	if err := c.Send(limited(c.t), []byte(message)); err != nil {
		c.t.Fatal(err)
	}
}

func (c client) next() string {
	c.t.Helper()
	message, err := c.Receive(limited(c.t))
	if err != nil {
		c.t.Fatal(err)
	}
	return string(message)
}

// ask returns the next response, passing over notifications.
func (c client) ask(request string) string {
	c.t.Helper()
	c.send(request)
	for {
		var got struct{ Method string }
		message := c.next()
		if err := json.Unmarshal([]byte(message), &got); err != nil || got.Method == "" {
			return message
		}
	}
}

func call(tool, arguments, meta string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":%q,"arguments":%s,"_meta":{%s}}}`, tool, arguments, meta)
}

func wantText(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("want %q in: %.2000s", part, fmt.Sprint(got))
		}
	}
}

func wantReady(t *testing.T, spec mcpclient.Spec) mcpclient.Result {
	t.Helper()
	result, err := mcpclient.Check(limited(t), spec)
	if err != nil || len(result.Tools) != mcptest.ToolCount {
		t.Fatalf("check: %d tools, error %v; want %d tools", len(result.Tools), err, mcptest.ToolCount)
	}
	return result
}

const aloneVariable = "MCPHOST_TEST_ALONE"

// alone returns a command that runs only the present test.
func alone(t *testing.T) *exec.Cmd {
	name, _, _ := strings.Cut(t.Name(), "/")
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+name+"$")
	cmd.Env = append(os.Environ(), aloneVariable+"=1")
	return cmd
}

// inOwnProcess reports whether the test is running alone. If it is not, it runs it so.
func inOwnProcess(t *testing.T) bool {
	if os.Getenv(aloneVariable) != "" {
		return true
	}
	if output, err := alone(t).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
	return false
}
