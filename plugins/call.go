package plugins

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/gateway"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

// CallRequest is one tool call.
type CallRequest struct {
	// Plugin is a plugin's name, or PLUGIN/SERVER where two of its servers have the tool.
	Plugin string
	Tool   string
	// Arguments is a JSON object, or empty for none.
	Arguments json.RawMessage
	// Confirm answers if the rules ask; its error comes back from Call.
	// Without it the call waits among the Approvals.
	Confirm func(gateway.Approval) (gateway.Answer, error)
}

// CallResult is what a tool returned.
type CallResult = gateway.Result

// Call starts a server, makes one call under the same rules as an agent's, and
// stops it. A tool that ran and failed is no error: its result has IsError.
func (m *Manager) Call(ctx context.Context, request CallRequest) (CallResult, error) {
	name, server, _ := strings.Cut(request.Plugin, "/")
	p, err := m.installed(name)
	if err == nil {
		server, err = m.restoreNames(p, server, &request)
	}
	if err == nil && server == "" {
		server, err = m.serverOf(ctx, p, request.Tool)
	}
	if err != nil {
		return CallResult{}, err
	}
	config := m.gatewayConfig(p.Name, server)
	if request.Confirm != nil {
		config.Confirm = func(a gateway.Approval) (gateway.Answer, error) {
			// The gateway has just listed the tools: do not ask about a typing mistake.
			if err := m.checkListed(p, server, a.Tool); err != nil {
				return gateway.No, err
			}
			return request.Confirm(a)
		}
	}
	if len(request.Arguments) == 0 {
		request.Arguments = json.RawMessage(`{}`)
	}
	return gateway.Call(ctx, config, request.Tool, request.Arguments)
}

// serverOf finds the server that has a tool, and loads the plugin if it must to tell.
func (m *Manager) serverOf(ctx context.Context, p *store.Plugin, tool string) (string, error) {
	servers := m.contents(p).Servers
	switch {
	case len(servers) == 0:
		return "", fmt.Errorf("%s has no MCP server, so it has no tools", p.Name)
	case len(servers) == 1 || p.Disabled: // the gateway says that it is off
		return servers[0].Name, nil
	}
	owners, all, complete := m.toolOwners(p, tool)
	if len(owners) == 0 || !complete {
		if _, err := m.Status(ctx, p.Name); err != nil {
			return "", err
		}
		owners, all, _ = m.toolOwners(p, tool)
	}
	switch len(owners) {
	case 0:
		return "", unknown("tool", tool, all, "plugrack status "+p.Name+" shows which of its servers are on and have loaded")
	case 1:
		return owners[0], nil
	default:
		return "", fmt.Errorf("the servers %s all have a tool %q; name one, as in %s",
			strings.Join(owners, ", "), tool, gateway.Scope{Plugin: p.Name, Server: owners[0]}.Quoted())
	}
}

// toolOwners goes by the last listings of the servers that are on. They are complete if each has one.
func (m *Manager) toolOwners(p *store.Plugin, tool string) (owners, allTools []string, complete bool) {
	complete = true
	for _, server := range m.contents(p).Servers {
		if !p.ServerOn(server.Name) {
			continue
		}
		names, known := m.listedTools(p, server.Name)
		if slices.Contains(names, tool) {
			owners = append(owners, server.Name)
		}
		allTools, complete = append(allTools, names...), complete && known
	}
	return owners, allTools, complete
}
