package plugins_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/toolschema"
)

func TestToolsOfMCPServersAreNormalisedAndCanBeCalledSo(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "files"}, nil)
	schema := map[string]any{"type": "object", "properties": map[string]any{"file names": map[string]any{"type": "array"}}}
	server.AddTool(&mcp.Tool{Name: "files.read", InputSchema: schema}, func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(call.Params.Arguments)}}}, nil
	})
	remote := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(remote.Close)
	w := newWorld(t)
	folder := w.folder("files", map[string]string{".mcp.json": fmt.Sprintf(`{"good": {"url": %q}, "unset": {"url": ""}}`, remote.URL)})

	_, _, err := w.Servers.Tools(t.Context(), folder, toolschema.MCP)
	w.refuses(err, fault.Unsupported, "files")

	w.install(folder)
	tools, _, err := w.Servers.Tools(t.Context(), "files", toolschema.Anthropic)
	w.explains(err, "files/unset: needs a value")
	w.says(string(tools), `[{"name":"files_read","description":"","input_schema":{"type":"object","properties":{"file_names":{"type":"array","items":{}}}}}]`)
	w.says(w.apiTools("files/good"), `"files_read"`)
	w.says(w.callAPI("files", "files_read", `{"file_names":["a"]}`), `{"file names":["a"]}`)
}
