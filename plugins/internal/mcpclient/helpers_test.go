package mcpclient_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plugrack/plugrack/plugins/internal/jsonrpc"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/mcptest"
)

const (
	patience   = 30 * time.Second
	initialize = `{"jsonrpc":"2.0","id":"open","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
	newMeta    = `"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},"io.modelcontextprotocol/clientInfo":{"name":"test","version":"1"}`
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

// client is a host that writes and reads lines, as a gateway's agent does.
type client struct {
	*mcpclient.Client
	t     *testing.T
	heard chan jsonrpc.Outcome
}

func dial(t *testing.T, spec mcpclient.Spec) client {
	t.Helper()
	heard := make(chan jsonrpc.Outcome, 100)
	host := mcpclient.Host{Peer: jsonrpc.NewPeer(func(m jsonrpc.Message) error {
		heard <- jsonrpc.Outcome{Response: m}
		return nil
	})}
	// The context ends at once, which must not end the client.
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	c, err := mcpclient.Dial(ctx, spec, host)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close(mcpclient.ErrClosed) })
	return client{c, t, heard}
}

func (c client) parse(line string) jsonrpc.Message {
	c.t.Helper()
	m, err := jsonrpc.Parse([]byte(line))
	if err != nil {
		c.t.Fatal(err)
	}
	return m
}

func (c client) open() client {
	c.t.Helper()
	if _, err := c.Open(limited(c.t), c.parse(initialize)); err != nil {
		c.t.Fatal(err)
	}
	return c
}

// next returns the server's next request or notification.
func (c client) next() string {
	c.t.Helper()
	select {
	case heard := <-c.heard:
		return string(heard.Response.Line)
	case <-limited(c.t).Done():
		c.t.Fatal("the server said nothing")
		return ""
	}
}

func (c client) try(request string) (string, error) {
	c.t.Helper()
	response, err := jsonrpc.RoundTrip(limited(c.t), c.Request, c.parse(request))
	return string(response.Line), err
}

func (c client) ask(request string) string {
	c.t.Helper()
	response, err := c.try(request)
	if err != nil {
		c.t.Fatal(err)
	}
	return response
}

// ending waits for the server to end, and returns why it did.
func (c client) ending() error {
	select {
	case <-c.Done():
	case <-limited(c.t).Done():
	}
	return c.Err()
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
