package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/tui/style"
	"github.com/plugrack/plugrack/tui/widget"
)

// agentsPage connects agents and, opened on some plugins, chooses which agents get them.
type agentsPage struct {
	m       *model
	plugins []string
	list    *widget.List[agent.Agent]
}

func (m *model) openAgents(names []string) {
	if _, open := m.front().(*agentsPage); !open {
		m.open(&agentsPage{m, names, widget.NewList(func(a agent.Agent) string { return a.Name })})
	}
}

func (m *model) connectAction() action {
	return keyAgents.as("connect an agent", "connect or disconnect agents").does(func() { m.openAgents(nil) })
}

func (p *agentsPage) refresh() tea.Cmd {
	first := len(p.list.Items()) == 0
	p.list.Set(p.m.store.agents)
	if found := slices.IndexFunc(p.list.Items(), func(a agent.Agent) bool { return a.Found }); first && found > 0 {
		p.list.Move(found)
	}
	return nil
}

// chosen returns the agents that the page's plugins are meant for; of several plugins, the first's.
func (p *agentsPage) chosen() (names []string) {
	if len(p.plugins) == 0 {
		return nil
	}
	r := p.m.store.plugin(p.plugins[0])
	for _, a := range p.list.Items() {
		if r != nil && (len(r.LimitedTo) == 0 || slices.Contains(r.LimitedTo, a.Name)) {
			names = append(names, a.Name)
		}
	}
	return names
}

func (p *agentsPage) actions() []action {
	m := p.m
	a, _ := p.list.Current()
	at := row{agentRow, a.Name}
	return slices.Concat(m.mishapActions(at), unlessAll(m.jobs.busy(at), a.Name+stillBusy,
		keyOpen.as("connect", "hand it all plugins, now and after each change").runs(func() tea.Cmd { return m.connect(a.Name) }).
			unless(a.Connected, a.Name+" is connected; x disconnects it.").
			unless(!a.Found, "The command "+a.Name+" is not on your PATH; install "+a.Title+" first."),
		p.chooseAction(a.Name),
		keyRetry.as("sync", "bring the connected agents up to date").runs(m.syncAgents).unless(!a.Connected, a.Name+" is not connected."),
		keyRemove.as("disconnect", "take from it all that plugrack gave it").does(func() { m.askToDisconnect(a) }).
			unless(!a.Connected, a.Name+" is not connected."),
	), []action{m.backAction(p)}, movement(p.list))
}

func (p *agentsPage) chooseAction(agent string) action {
	chosen, which := p.chosen(), listed(p.plugins, "plugin")
	next, label := append(slices.Clone(chosen), agent), "give "
	if i := slices.Index(chosen, agent); i >= 0 {
		next, label = slices.Delete(slices.Clone(chosen), i, i+1), "withhold "
	}
	return keySwitch.as(label+which, "give the plugin to this agent, or withhold it").runs(func() tea.Cmd {
		return p.m.change("syncing", rowsOf(pluginRow, p.plugins...), which+" goes to "+strings.Join(next, ", ")+".",
			forEach(p.plugins, func(ctx context.Context, name string) ([]fault.Notice, error) {
				return p.m.manager.Agents.Limit(ctx, name, next)
			}))
	}).unless(len(p.plugins) == 0, "To choose a plugin's agents, press a on it in Installed.").
		unless(len(next) == 0, "A plugin needs one agent; to keep it from all, turn it off.").
		unless(len(p.plugins) > 0 && p.m.jobs.busy(row{pluginRow, p.plugins[0]}), which+stillBusy)
}

func (p *agentsPage) standing(a agent.Agent) standing {
	m, t := p.m, p.m.theme
	if s, ok := m.jobStanding(row{agentRow, a.Name}); ok {
		return s
	}
	switch {
	case a.Error != "":
		return m.inState(activity.Failed, needsYou, a.Error)
	case a.Connected && a.Restart:
		return standing{mark: t.Warn.Render("!"), word: "restart it to see the last change"}
	case a.Connected:
		return standing{mark: t.Good.Render(t.Check), word: "connected, " + style.Count(a.Plugins, "plugin")}
	case a.Found:
		return standing{mark: t.Dim.Render("-"), word: "found, not connected"}
	default:
		return standing{mark: t.Dim.Render("-"), word: t.Dim.Render("not on your PATH")}
	}
}

