package tui

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/widget"
)

// agentFlow connects agents, and chooses what they get.
type agentFlow struct {
	*ui
	service *agent.Service
}

func (f *agentFlow) openAgents(names []string) {
	if _, open := f.Front().(*agentsPage); !open {
		f.Open(&agentsPage{f.ui, f, names, widget.NewList(func(a agent.Agent) string { return a.Name })})
	}
}

func (f *agentFlow) connectAction() keys.Action {
	return keys.Agents.As("connect an agent", "connect or disconnect agents").Does(func() { f.openAgents(nil) })
}

func (f *agentFlow) connect(agent string) tea.Cmd {
	return f.change("connecting", shell.RowsOf(agentRow, agent), agent+" is connected.", func(ctx context.Context) ([]fault.Notice, error) {
		return f.service.Connect(ctx, agent)
	})
}

func (f *agentFlow) askToDisconnect(a agent.Agent) {
	f.Ask("Disconnect "+a.Title+"?", f.Prose("It loses the "+words.Count(a.Plugins, "plugin")+" that plugrack gave it. They stay installed here."),
		keys.Yes.As("disconnect", "").Runs(func() tea.Cmd {
			return f.change("disconnecting", shell.RowsOf(agentRow, a.Name), a.Name+" is disconnected.", func(ctx context.Context) ([]fault.Notice, error) {
				return f.service.Disconnect(ctx, a.Name)
			})
		}), keys.No)
}

func isDisplaced(r *plugins.Report) bool {
	return slices.ContainsFunc(r.Lacks, func(lack report.Lack) bool { return lack.Fix.Action == fault.Prefer })
}

func (f *agentFlow) askToPrefer(plugin string) {
	f.Ask("Turn off the agents' own copies of "+plugin+"?", f.Prose("They stay installed there, and plugrack's copy takes their place."),
		keys.Yes.As("turn off", "").Runs(func() tea.Cmd {
			return f.change("syncing", shell.RowsOf(pluginRow, plugin), "The agents run plugrack's "+plugin+".", func(ctx context.Context) ([]fault.Notice, error) {
				return f.service.Prefer(ctx, plugin)
			})
		}), keys.No)
}

func (f *agentFlow) syncAgents() tea.Cmd {
	return f.change("syncing agents", nil, "The agents are up to date.", f.service.Sync)
}

// syncOnStart gives the agents the launcher of this version of plugrack. Most times it has nothing to do.
func (f *agentFlow) syncOnStart() tea.Cmd {
	return f.Background(func(ctx context.Context) (shell.FollowUp, error) {
		_, err := f.service.Sync(ctx)
		return f.Reloading(func() {}), err
	})
}

const whatDirectMeans = "Each agent then logs in by itself, and its own approval applies: plugrack's rules and log no longer see the calls."

func (f *agentFlow) setDirect(scope policy.Scope, direct bool) tea.Cmd {
	done := "Done"
	if !direct {
		done = scope.String() + " is behind the gateway again."
	}
	return f.change("syncing", shell.RowsOf(pluginRow, scope.Plugin), done, func(ctx context.Context) ([]fault.Notice, error) {
		return f.service.SetDirect(ctx, scope.Plugin, scope.Server, direct)
	})
}

func (f *agentFlow) switchDirect(scope policy.Scope, direct bool) tea.Cmd {
	if !direct {
		return f.setDirect(scope, false)
	}
	f.Ask("Let agents reach "+scope.String()+" directly?",
		f.Prose("This is for a provider that admits only an agent's own OAuth client. "+whatDirectMeans),
		keys.Yes.As("go direct", "").Runs(func() tea.Cmd { return f.setDirect(scope, true) }), keys.No)
	return nil
}
