package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// toolServerScript is a plugin's server: this test binary, offering the tools in args.
// A modern one speaks MCP 2026-07-28, where a question to the user takes another form.
func toolServerScript(t testing.TB, modern bool) string {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("#!/bin/sh\nE2E_MODERN_TOOL_SERVER=%t exec '%s' \"$@\"\n", modern, self)
}

func init() {
	modern, err := strconv.ParseBool(os.Getenv("E2E_MODERN_TOOL_SERVER"))
	if err != nil {
		return
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "tools"}, nil)
	for _, name := range os.Args[1:] {
		server.AddTool(&mcp.Tool{Name: name, Description: "A tool.", InputSchema: json.RawMessage(`{"type": "object"}`)},
			func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "ran " + name + " with " + os.Getenv("KEY")}}}, nil
			})
	}
	var transport mcp.Transport = &mcp.StdioTransport{}
	if !modern {
		transport = legacyTransport{transport}
	}
	_ = server.Run(context.Background(), transport)
	os.Exit(0)
}

type legacyTransport struct{ mcp.Transport }

func (legacyTransport) SupportsProtocolVersion(version string) bool {
	return slices.Contains([]string{"2025-06-18", "2025-11-25"}, version)
}
