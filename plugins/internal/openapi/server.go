package openapi

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/fault"
)

// Service is an installed API, to be offered as MCP tools.
type Service struct {
	Name, Version string
	Instructions  string
	Operations    []Summary
	// Definitions is not called before a definition is needed, so a handshake reads nothing.
	Definitions func() (Definitions, error)
	Client      *Client
}

// Server lists each operation as a tool. Those of a large API have no schemas, since no agent sees them.
func (s *Service) Server() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: s.Name, Version: s.Version}, &mcp.ServerOptions{
		Instructions: s.Instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	// The SDK's own list decodes each schema twice, and sorts the tools by name. So it
	// learns of a tool only when that is called, and still frames each result for the revision in use.
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if call, ok := req.(*mcp.CallToolRequest); ok && s.offers(call.Params.Name) {
				server.AddTool(&mcp.Tool{Name: call.Params.Name, InputSchema: json.RawMessage(anyObject)}, s.call)
			}
			result, err := next(ctx, method, req)
			list, isList := result.(*mcp.ListToolsResult)
			if !isList || err != nil {
				return result, err
			}
			list.NextCursor = ""
			list.Tools, err = s.tools()
			if err != nil {
				return nil, err
			}
			return list, nil
		}
	})
	return server
}

const anyObject = `{"type":"object","properties":{}}`

func (s *Service) offers(name string) bool {
	isLookup := s.IsLarge() && (name == searchTool || name == describeTool)
	return isLookup || slices.ContainsFunc(s.Operations, func(op Summary) bool { return op.Name == name })
}

// summary finds an operation by name, or suggests the nearest.
func (s *Service) summary(name string) (Summary, error) {
	names := make([]string, len(s.Operations))
	for i, op := range s.Operations {
		if op.Name == name {
			return op, nil
		}
		names[i] = op.Name
	}
	return Summary{}, fault.NotFound("operation", name, names, fault.Fix{})
}

func (s *Service) operation(name string) (*Operation, error) {
	if _, err := s.summary(name); err != nil {
		return nil, err
	}
	definitions, err := s.Definitions()
	if err != nil {
		return nil, err
	}
	op, err := definitions.find(name)
	if op == nil && err == nil {
		return nil, fault.Damaged.Errorf("%s has no definition of %s", ConvertedFile, name).With(fault.Status, s.Name)
	}
	return op, err
}

// call returns every failure as a result with IsError, since a model can often correct it.
func (s *Service) call(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	content, err := s.answer(ctx, req.Params.Name, req.Params.Arguments)
	if err != nil {
		return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: fault.Explain(err)}}}, nil
	}
	return &mcp.CallToolResult{Content: []mcp.Content{content}}, nil
}

func (s *Service) answer(ctx context.Context, name string, arguments json.RawMessage) (mcp.Content, error) {
	switch {
	case s.IsLarge() && name == searchTool:
		return s.search(arguments)
	case s.IsLarge() && name == describeTool:
		return s.describe(arguments)
	}
	op, err := s.operation(name)
	if err != nil {
		return nil, err
	}
	return s.Client.call(ctx, op, arguments)
}

func (s *Service) tools() (tools []*mcp.Tool, err error) {
	if s.IsLarge() {
		for _, op := range s.Operations {
			tool := newTool(op.Name, op.Summary, json.RawMessage(anyObject), op.Method, op.ReadOnly)
			tool.Meta = mcp.Meta{"digest": op.Digest} // an approval lapses when its tool's definition changes
			tools = append(tools, tool)
		}
		return tools, nil
	}
	definitions, err := s.Definitions()
	if err != nil {
		return nil, err
	}
	err = definitions.all(func(op *Operation) {
		tools = append(tools, newTool(op.Name, op.Description, op.InputSchema, op.Method, op.ReadOnly))
	})
	return tools, err
}

func newTool(name, description string, schema json.RawMessage, method string, readOnly bool) *mcp.Tool {
	idempotent := readOnly || method == http.MethodPut || method == http.MethodDelete
	return &mcp.Tool{
		Name:        name,
		Description: description,
		InputSchema: schema,
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly, IdempotentHint: idempotent},
	}
}
