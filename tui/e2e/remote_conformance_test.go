package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/mcptest"
	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// The suite runs this as its client. It hands the scenario to the test, and exits as the test says.
const conformanceClient = `#!/bin/bash
exec 3<>/dev/tcp/127.0.0.1/%d
printf '%%s\n' "$MCP_CONFORMANCE_SCENARIO" "$1" "${MCP_CONFORMANCE_CONTEXT:-null}" >&3
read -r code <&3
exit "$code"
`

// The suite's provider takes this as the client id, and never fetches it.
const conformanceClientMetadata = "https://conformance-test.local/client-metadata.json"

func TestMCPConformanceSuite(t *testing.T) {
	node, modules := nodeWithModules(t)
	harness.Binary(t)
	for revision, scenarios := range map[string]int{"2025-03-26": 2, "2025-06-18": 5, "2025-11-25": 19, "2026-07-28": 33} {
		t.Run(revision, func(t *testing.T) {
			port := serveScenarios(t, revision)
			dir := harness.WriteFiles(t, t.TempDir(), map[string]string{"client": fmt.Sprintf(conformanceClient, port)})
			suite := exec.CommandContext(t.Context(), node, filepath.Join(modules, "@modelcontextprotocol/conformance/dist/index.js"),
				"client", "--command", "./client", "--suite", "all", "--spec-version", revision, "--timeout", "120000", "--output-dir", "results")
			suite.Dir = dir
			if output, err := suite.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output[max(0, len(output)-3000):])
			}
			if got := judgeScenarios(t, filepath.Join(dir, "results")); got != scenarios {
				t.Errorf("%d scenarios ran, want %d", got, scenarios)
			}
		})
	}
}

// judgeScenarios fails the test for each check that failed or warned, and counts the scenarios.
func judgeScenarios(t *testing.T, results string) int {
	top, _ := filepath.Glob(filepath.Join(results, "*", "checks.json"))
	nested, _ := filepath.Glob(filepath.Join(results, "*", "*", "checks.json"))
	for _, file := range append(top, nested...) {
		var checks []struct{ ID, Status, Description, ErrorMessage string }
		data, err := os.ReadFile(file)
		if err := errors.Join(err, json.Unmarshal(data, &checks)); err != nil {
			t.Fatal(err)
		}
		for _, check := range checks {
			if check.Status == "FAILURE" || check.Status == "WARNING" {
				t.Errorf("%s: %+v", filepath.Base(filepath.Dir(file)), check)
			}
		}
	}
	return len(top) + len(nested)
}

type scenario struct {
	name, url, revision string
	context             struct {
		ClientID     string `json:"client_id"`
		ClientSecret string `json:"client_secret"`
		ToolCalls    []*mcp.CallToolParams
	}
}

// serveScenarios runs a subtest for each scenario that conformanceClient hands to the port that it returns.
func serveScenarios(t *testing.T, revision string) (port int) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		running.Wait()
	})
	slots := make(chan struct{}, 4)
	running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() {
				slots <- struct{}{}
				defer func() { <-slots }()
				playScenario(t, conn, revision)
			})
		}
	})
	return listener.Addr().(*net.TCPAddr).Port
}

func playScenario(t *testing.T, conn net.Conn, revision string) {
	defer conn.Close()
	lines := bufio.NewScanner(conn)
	next := func() string {
		lines.Scan()
		return lines.Text()
	}
	s := scenario{name: next(), url: next(), revision: revision}
	given := next()
	exitCode := 1
	t.Run(s.name, func(t *testing.T) {
		if err := json.Unmarshal([]byte(given), &s.context); err != nil {
			t.Fatal(err)
		}
		// Some scenarios must end in a refusal. The suite knows which.
		if err := s.play(harness.NewUser(t)); err != nil {
			t.Log(err)
			return
		}
		exitCode = 0
	})
	fmt.Fprintln(conn, exitCode)
}

// play acts as a user who logs in whenever the agent is told to.
func (s scenario) play(u *harness.User) error {
	installAcme(u, fmt.Sprintf(`{"api":{"type":"http","url":%q}}`, s.url), "--allow-tools")
	if s.context.ClientID != "" {
		u.Pipe(s.context.ClientID, "set", "acme", "API_CLIENT_ID")
		u.Pipe(s.context.ClientSecret, "set", "acme", "API_CLIENT_SECRET")
	}
	if s.name == "auth/basic-cimd" {
		u.Pipe(conformanceClientMetadata, "set", "acme", "API_CLIENT_METADATA_URL")
	}
	// More than the suite allows, so that it is plugrack that must stop asking.
	const maxLogins = 5
	for range maxLogins {
		err := s.useServer(u)
		if err == nil || !strings.Contains(err.Error(), "plugrack login acme/api") {
			return err
		}
		if r := logIn(u, mcptest.Browse, "acme/api"); r.Code != 0 {
			return errors.New(r.Stderr)
		}
	}
	return errors.New("still asked to log in")
}

// useServer is an agent, the SDK's client, that uses all that the server offers through the gateway.
func (s scenario) useServer(u *harness.User) error {
	ctx, cancel := context.WithTimeout(u.T.Context(), harness.Timeout)
	defer cancel()
	agent := mcp.NewClient(&mcp.Implementation{Name: "editor", Version: "1"}, &mcp.ClientOptions{
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirmed": true}}, nil
		},
	})
	var wire harness.Buffer
	gateway := &mcp.LoggingTransport{Transport: &mcp.CommandTransport{Command: u.Command("mcp", "run", "acme", "api")}, Writer: &wire}
	session, err := agent.Connect(ctx, gateway, &mcp.ClientSessionOptions{ProtocolVersion: s.revision})
	if err != nil {
		return err
	}
	defer session.Close()
	listed, err := session.ListTools(ctx, nil)
	if err != nil {
		return err
	}
	// This client would leave such tools out by itself, and so hide the fault from the suite.
	if s.name == "http-invalid-tool-headers" && strings.Contains(wire.String(), `"invalid_`) {
		u.T.Errorf("the gateway lists a tool with a bad header: %s", &wire)
	}
	for _, call := range s.calls(listed.Tools) {
		if _, err := session.CallTool(ctx, call); err != nil {
			return err
		}
	}
	if s.name != "http-standard-headers" {
		return nil
	}
	_, listResources := session.ListResources(ctx, nil)
	_, read := session.ReadResource(ctx, &mcp.ReadResourceParams{URI: "file:///path/to/file%20name.txt"})
	_, listPrompts := session.ListPrompts(ctx, nil)
	_, get := session.GetPrompt(ctx, &mcp.GetPromptParams{Name: "test_prompt"})
	return errors.Join(listResources, read, listPrompts, get)
}

func (s scenario) calls(tools []*mcp.Tool) []*mcp.CallToolParams {
	switch {
	case s.context.ToolCalls != nil:
		return s.context.ToolCalls
	case s.name == "json-schema-ref-no-deref": // its server only lists
		return nil
	case s.name == "json-schema-2020-12-preservation":
		return []*mcp.CallToolParams{{Name: "json_schema_echo", Arguments: map[string]any{"schema": tools[0].InputSchema}}}
	}
	var calls []*mcp.CallToolParams
	for _, tool := range tools {
		calls = append(calls, &mcp.CallToolParams{Name: tool.Name, Arguments: json.RawMessage(`{"a":2,"b":3,"region":"eu"}`)})
	}
	return calls
}
