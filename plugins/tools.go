package plugins

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/openapi"
	"github.com/plugrack/plugrack/plugins/store"
)

// Tools returns a target's tools as a JSON array in format, with the diagnostics of what was
// mended or left out. An OpenAI plugin need not be installed. MCP servers must be, since they
// are started to be asked.
func (m *Manager) Tools(ctx context.Context, target string, format openapi.Format) (json.RawMessage, []manifest.Diagnostic, error) {
	state, err := m.store.Read()
	if err != nil {
		return nil, nil, err
	}
	var tools []openapi.Tool
	var diagnostics []manifest.Diagnostic
	if p, unknown := findPlugin(state, target); unknown == nil {
		tools, diagnostics, err = m.installedTools(ctx, p)
	} else {
		tools, diagnostics, err = m.offeredTools(ctx, state, target)
	}
	if err != nil {
		return nil, diagnostics, err
	}
	encoded, err := format.Encode(tools)
	return encoded, diagnostics, err
}

func (m *Manager) offeredTools(ctx context.Context, state *store.State, target string) ([]openapi.Tool, []manifest.Diagnostic, error) {
	at, err := m.locate(state, target, InstallOptions{})
	if err != nil {
		return nil, nil, err
	}
	c, err := m.read(ctx, at, readOptions{})
	if err != nil {
		return nil, nil, err
	}
	defer c.close()
	switch contents := c.contents; {
	case contents.OpenAI != nil && contents.OpenAI.Tools > 0:
		return toolsOf(contents.OpenAI.Definitions), contents.Diagnostics, nil
	case contents.Refusal != "":
		return nil, nil, fmt.Errorf("%s: %s", target, contents.Refusal)
	case len(contents.Servers) > 0:
		if p := state.Plugins[c.name]; p != nil && p.Origin == c.source.Origin() {
			return m.installedTools(ctx, p)
		}
		return nil, nil, fmt.Errorf("only its MCP servers know the tools of %s, and looking runs nothing; install it first: plugrack install %s", c.name, target)
	}
	return nil, nil, nil
}

func (m *Manager) installedTools(ctx context.Context, p *store.Plugin) ([]openapi.Tool, []manifest.Diagnostic, error) {
	contents := m.contents(p)
	if contents.Refusal != "" {
		return nil, nil, fmt.Errorf("%s: %s", p.Name, contents.Refusal)
	}
	if contents.OpenAI == nil {
		return nil, nil, errors.ErrUnsupported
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
