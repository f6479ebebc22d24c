package serve

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/gateway"
	"github.com/plugrack/plugrack/plugins/internal/launch"
	"github.com/plugrack/plugrack/plugins/internal/share"
)

const (
	// DefaultApprovalTimeout is how long a call waits for the user.
	DefaultApprovalTimeout = gateway.DefaultApprovalTimeout
	// MinToolName is the lowest GatewayOptions.MaxToolName.
	MinToolName = gateway.MinToolName
)

// The variables by which a launch line gives a [View].
const (
	RootVariable    = "PLUGRACK_ROOT"
	VersionVariable = "PLUGRACK_VERSION"
)

// GatewayOptions adjust a gateway. The zero value suits any MCP client.
type GatewayOptions struct {
	// Agent is the connected agent that starts the gateway. Its calls have passed its
	// own permission check, and it gets the server as its own manifest declares it.
	Agent string
	// AgentAsks is set if an agent that may not ask about a call does so in this session.
	AgentAsks bool
	View      View
	// MaxToolName, if set, gives each longer tool name a stable alias; see [gateway.Alias].
	MaxToolName int
	// ApprovalTimeout replaces DefaultApprovalTimeout.
	ApprovalTimeout time.Duration
}

// View is an agent's copy of a plugin. The server runs there, as its hooks and skills do.
type View struct {
	Root    string
	Version string // the package's digest; "" for the current one
}

// RunGateway serves one server of an installed plugin to an agent that speaks
// MCP on in and out, until the agent or the server goes or ctx ends.
func (s *Service) RunGateway(ctx context.Context, plugin, server string, in io.Reader, out io.Writer, o GatewayOptions) error {
	return s.runGateway(ctx, target{Name: share.Name{Plugin: plugin, Server: server}}, in, out, o)
}

// RunSharedGateway is RunGateway for all the plugins that declare the server with this [manifest.Server.SharedKey].
func (s *Service) RunSharedGateway(ctx context.Context, key string, in io.Reader, out io.Writer, o GatewayOptions) error {
	return s.runGateway(ctx, target{sharedKey: key}, in, out, o)
}

func (s *Service) runGateway(ctx context.Context, t target, in io.Reader, out io.Writer, o GatewayOptions) error {
	if o.Agent != "" {
		if _, err := agent.Parse(o.Agent); err != nil {
			return err
		}
	}
	g := s.openGate(t, o)
	defer g.close()
	return gateway.Run(ctx, g.config(), in, out)
}

// config cannot fail: Admit reports a fault, so that the agent gets to hear of it.
func (g *gate) config() gateway.Config {
	folder, _ := os.Getwd() // only ever shown
	return gateway.Config{
		Queue: g.queue, Board: g.board, Agent: strings.ToLower(g.options.Agent), Folder: folder, Project: launch.Project(),
		Admit: g.admit, Terms: g.currentTerms, Launch: g.launch, Explain: g.explain,
		MaxToolName: g.options.MaxToolName, ApprovalTimeout: g.options.ApprovalTimeout,
	}
}

// explain adds the fix as a command, since the user reads this in an agent, where no key of the TUI is at hand.
func (g *gate) explain(err error) (activity.ServerState, error) {
	first := g.currentTerms().Refs[0]
	state := launch.Failure(first.Plugin, first.Server, err)
	ref := first.Plugin + "/" + first.Server
	var steps []string
	for _, name := range state.Missing {
		steps = append(steps, fault.Set.Of(first.Plugin, name).Command())
	}
	if state.State == activity.NeedsAuth {
		steps = append(steps, fault.Login.Of(ref).Command())
	}
	if len(steps) == 0 {
		return state, fault.Worded(fmt.Errorf("%s: %w", ref, err))
	}
	return state, fmt.Errorf("%s %w; %s, then connect again", ref, err, strings.Join(steps, " and "))
}