func (p *agentsPage) lines(width, height int) []string {
	const onceConnected = "once connected"
	m, t, agents, chosen := p.m, p.m.theme, p.list.Items(), p.chosen()
	columns, which := table{12, 0}, listed(p.plugins, "plugin")
	if which != "" {
		columns[1] = min(max(style.Width("GETS "+which), len(onceConnected)), width/3)
	}
	lines := []string{" " + t.Bold.Render("Agents"), "", columns.header(t, "AGENT", "GETS "+which, "STATE")}
	lines = append(lines, p.list.View(height-len(lines), func(i int) widget.Row {
		gets, s := t.Dim.Render("no"), p.standing(agents[i])
		switch meant := slices.Contains(chosen, agents[i].Name); {
		case meant && agents[i].Connected:
			gets = "yes"
		case meant:
			gets = t.Dim.Render(onceConnected)
		}
		return m.drawRow(lookOf(p.list, i), s, columns.line(t, agents[i].Title, gets, s.word), width)
	})...)
	return append(lines, m.advice(width, "A connected agent gets every install, update and removal at once. "+
		"For that plugrack registers one marketplace through the agent's own command, and touches none of your other settings.")...)
}

func (m *model) connect(agent string) tea.Cmd {
	return m.change("connecting", rowsOf(agentRow, agent), agent+" is connected.", func(ctx context.Context) ([]fault.Notice, error) {
		return m.manager.Agents.Connect(ctx, agent)
	})
}

func (m *model) askToDisconnect(a agent.Agent) {
	m.ask("Disconnect "+a.Title+"?", m.prose("It loses the "+style.Count(a.Plugins, "plugin")+" that plugrack gave it. They stay installed here."),
		keyYes.as("disconnect", "").runs(func() tea.Cmd {
			return m.change("disconnecting", rowsOf(agentRow, a.Name), a.Name+" is disconnected.", func(ctx context.Context) ([]fault.Notice, error) {
				return m.manager.Agents.Disconnect(ctx, a.Name)
			})
		}), keyNo)
}

func (m *model) syncAgents() tea.Cmd {
	return m.change("syncing agents", nil, "The agents are up to date.", m.manager.Agents.Sync)
}

// mendAgents gives the agents the launcher of this version of plugrack. Most times it has nothing to do.
func (m *model) mendAgents() tea.Cmd {
	return m.background(func(ctx context.Context) (followUp, error) {
		_, err := m.manager.Agents.Sync(ctx)
		return effect(m.reread()), err
	})
}

// agentProblem says what keeps a plugin from a connected agent, or "".
func agentProblem(r *plugins.Report) string {
	for _, a := range r.Agents {
		if a.State == activity.Failed {
			return a.Name + " did not get it: " + a.Error + "; r tries again"
		}
	}
	return ""
}

// agentsCell names the agents that have a plugin.
func (m *model) agentsCell(r *plugins.Report) string {
	var names []string
	failed := false
	for _, a := range r.Agents {
		switch a.State {
		case activity.Ready:
			names = append(names, a.Name)
		case activity.Failed:
			names, failed = append(names, m.theme.Bad.Render(m.theme.Cross+a.Name)), true
		}
	}
	if len(names) == len(r.Agents) && !failed {
		return "all"
	}
	return cmp.Or(strings.Join(names, " "), m.theme.Dim.Render("none"))
}

func (m *model) switchDirect(scope policy.Scope, direct bool) tea.Cmd {
	set := func(done string) tea.Cmd {
		return m.change("syncing", rowsOf(pluginRow, scope.Plugin), done, func(ctx context.Context) ([]fault.Notice, error) {
			return m.manager.Agents.SetDirect(ctx, scope.Plugin, scope.Server, direct)
		})
	}
	if !direct {
		return set(scope.String() + " is behind the gateway again.")
	}
	m.ask("Let agents reach "+scope.String()+" directly?",
		m.prose("This is for a provider that admits only an agent's own OAuth client. Each agent then logs in by itself, and its own approval applies: plugrack's rules and log no longer see the calls."),
		keyYes.as("go direct", "").runs(func() tea.Cmd { return set("Done") }), keyNo)
	return nil
}
