package plugins

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/gateway"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// GatewayOptions adjust a gateway. The zero value suits most agents.
type GatewayOptions struct {
	// MaxToolName, if set, gives each longer tool name a stable alias; see [gateway.Alias].
	MaxToolName int
	// Patience is how long a call waits for approval. Zero means [gateway.DefaultPatience].
	Patience time.Duration
}

// RunGateway serves one server of an installed plugin to an agent that speaks
// MCP on in and out, until the agent or the server goes or ctx ends.
func (m *Manager) RunGateway(ctx context.Context, plugin, server string, in io.Reader, out io.Writer, o GatewayOptions) error {
	config := m.gatewayConfig(plugin, server)
	config.MaxToolName, config.Patience = o.MaxToolName, o.Patience
	return gateway.Run(ctx, config, in, out)
}

// gatewayConfig cannot fail: Admit reports a fault, so that the agent gets to hear of it.
func (m *Manager) gatewayConfig(plugin, server string) gateway.Config {
	g := &gate{manager: m, name: plugin, serverName: server}
	config := gateway.Config{
		Server: server, Policy: gateway.Policy{Plugin: plugin}, Queue: m.queue(), Board: m.board,
		Admit: g.admit, Launch: g.launch, Explain: g.explain,
	}
	config.Folder, _ = os.Getwd() // only ever shown
	if p, _, _ := g.current(); p != nil {
		config.Policy = m.policy(p)
	} else {
		// Without the plugin's identity there are no rules, so it must not be let in later.
		config.Admit = func() error { return g.refusal }
	}
	return config
}

// A gate follows the store for one gateway: may its server still run, and as what?
type gate struct {
	manager          *Manager
	name, serverName string

	mu      sync.Mutex
	seen    os.FileInfo // of the state that the fields below come from
	plugin  *store.Plugin
	server  manifest.Server
	refusal error
}

// current costs one stat while the store is unchanged, since every request pays for it.
func (g *gate) current() (*store.Plugin, manifest.Server, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	info, err := os.Stat(g.manager.store.StatePath())
	if err != nil || !untouched(g.seen, info) {
		g.seen, g.refusal = info, g.read()
	}
	return g.plugin, g.server, g.refusal
}

func (g *gate) read() error {
	p, err := g.manager.installed(g.name)
	if err != nil {
		return err
	}
	if g.plugin != nil && g.plugin.ID != p.ID {
		return fmt.Errorf("another plugin has taken the name %s; restart the agent", g.name)
	}
	g.plugin = p
	if g.server, err = findServer(g.manager.contents(p), g.serverName); err != nil {
		return err
	}
	if p.ServerOn(g.serverName) {
		return nil
	}
	off := gateway.Scope{Plugin: p.Name}
	if !p.Disabled {
		off.Server = g.serverName
	}
	return fmt.Errorf("%s is disabled; plugrack enable %s turns it on", off, off.Quoted())
}

func (g *gate) admit() error {
	_, _, err := g.current()
	return err
}

func (g *gate) launch() (mcpclient.Spec, error) {
	p, server, err := g.current()
	if err != nil {
		return mcpclient.Spec{}, err
	}
	return g.manager.launch(p, server)
}

// explain adds the cure, since the user reads this in an agent, where no key of the TUI is at hand.
func (g *gate) explain(err error) (activity.ServerState, error) {
	state, ref := failure(g.name, g.serverName, err), gateway.Scope{Plugin: g.name, Server: g.serverName}
	var cures []string
	for _, name := range state.Missing {
		cures = append(cures, "`plugrack set "+g.name+" "+name+"`")
	}
	if state.State == activity.NeedsAuth {
		cures = append(cures, "`plugrack login "+ref.Quoted()+"`")
	}
	if len(cures) == 0 {
		return state, fmt.Errorf("%s: %w", ref, err)
	}
	return state, fmt.Errorf("%s %w; run %s, then connect again", ref, err, strings.Join(cures, " and "))
}
