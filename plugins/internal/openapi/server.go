package openapi

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// ServerOptions describe an API's MCP server.
type ServerOptions struct {
	Name, Version string
	Instructions  string
	Client        *Client
	// Operations is called at most once, and not before tools are asked for,
	// so that a handshake never waits for a large document.
	Operations func() ([]*Operation, error)
}

// Server offers an API's operations as MCP tools.
func Server(o ServerOptions) *mcp.Server {
	s := &server{client: o.Client, operations: sync.OnceValues(o.Operations)}
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: o.Name, Version: o.Version}, &mcp.ServerOptions{
		Instructions: o.Instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	s.mcp.AddReceivingMiddleware(s.serveTools)
	return s.mcp
}

type server struct {
	mcp        *mcp.Server
	client     *Client
	operations func() ([]*Operation, error)
}

// serveTools stands in for AddTool, which decodes each schema twice and sorts the tools by name.
// The SDK still frames each result for the protocol revision in use.
func (s *server) serveTools(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if call, ok := req.(*mcp.CallToolRequest); ok {
			if err := s.register(call.Params.Name); err != nil {
				return nil, err
			}
		}
		result, err := next(ctx, method, req)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			list.NextCursor = ""
			if list.Tools, err = s.tools(); err != nil {
				return nil, err
			}
		}
		return result, err
	}
}

// register gives the SDK a handler for the operation called name, if there is one.
func (s *server) register(name string) error {
	operations, err := s.operations()
	if i := slices.IndexFunc(operations, func(op *Operation) bool { return op.Name == name }); i >= 0 {
		tool := &mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)}
		s.mcp.AddTool(tool, func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return s.client.Call(ctx, operations[i], call.Params.Arguments), nil
		})
	}
	return err
}

func (s *server) tools() ([]*mcp.Tool, error) {
	operations, err := s.operations()
	tools := make([]*mcp.Tool, len(operations))
	for i, op := range operations {
		tools[i] = &mcp.Tool{Name: op.Name, Description: op.Description, InputSchema: op.InputSchema, Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint:   op.ReadOnly,
			IdempotentHint: op.ReadOnly || op.Method == http.MethodPut || op.Method == http.MethodDelete,
		}}
	}
	return tools, err
}
