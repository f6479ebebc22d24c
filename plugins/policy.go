package plugins

import (
	"errors"
	"fmt"
	"strings"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/gateway"
	"github.com/plugrack/plugrack/plugins/internal/store"
)

func (m *Manager) policy(p *store.Plugin) gateway.Policy {
	return gateway.Policy{Plugin: p.Name, Dir: m.store.PrivatePath(p)}
}

func (m *Manager) queue() gateway.Queue { return gateway.Queue{Dir: m.store.Path("approvals")} }

// ParseScope reads PLUGIN[/SERVER[/TOOL]] with the plugin's servers in mind, whose names
// may hold a slash. Only the form can be wrong: what takes the scope names what is unknown.
func (m *Manager) ParseScope(text string) (gateway.Scope, error) {
	var servers []string
	name, _, _ := strings.Cut(text, "/")
	if p, err := m.installed(name); err == nil {
		for _, server := range m.contents(p).Servers {
			servers = append(servers, server.Name)
		}
		rules, _ := m.policy(p).Rules() // a rule outlasts its server, and can still be removed
		for _, entry := range rules {
			servers = append(servers, entry.Server)
		}
	}
	return gateway.ParseScope(text, servers...)
}

// Rules returns the rules that the user has set for the named plugins, or for
// all. With an error that names a damaged file, it still returns the others'.
func (m *Manager) Rules(names ...string) ([]gateway.Entry, error) {
	installed, err := m.installedAll(names)
	entries := []gateway.Entry{}
	for _, p := range installed {
		rules, readErr := m.policy(p).Rules()
		entries, err = append(entries, rules...), errors.Join(err, readErr)
	}
	return entries, err
}

// SetRule gives a plugin, a server or a tool a rule, which holds at once in
// running gateways. [gateway.Inherit] removes one. A rule for a tool that the
// server did not last list is kept, with a warning: it may be a typing mistake.
func (m *Manager) SetRule(scope gateway.Scope, rule gateway.Rule) ([]Notice, error) {
	p, err := m.installed(scope.Plugin)
	if err != nil {
		return nil, err
	}
	var notices []Notice
	// A rule can be removed after its server or tool has gone.
	if rule != gateway.Inherit && (scope.Server != "" || scope.Tool != "") {
		if _, err := findServer(m.contents(p), scope.Server); err != nil {
			return nil, err
		}
		if err := m.checkListed(p, scope.Server, scope.Tool); err != nil && scope.Tool != "" {
			notices = append(notices, Notice{Text: "the rule is kept, but is for an " + err.Error(), Warning: true})
		}
	}
	return notices, m.setRule(p, scope.Server, scope.Tool, rule)
}

func (m *Manager) setRule(p *store.Plugin, server, tool string, rule gateway.Rule) error {
	if err := m.policy(p).Set(server, tool, rule); err != nil {
		return err
	}
	scope := gateway.Scope{Plugin: p.Name, Server: server, Tool: tool}
	m.board.Record(activity.Event{Plugin: p.Name, Server: server, Text: fmt.Sprintf("the rule for %s is now %s", scope, rule)})
	return nil
}

// allowTools leaves p's tool calls to each agent's own prompt.
func (m *Manager) allowTools(p *store.Plugin) error { return m.setRule(p, "", "", gateway.Allow) }

// ServerTool is a tool with the rule that is in effect for it.
type ServerTool struct {
	gateway.Tool
	gateway.Decision
}

// ServerTools returns the tools that a server last listed, and none if it was never loaded. It starts nothing.
func (m *Manager) ServerTools(plugin, server string) ([]ServerTool, error) {
	p, err := m.installed(plugin)
	if err != nil {
		return nil, err
	}
	if _, err := findServer(m.contents(p), server); err != nil {
		return nil, err
	}
	rules, err := m.policy(p).Rules()
	if err != nil {
		return nil, err
	}
	definitions, _ := m.board.Tools(p.Name, server)
	tools := make([]ServerTool, len(definitions))
	for i, definition := range definitions {
		tool := gateway.ParseTool(definition)
		tools[i] = ServerTool{tool, rules.Decide(server, tool)}
	}
	return tools, nil
}

// listedTools returns the names of the tools that a server last listed, if it ever did.
func (m *Manager) listedTools(p *store.Plugin, server string) (names []string, known bool) {
	definitions, known := m.board.Tools(p.Name, server)
	for _, definition := range definitions {
		names = append(names, gateway.ParseTool(definition).Name)
	}
	return names, known
}

// checkListed fails if the server has listed its tools, and this was not among them.
func (m *Manager) checkListed(p *store.Plugin, server, tool string) error {
	names, known := m.listedTools(p, server)
	if !known {
		return nil
	}
	_, err := findPart(p.Name+"/"+server, "tool", tool, names, func(name string) string { return name })
	return err
}

// Approvals returns the calls that wait for an answer in any process, oldest first.
func (m *Manager) Approvals() ([]gateway.Approval, error) { return m.queue().List() }

// Answer settles a waiting call. Only the first answer counts: a later one gets [gateway.ErrNotWaiting].
func (m *Manager) Answer(id string, answer gateway.Answer) error { return m.queue().Answer(id, answer) }
