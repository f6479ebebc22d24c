package serve

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/gateway"
	"github.com/plugrack/plugrack/plugins/internal/launch"
	"github.com/plugrack/plugrack/plugins/internal/mcpclient"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/policy"
)

const (
	// DefaultApprovalTimeout is how long a call waits for the user.
	DefaultApprovalTimeout = gateway.DefaultPatience
	// MinToolName is the lowest GatewayOptions.MaxToolName.
	MinToolName = gateway.MinToolName
)

// GatewayOptions adjust a gateway. The zero value suits most agents.
type GatewayOptions struct {
	// MaxToolName, if set, gives each longer tool name a stable alias; see [gateway.Alias].
	MaxToolName int
	// ApprovalTimeout replaces DefaultApprovalTimeout.
	ApprovalTimeout time.Duration
}

// RunGateway serves one server of an installed plugin to an agent that speaks
// MCP on in and out, until the agent or the server goes or ctx ends.
func (s *Service) RunGateway(ctx context.Context, plugin, server string, in io.Reader, out io.Writer, o GatewayOptions) error {
	config := s.gatewayConfig(plugin, server)
	config.MaxToolName = o.MaxToolName
	config.Patience = o.ApprovalTimeout
	return gateway.Run(ctx, config, in, out)
}

// gatewayConfig cannot fail: Admit reports a fault, so that the agent gets to hear of it.
func (s *Service) gatewayConfig(plugin, server string) gateway.Config {
	g := &gate{service: s, name: plugin, serverName: server}
	config := gateway.Config{
		Server: server, Rules: policy.RuleFile{Plugin: plugin}, Queue: s.policy.Queue(), Board: s.board,
		Admit: g.admit, Launch: g.launch, Explain: g.explain,
	}
	config.Folder, _ = os.Getwd() // only ever shown
	if p, _, _ := g.current(); p != nil {
		config.Rules = s.policy.RuleFile(p)
	} else {
		// Without the plugin's identity there are no rules, so it must not be let in later.
		config.Admit = func() error { return fault.Worded(g.refusal) }
	}
	return config
}

// A gate follows the store for one gateway: may its server still run, and as what?
type gate struct {
	service          *Service
	name, serverName string

	mu      sync.Mutex
	seen    store.Stamp // of the state that the fields below come from
	plugin  *store.Plugin
	server  manifest.Server
	refusal error
}

// current costs one stat while the store is unchanged, since every request pays for it.
func (g *gate) current() (*store.Plugin, manifest.Server, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.seen.Fresh() {
		g.seen = g.service.store.StateStamp()
		g.refusal = g.read()
	}
	return g.plugin, g.server, g.refusal
}

func (g *gate) read() error {
	p, err := g.service.store.Plugin(g.name)
	if err != nil {
		return err
	}
	if g.plugin != nil && g.plugin.ID != p.ID {
		return fmt.Errorf("another plugin has taken the name %s; restart the agent", g.name)
	}
	g.plugin = p
	g.server, err = g.service.contents.Server(p, g.serverName)
	if err != nil {
		return err
	}
	if p.ServerOn(g.serverName) {
		return nil
	}
	off := policy.Scope{Plugin: p.Name}
	if !p.Disabled {
		off.Server = g.serverName
	}
	return fault.Disabled.Errorf("%s is disabled", off).With(fault.Enable, off.String())
}

func (g *gate) admit() error {
	if _, _, err := g.current(); err != nil {
		return fault.Worded(err)
	}
	return nil
}

func (g *gate) launch() (mcpclient.Spec, error) {
	p, server, err := g.current()
	if err != nil {
		return mcpclient.Spec{}, err
	}
	return g.service.launcher.Spec(p, server)
}

// explain adds the fix as a command, since the user reads this in an agent, where no key of the TUI is at hand.
func (g *gate) explain(err error) (activity.ServerState, error) {
	state := launch.Failure(g.name, g.serverName, err)
	ref := policy.Scope{Plugin: g.name, Server: g.serverName}
	var steps []string
	for _, name := range state.Missing {
		steps = append(steps, fault.Set.Of(g.name, name).Command())
	}
	if state.State == activity.NeedsAuth {
		steps = append(steps, fault.Login.Of(ref.String()).Command())
	}
	if len(steps) == 0 {
		return state, fault.Worded(fmt.Errorf("%s: %w", ref, err))
	}
	return state, fmt.Errorf("%s %w; %s, then connect again", ref, err, strings.Join(steps, " and "))
}
