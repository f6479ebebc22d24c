package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/tui/e2e/harness"
)

// The server would listen on every interface, and one of its tools prints its environment.
const onLoopback = `
const { Server } = require("net"), listen = Server.prototype.listen;
Server.prototype.listen = function (_, ready) {
  return listen.call(this, Number(process.env.LOOPBACK_PORT), "127.0.0.1", () => { console.log("at " + this.address().port + "."); ready(); });
};`

func TestGatewayChangesNoAnswerOfServerEverything(t *testing.T) {
	script := filepath.Join(harness.OptIn(t, "PLUGRACK_TEST_NODE_MODULES"), "@modelcontextprotocol/server-everything/dist/index.js")
	node, err := exec.LookPath("node")
	if err != nil {
		t.Fatal(err)
	}
	listen := func(t *testing.T, transport string) (url string) {
		_, port := listenEverything(t, node, script, transport, "0")
		return "http://127.0.0.1:" + port
	}
	for name, serve := range map[string]func(*testing.T) (entry string, direct mcp.Transport){
		"stdio": func(t *testing.T) (string, mcp.Transport) {
			return fmt.Sprintf(`{"command":%q,"args":[%q,"stdio"]}`, node, script),
				&mcp.CommandTransport{Command: exec.CommandContext(t.Context(), node, script, "stdio")}
		},
		"streamable HTTP": func(t *testing.T) (string, mcp.Transport) {
			url := listen(t, "streamableHttp") + "/mcp"
			return fmt.Sprintf(`{"type":"http","url":%q}`, url), &mcp.StreamableClientTransport{Endpoint: url}
		},
		"SSE": func(t *testing.T) (string, mcp.Transport) {
			url := listen(t, "sse") + "/sse"
			return fmt.Sprintf(`{"type":"sse","url":%q}`, url), &mcp.SSEClientTransport{Endpoint: url}
		},
	} {
		t.Run(name, func(t *testing.T) {
			entry, direct := serve(t)
			u := harness.NewUser(t)
			installAcme(u, `{"mcpServers":{"everything":`+entry+`}}`, "--allow-tools")
			want := tourEverything(t, direct)
			got := tourEverything(t, &mcp.CommandTransport{Command: u.Command("mcp", "run", "acme", "everything")})
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("directly (-) and through the gateway (+):\n%s", diff)
			}
			harness.Contains(t, got["trigger-sampling-request"], "a sampled answer")
			harness.Contains(t, got["trigger-elicitation-request"], "Acme")
			harness.Contains(t, got["get-roots-list"], "file:///src/billing")
		})
	}
}

// tourEverything returns the server's answer to each request whose answer is the same every time.
//
//nolint:staticcheck // sampling and roots are deprecated, and must still pass through
func tourEverything(t *testing.T, transport mcp.Transport) map[string]string {
	ctx, cancel := context.WithTimeout(t.Context(), harness.Timeout)
	defer cancel()
	var progress atomic.Int32
	client := mcp.NewClient(&mcp.Implementation{Name: "editor", Version: "1"}, &mcp.ClientOptions{
		CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
			return &mcp.CreateMessageResult{Role: "assistant", Model: "mock", Content: &mcp.TextContent{Text: "a sampled answer"}}, nil
		},
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"name": "Acme"}}, nil
		},
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { progress.Add(1) },
	})
	client.AddRoots(&mcp.Root{URI: "file:///src/billing"})
	session, err := client.Connect(ctx, transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	answers := map[string]string{}
	note := func(name string) func(any, error) {
		return func(answer any, err error) {
			if (err != nil) != strings.HasPrefix(name, "unknown") {
				t.Errorf("%s: %v", name, err)
			}
			data, _ := json.Marshal(answer)
			answers[name] = fmt.Sprint(string(data), err)
		}
	}
	note("handshake")(session.InitializeResult(), nil)
	for _, call := range [][2]string{
		{"echo", `{"message":"<é> & \u2028"}`},
		{"get-sum", `{"a":2,"b":"not a number"}`},
		{"get-tiny-image", `{}`},
		{"get-annotated-message", `{"messageType":"error","includeImage":true}`},
		{"get-structured-content", `{"location":"Chicago"}`},
		{"get-resource-links", `{"count":2}`},
		{"trigger-long-running-operation", `{"duration":0.3,"steps":3}`},
		{"trigger-sampling-request", `{"prompt":"hello"}`},
		{"trigger-elicitation-request", `{}`},
		{"get-roots-list", `{}`},
		{"no-such-tool", `{}`},
	} {
		params := &mcp.CallToolParams{Name: call[0], Arguments: json.RawMessage(call[1]), Meta: mcp.Meta{"progressToken": call[0]}}
		note(call[0])(session.CallTool(ctx, params))
	}
	harness.WaitFor(t, "three steps of progress", func() bool { return progress.Load() == 3 })
	note("tools")(session.ListTools(ctx, nil))
	note("prompts")(session.ListPrompts(ctx, nil))
	note("prompt")(session.GetPrompt(ctx, &mcp.GetPromptParams{Name: "args-prompt", Arguments: map[string]string{"city": "Oslo"}}))
	note("unknown prompt")(session.GetPrompt(ctx, &mcp.GetPromptParams{Name: "none"}))
	note("completion")(session.Complete(ctx, &mcp.CompleteParams{
		Ref:      &mcp.CompleteReference{Type: "ref/prompt", Name: "completable-prompt"},
		Argument: mcp.CompleteParamsArgument{Name: "department", Value: "E"},
	}))
	note("resources")(session.ListResources(ctx, nil))
	note("templates")(session.ListResourceTemplates(ctx, nil))
	note("resource")(session.ReadResource(ctx, &mcp.ReadResourceParams{URI: "demo://resource/static/document/architecture.md"}))
	note("ping")(nil, session.Ping(ctx, nil))
	return answers
}
