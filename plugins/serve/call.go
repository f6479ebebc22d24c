package serve

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/gateway"
	"github.com/plugrack/plugrack/plugins/internal/share"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/policy"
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
	Confirm func(policy.Approval) (policy.Answer, error)
}

// CallResult is what a tool returned.
type CallResult = gateway.Result

// Call starts a server, makes one call under the same rules as an agent's, and
// stops it. A tool that ran and failed is no error: its result has IsError.
func (s *Service) Call(ctx context.Context, request CallRequest) (CallResult, error) {
	name, server, _ := strings.Cut(request.Plugin, "/")
	p, err := s.store.Plugin(name)
	if err == nil {
		server, err = s.restoreNames(p, server, &request)
	}
	if err == nil && server == "" {
		server, err = s.serverOf(ctx, p, request.Tool)
	}
	if err != nil {
		return CallResult{}, err
	}
	g := s.openGate(target{Name: share.Name{Plugin: p.Name, Server: server}, once: true}, GatewayOptions{})
	defer g.close()
	config := g.config()
	if request.Confirm != nil {
		config.Confirm = func(a policy.Approval) (policy.Answer, error) {
			// The gateway has just listed the tools: do not ask about a typing mistake.
			if err := s.policy.CheckListed(p, server, a.Tool); err != nil {
				return policy.No, err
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
func (s *Service) serverOf(ctx context.Context, p *store.Plugin, tool string) (string, error) {
	servers := s.contents.Of(p).Servers
	switch {
	case len(servers) == 0:
		return "", fault.Unsupported.Errorf("%s has no MCP server, so it has no tools", p.Name)
	case len(servers) == 1 || p.Disabled: // the gateway says that it is off
		return servers[0].Name, nil
	}
	owners, all, complete := s.toolOwners(p, tool)
	if len(owners) == 0 || !complete {
		if err := s.Check(ctx, p.Name); err != nil {
			return "", err
		}
		owners, all, _ = s.toolOwners(p, tool)
	}
	switch len(owners) {
	case 0:
		return "", fault.NotFound("tool", tool, all, fault.Status.Of(p.Name))
	case 1:
		return owners[0], nil
	default:
		return "", fault.Ambiguous.Errorf("the servers %s all have a tool %q; name one, as in %s",
			strings.Join(owners, ", "), tool, policy.Scope{Plugin: p.Name, Server: owners[0]}.Quoted())
	}
}

// toolOwners goes by the last listings of the servers that are on. They are complete if each has one.
func (s *Service) toolOwners(p *store.Plugin, tool string) (owners, allTools []string, complete bool) {
	complete = true
	for _, server := range s.contents.Of(p).Servers {
		if !p.ServerOn(server.Name) {
			continue
		}
		names, known := s.policy.ListedTools(p, server.Name)
		if slices.Contains(names, tool) {
			owners = append(owners, server.Name)
		}
		allTools = append(allTools, names...)
		complete = complete && known
	}
	return owners, allTools, complete
}
