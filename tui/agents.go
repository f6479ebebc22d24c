package tui

import (
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// agentsPage connects agents and, opened on some plugins, chooses which agents get them.
type agentsPage struct {
	*ui
	agents  *agentFlow
	plugins []string
	list    *widget.List[agent.Agent]
}

func (p *agentsPage) Refresh() tea.Cmd {
	p.list.Set(present.FoundFirst(p.store.agents, agent.Agent.Here))
	return nil
}

// chosen returns the agents that the page's plugins are meant for; of several plugins, the first's.
func (p *agentsPage) chosen() (names []string) {
	if len(p.plugins) == 0 {
		return nil
	}
	r := p.store.plugin(p.plugins[0])
	for _, a := range p.list.Items() {
		if r != nil && (len(r.LimitedTo) == 0 || slices.Contains(r.LimitedTo, a.Name)) {
			names = append(names, a.Name)
		}
	}
	return names
}

func (p *agentsPage) Actions() []keys.Action {
	a, _ := p.list.Current()
	at := shell.Row{Kind: agentRow, Name: a.Name}
	return slices.Concat(p.FailureActions(at), keys.UnlessAll(p.Jobs.Busy(at), a.Name+stillBusy,
		keys.Open.As("connect", "hand it all plugins, now and after each change").Runs(func() tea.Cmd { return p.agents.connect(a.Name) }).
			Unless(a.Connected, a.Name+" is connected; x disconnects it.").
			Unless(!a.Found, "The command "+a.Name+" is not on your PATH; install "+a.Title+" first."),
		p.chooseAction(a.Name),
		keys.Retry.As("sync", "bring the connected agents up to date").Runs(p.agents.syncAgents).Unless(!a.Connected, a.Name+" is not connected."),
		keys.Remove.As("disconnect", "take from it all that plugrack gave it").Does(func() { p.agents.askToDisconnect(a) }).
			Unless(!a.Connected, a.Name+" is not connected."),
	), []keys.Action{p.BackAction(p)}, keys.Movement(p.list))
}

func (p *agentsPage) chooseAction(agent string) keys.Action {
	chosen := p.chosen()
	which := nameOrCount(p.plugins, "plugin")
	next := append(slices.Clone(chosen), agent)
	label := "give "
	if i := slices.Index(chosen, agent); i >= 0 {
		next = slices.Delete(slices.Clone(chosen), i, i+1)
		label = "withhold "
	}
	return keys.Switch.As(label+which, "give the plugin to this agent, or withhold it").Runs(func() tea.Cmd {
		return p.change("syncing", shell.RowsOf(pluginRow, p.plugins...), which+" goes to "+strings.Join(next, ", ")+".",
			forEach(p.plugins, func(ctx context.Context, name string) ([]fault.Notice, error) {
				return p.agents.service.Limit(ctx, name, next)
			}))
	}).Unless(len(p.plugins) == 0, "To choose a plugin's agents, press "+keys.Agents.Name()+" on it in Installed.").
		Unless(len(next) == 0, "A plugin needs one agent; to keep it from all, turn it off.").
		Unless(len(p.plugins) > 0 && p.Jobs.Busy(shell.Row{Kind: pluginRow, Name: p.plugins[0]}), which+stillBusy)
}

func (p *agentsPage) status(a agent.Agent) rowStatus {
	t := p.Theme
	if s, ok := p.jobStatus(shell.Row{Kind: agentRow, Name: a.Name}); ok {
		return s
	}
	switch {
	case a.Error != "":
		return p.stateStatus(activity.Failed, needsYou, p.presenter(0).Problem(a.Error, a.Fix))
	case a.Connected && a.Restart:
		return rowStatus{mark: t.Warn.Render("!"), word: "restart it to see the last change"}
	case a.Connected:
		return rowStatus{mark: t.Good.Render(t.Check), word: "connected, " + words.Count(a.Plugins, "plugin")}
	case a.Found:
		return rowStatus{mark: t.Dim.Render("-"), word: "found, not connected"}
	default:
		return rowStatus{mark: t.Dim.Render("-"), word: t.Dim.Render("not on your PATH")}
	}
}

func (p *agentsPage) Lines(width, height int) []string {
	const onceConnected = "once connected"
	t := p.Theme
	agents := p.list.Items()
	chosen := p.chosen()
	columns := table{12, 0}
	which := nameOrCount(p.plugins, "plugin")
	if which != "" {
		columns[1] = min(max(style.Width("GETS "+which), len(onceConnected)), width/3)
	}
	lines := []string{" " + t.Bold.Render("Agents"), "", columns.header(t, "AGENT", "GETS "+which, "STATE")}
	lines = append(lines, p.list.View(height-len(lines), func(i int) widget.Row {
		gets := t.Dim.Render("no")
		s := p.status(agents[i])
		switch meant := slices.Contains(chosen, agents[i].Name); {
		case meant && agents[i].Connected:
			gets = "yes"
		case meant:
			gets = t.Dim.Render(onceConnected)
		}
		return p.drawRow(lookOf(p.list, i), s, columns.line(t, agents[i].Title, gets, s.word), width)
	})...)
	return append(lines, p.emptyText(width, "A connected agent gets every install, update and removal at once. "+
		"For that plugrack adds a marketplace, some links or one script to the agent's home, and touches nothing of yours.")...)
}
