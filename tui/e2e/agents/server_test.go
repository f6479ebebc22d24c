package agents

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// serverVariable turns the test binary into an MCP server of the era that it names.
const serverVariable = "E2E_TOOL_SERVER"

const (
	legacy = "legacy"
	modern = "modern" // MCP 2026-07-28, where a question to the user takes another form
)

// serverScript returns a plugin's server, which offers the tools in its arguments.
// It first runs the shell commands in prelude.
func serverScript(era, prelude string) string {
	self, err := os.Executable()
	if err != nil {
		panic(err)
	}
	return fmt.Sprintf("#!/bin/sh\n%s\n%s=%s exec '%s' \"$@\"\n", prelude, serverVariable, era, self)
}

func serveTools(era string, tools []string) {
	var transport mcp.Transport = &mcp.StdioTransport{}
	if era == legacy {
		transport = legacyTransport{transport}
	}
	_ = newServer(tools...).Run(context.Background(), transport)
}

// serveRemote offers tools over HTTP until the test ends, and returns the address.
func serveRemote(t testing.TB, tools ...string) string {
	server := newServer(tools...)
	remote := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(remote.Close)
	return remote.URL
}

// newServer offers tools that are not marked read-only. Each answers "ran TOOL with $KEY in FOLDER",
// except that one called hang never answers.
func newServer(tools ...string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "tools"}, nil)
	for _, name := range tools {
		tool := &mcp.Tool{Name: name, Description: "A tool.", InputSchema: json.RawMessage(`{"type": "object"}`)}
		server.AddTool(tool, func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			if name == "hang" {
				<-ctx.Done()
			}
			dir, _ := os.Getwd() // Codex may have reinstalled the plugin meanwhile
			text := fmt.Sprintf("ran %s with %s in %s", name, os.Getenv("KEY"), dir)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
		})
	}
	return server
}

type legacyTransport struct{ mcp.Transport }

func (legacyTransport) SupportsProtocolVersion(version string) bool {
	return slices.Contains([]string{"2025-06-18", "2025-11-25"}, version)
}
