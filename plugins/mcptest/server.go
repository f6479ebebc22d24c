// Package mcptest provides real MCP servers for tests: child processes that
// behave and misbehave in the ways real ones do, and remote ones on loopback.
package mcptest

import (
	"context"
	"encoding/json"
	"os"
	"strconv"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ToolCount is the number of tools that NewServer has.
const ToolCount = 5

// NewServer returns the server behind every mode that works. Its tools are:
//
//	echo     read-only; answers with its arguments, as text and as structured content
//	write    the same, but not marked read-only
//	inspect  read-only; answers with the variable {"name": ...}, or with "pid" or "cwd"
//	wait     read-only; reports progress if asked to, then waits until it is cancelled
//	regional read-only; as echo, with an argument "region" that 2026-07-28 repeats in a header
func NewServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "mcptest", Version: "1.0.0"}, nil)
	add := func(name string, readOnly bool, properties string, handle mcp.ToolHandler) {
		server.AddTool(&mcp.Tool{
			Name:        name,
			Description: "The test tool " + name + ".",
			InputSchema: json.RawMessage(`{"type":"object","properties":{` + properties + `}}`),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly},
		}, handle)
	}
	add("echo", true, `"n":{"type":"integer","maximum":9007199254740993}`, echo)
	add("write", false, `"text":{"type":"string"}`, echo)
	add("inspect", true, `"name":{"type":"string"}`, inspect)
	add("wait", true, ``, wait)
	add("regional", true, `"region":{"type":"string","x-mcp-header":"Region"}`, echo)
	return server
}

func echo(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	result := text(string(call.Params.Arguments))
	if len(call.Params.Arguments) > 0 {
		result.StructuredContent = call.Params.Arguments
	}
	return result, nil
}

func inspect(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var args struct{ Name string }
	if err := json.Unmarshal(call.Params.Arguments, &args); err != nil {
		return nil, err
	}
	switch args.Name {
	case "pid":
		return text(strconv.Itoa(os.Getpid())), nil
	case "cwd":
		dir, err := os.Getwd()
		return text(dir), err
	default:
		return text(os.Getenv(args.Name)), nil
	}
}

func wait(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	if token := call.Params.GetProgressToken(); token != nil {
		if err := call.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: 1}); err != nil {
			return nil, err
		}
	}
	<-ctx.Done()
	return nil, ctx.Err()
}

func text(s string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s}}}
}
