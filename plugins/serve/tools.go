package serve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/portable"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/toolschema"
)

// Tools returns a target's tools as a JSON array in format, with the diagnostics of what was
// repaired or left out. A plugin that declares its tools need not be installed. MCP servers must be, since they
// are started to be asked; if only some fail, the tools of the rest come with the error.
// The target may also be "plugin/server".
func (s *Service) Tools(ctx context.Context, target string, format toolschema.Format) (json.RawMessage, []manifest.Diagnostic, error) {
	state, err := s.store.Read()
	if err != nil {
		return nil, nil, err
	}
	var tools []toolschema.Tool
	var diagnostics []manifest.Diagnostic
	name, server, _ := strings.Cut(target, "/")
	hasServer := func(declared manifest.Server) bool { return declared.Name == server }
	// With no such server, the slash is that of owner/repo.
	if p := s.offers.Installed(state, name); p != nil && (name == target || slices.ContainsFunc(s.contents.Of(p).Servers, hasServer)) {
		tools, diagnostics, err = s.installedTools(ctx, p, server)
	} else {
		tools, diagnostics, err = s.offeredTools(ctx, state, target)
	}
	if err != nil && len(tools) == 0 {
		return nil, diagnostics, err
	}
	encoded, encodeErr := format.Encode(tools)
	return encoded, diagnostics, errors.Join(err, encodeErr)
}

func (s *Service) offeredTools(ctx context.Context, state *store.State, target string) ([]toolschema.Tool, []manifest.Diagnostic, error) {
	c, err := s.offers.Fetch(ctx, state, offer.Target{Text: target}, false)
	if err != nil {
		return nil, nil, err
	}
	defer c.Close()
	switch contents := c.Contents; {
	case contents.DeclaresTools():
		tools, err := contents.DeclaredTools()
		return tools, contents.Diagnostics, err
	case contents.Refusal != "":
		return nil, nil, errors.New(contents.Refusal)
	case len(contents.Servers) > 0:
		if p := state.Plugins[c.Name]; p != nil && p.Origin == c.Source.Origin() {
			return s.installedTools(ctx, p, "")
		}
		return nil, nil, fault.Unsupported.Errorf("only its MCP servers know the tools of %s, and looking runs nothing", c.Name).With(fault.Install, target)
	}
	return nil, nil, nil
}

func (s *Service) installedTools(ctx context.Context, p *store.Plugin, only string) ([]toolschema.Tool, []manifest.Diagnostic, error) {
	contents := s.contents.Of(p)
	if contents.Refusal != "" {
		return nil, nil, fmt.Errorf("%s: %s", p.Name, contents.Refusal)
	}
	if !contents.DeclaresTools() {
		tools, err := s.loadedTools(ctx, p, only)
		return tools, nil, err
	}
	tools, err := s.launcher.DeclaredTools(p)
	return tools, contents.Diagnostics, err
}

// loadedTools starts p's servers that are on, and lists the tools of all, or only those of one.
func (s *Service) loadedTools(ctx context.Context, p *store.Plugin, only string) (tools []toolschema.Tool, err error) {
	if p.Disabled {
		return nil, fault.Disabled.Errorf("%s is disabled, so its servers are not started", p.Name).With(fault.Enable, p.Name)
	}
	if err := s.Check(ctx, p.Name); err != nil {
		return nil, err
	}
	states, err := s.board.Snapshot()
	if err != nil {
		return nil, err
	}
	ready := map[string]bool{}
	for _, server := range s.contents.Of(p).Servers {
		if only != "" && server.Name != only || !p.ServerOn(server.Name) {
			continue
		}
		seen, _ := states.Server(contents.ServerRef(p, server.Name))
		ready[server.Name] = seen.State == activity.Ready
		if seen.Error != "" {
			err = errors.Join(err, fmt.Errorf("%s/%s: %s", p.Name, server.Name, seen.Error))
		}
	}
	for _, tool := range s.portableTools(p) {
		if ready[tool.Original.Server] {
			tools = append(tools, tool.Tool)
		}
	}
	return tools, err
}

// portableTools are those that p's servers last listed, in the form that every model API takes.
func (s *Service) portableTools(p *store.Plugin) []portable.Normalized {
	var listed []portable.ServerTool
	for _, server := range s.contents.Of(p).Servers {
		if server.BuiltIn() || !p.ServerOn(server.Name) {
			continue // the first has that form already
		}
		definitions, _ := s.board.Tools(contents.ServerRef(p, server.Name))
		for _, definition := range definitions {
			tool := portable.ServerTool{Server: server.Name}
			_ = json.Unmarshal(definition, &tool.Tool) // a field of the wrong type costs only itself
			listed = append(listed, tool)
		}
	}
	return portable.Normalize(listed)
}

// restoreNames lets a call use the names that Tools gave out. It returns the server, if that is known.
func (s *Service) restoreNames(p *store.Plugin, server string, request *CallRequest) (_ string, err error) {
	for _, tool := range s.portableTools(p) {
		if tool.Name != request.Tool || server != "" && server != tool.Original.Server {
			continue
		}
		if tool.Name != tool.Original.Name {
			server = tool.Original.Server
			request.Tool = tool.Original.Name
		}
		request.Arguments, err = tool.Restore(request.Arguments)
		break
	}
	return server, err
}
