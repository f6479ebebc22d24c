package plugins

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/openapi"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/toolschema"
)

// Tools returns a target's tools as a JSON array in format, with the diagnostics of what was
// mended or left out. An OpenAI plugin need not be installed. MCP servers must be, since they
// are started to be asked; if only some fail, the tools of the rest come with the error.
// The target may also be "plugin/server".
func (m *Manager) Tools(ctx context.Context, target string, format toolschema.Format) (json.RawMessage, []manifest.Diagnostic, error) {
	state, err := m.store.Read()
	if err != nil {
		return nil, nil, err
	}
	var tools []openapi.Tool
	var diagnostics []manifest.Diagnostic
	name, server, _ := strings.Cut(target, "/")
	hasServer := func(s manifest.Server) bool { return s.Name == server }
	// With no such server, the slash is that of owner/repo.
	if p := m.installedTarget(state, name); p != nil && (name == target || slices.ContainsFunc(m.contents(p).Servers, hasServer)) {
		tools, diagnostics, err = m.installedTools(ctx, p, server)
	} else {
		tools, diagnostics, err = m.offeredTools(ctx, state, target)
	}
	if err != nil && len(tools) == 0 {
		return nil, diagnostics, err
	}
	encoded, encodeErr := format.Encode(tools)
	return encoded, diagnostics, errors.Join(err, encodeErr)
}

// readOffered reads a target from its source, whether or not it is installed.
func (m *Manager) readOffered(ctx context.Context, state *store.State, target string) (*candidate, error) {
	at, err := m.locate(state, target, InstallOptions{})
	if err != nil {
		return nil, err
	}
	return m.read(ctx, at, readOptions{have: installedFrom(state, at)})
}

func (m *Manager) offeredTools(ctx context.Context, state *store.State, target string) ([]openapi.Tool, []manifest.Diagnostic, error) {
	c, err := m.readOffered(ctx, state, target)
	if err != nil {
		return nil, nil, err
	}
	defer c.close()
	switch contents := c.contents; {
	case contents.OpenAI != nil && contents.OpenAI.Tools > 0:
		return toolsOf(contents.OpenAI.Definitions), contents.Diagnostics, nil
	case contents.Refusal != "":
		return nil, nil, errors.New(contents.Refusal)
	case len(contents.Servers) > 0:
		if p := state.Plugins[c.name]; p != nil && p.Origin == c.source.Origin() {
			return m.installedTools(ctx, p, "")
		}
		return nil, nil, fmt.Errorf("only its MCP servers know the tools of %s, and looking runs nothing; install it first: plugrack install %s", c.name, target)
	}
	return nil, nil, nil
}

func (m *Manager) installedTools(ctx context.Context, p *store.Plugin, only string) ([]openapi.Tool, []manifest.Diagnostic, error) {
	contents := m.contents(p)
	if contents.Refusal != "" {
		return nil, nil, fmt.Errorf("%s: %s", p.Name, contents.Refusal)
	}
	if contents.OpenAI == nil {
		tools, err := m.loadedTools(ctx, p, only)
		return tools, nil, err
	}
	operations, err := m.operations(p)
	return toolsOf(operations), contents.Diagnostics, err
}

func toolsOf(operations []*openapi.Operation) []openapi.Tool {
	tools := make([]openapi.Tool, len(operations))
	for i, op := range operations {
		tools[i] = op.Tool
	}
	return tools
}

// loadedTools starts p's servers that are on, and lists the tools of all, or only those of one.
func (m *Manager) loadedTools(ctx context.Context, p *store.Plugin, only string) (tools []openapi.Tool, err error) {
	if p.Disabled {
		return nil, fmt.Errorf("%s is disabled, so its servers are not started; plugrack enable %[1]s turns it on", p.Name)
	}
	reports, err := m.Status(ctx, p.Name)
	if err != nil {
		return nil, err
	}
	ready := map[string]bool{}
	for _, server := range reports[0].MCPServers {
		if only != "" && server.Name != only {
			continue
		}
		ready[server.Name] = server.State == activity.Ready
		if server.Error != "" {
			err = errors.Join(err, fmt.Errorf("%s/%s: %s", p.Name, server.Name, server.Error))
		}
	}
	for _, tool := range m.portableTools(p) {
		if ready[tool.Original.Server] {
			tools = append(tools, tool.Tool)
		}
	}
	return tools, err
}

// portableTools are those that p's servers last listed, in the form that every model API takes.
func (m *Manager) portableTools(p *store.Plugin) []openapi.PortableTool {
	var listed []openapi.ServerTool
	for _, server := range m.contents(p).Servers {
		if server.Transport == manifest.TransportOpenAPI || !p.ServerOn(server.Name) {
			continue // the first has that form already
		}
		definitions, _ := m.board.Tools(p.Name, server.Name)
		for _, definition := range definitions {
			tool := openapi.ServerTool{Server: server.Name}
			_ = json.Unmarshal(definition, &tool.Tool) // a field of the wrong type costs only itself
			listed = append(listed, tool)
		}
	}
	return openapi.Normalize(listed)
}

// restoreNames lets a call use the names that Tools gave out. It returns the server, if that is known.
func (m *Manager) restoreNames(p *store.Plugin, server string, request *CallRequest) (_ string, err error) {
	for _, tool := range m.portableTools(p) {
		if tool.Name != request.Tool || server != "" && server != tool.Original.Server {
			continue
		}
		if tool.Name != tool.Original.Name {
			server, request.Tool = tool.Original.Server, tool.Original.Name
		}
		request.Arguments, err = tool.Restore(request.Arguments)
		break
	}
	return server, err
}
