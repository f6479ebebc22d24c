package tui

import (
	"context"
	"fmt"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/keys"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
)

// app wires the Manager's services to flows and pages, and is the shell's App.
type app struct {
	*ui
	manager *plugins.Manager
	reader  *storeReader

	loader   *loader
	checks   *prechecks
	installs *installFlow
	agents   *agentFlow
	policies *policyFlow
	skills   *skillFlow
	projects *projectFlow
	authors  *authorFlow

	installed    *installedPage
	browse       *browsePage
	marketplaces *marketplacesPage
	log          *logPage
}

func newApp(ctx context.Context, manager *plugins.Manager, o shell.Options) (*app, error) {
	reader := &storeReader{manager: manager}
	store, err := reader.read()
	if store == nil {
		return nil, err
	}
	a := &app{ui: newUI(shell.New(ctx, o), store), manager: manager, reader: reader}
	a.wire()
	a.Mount(a)
	a.SetTabs(
		shell.Tab{Key: keys.Installed, Page: a.installed, Count: func() int { return len(a.store.installed) }},
		shell.Tab{Key: keys.Browse, Page: a.browse, Count: func() int { return a.store.entryCount() }},
		shell.Tab{Key: keys.Marketplaces, Page: a.marketplaces},
		shell.Tab{Key: keys.LogTab, Page: a.log},
	)
	if store.empty() {
		a.Show(keys.Marketplaces)
	}
	return a, nil
}

func (a *app) wire() {
	u := a.ui
	m := a.manager
	openLog := func(subject string) { u.Open(newLogPage(u, m.Activity, subject)) }

	a.loader = &loader{ui: u, service: m.Servers}
	a.checks = newPrechecks(u, m.Reports)
	a.installs = &installFlow{ui: u, sets: sets{m.Install, m.Project}, loader: a.loader, checks: a.checks}
	a.projects = &projectFlow{ui: u, service: m.Project, installs: a.installs}
	a.authors = &authorFlow{ui: u, service: m.Author, installs: a.installs}
	a.agents = &agentFlow{ui: u, service: m.Agents}
	a.policies = &policyFlow{ui: u, service: m.Policy, queue: m.Approvals}
	a.skills = &skillFlow{ui: u, service: m.Skills, installs: a.installs}
	setups := &setupFlow{ui: u, service: m.Setup, loader: a.loader, agents: a.agents}
	markets := &marketFlow{ui: u, service: m.Catalog, agents: a.agents}
	pluginKeys := &pluginFlow{ui: u, loader: a.loader, installs: a.installs, setups: setups, agents: a.agents, openLog: openLog}
	details := &detailFlow{
		ui: u, loader: a.loader, checks: a.checks, plugins: pluginKeys,
		installs: a.installs, setups: setups, agents: a.agents, policies: a.policies, skills: a.skills,
	}

	a.installed = newInstalledPage(u, pluginKeys, a.installs, details, &usageFlow{ui: u, service: m.Usage, installs: a.installs})
	a.browse = newBrowsePage(u, a.checks, pluginKeys, a.installs, a.agents, details)
	a.marketplaces = newMarketplacesPage(u, markets, openLog)
	a.log = newLogPage(u, m.Activity, "")

	a.installs.selectRow = a.installed.selectRow
	markets.selectRow = a.marketplaces.selectRow
	markets.narrowBrowse = a.browse.showOnly
}

// Actions are the keys that work on every page.
func (a *app) Actions() []keys.Action {
	m := a.manager
	return []keys.Action{
		refreshFlow{a.ui, m.Catalog, a.installs.sets, a.loader}.action(),
		a.agents.connectAction().Quiet(),
		a.installs.addServerAction(),
		a.imports().action(),
		keys.Skills.Does(a.skills.openSkills),
		doctorFlow{a.ui, m.Doctor, m.Home()}.action(),
		a.policies.defaultRuleAction(),
		a.projects.action(),
		keys.Lock.Runs(a.installs.openLock),
		a.authors.action(),
	}
}

func (a *app) Start() tea.Cmd {
	return tea.Batch(a.followStore(nil), a.agents.syncOnStart(), a.imports().offerOnStart(), a.policies.offerOnStart())
}

func (a *app) AfterUpdate() tea.Cmd { return a.checks.followCursor(a.browse.restingOn()) }

func (a *app) Explain(err error) string { return a.explain(err) }

func (a *app) Status() shell.Status {
	status := shell.Status{Busy: a.store.loading, Reminder: a.projects.reminder()}
	if n := a.store.runningAgents; n > 0 {
		status.Banner = words.Count(n, "agent") + " running"
	}
	if calls := a.store.approvals; len(calls) > 0 {
		text := fmt.Sprintf("%s is waiting to run %s/%s", calls[0].Agent, calls[0].Plugin, calls[0].Tool)
		if len(calls) > 1 {
			text += fmt.Sprintf(", and %d more", len(calls)-1)
		}
		status.Request = &shell.Request{Text: text, Expires: calls[0].Expires, Open: a.policies.askApproval}
	}
	return status
}

func (a *app) Reload() (show func()) {
	store, err := a.reader.read()
	return func() {
		if store != nil && store.version > a.store.version {
			a.store = store
			a.DataChanged()
		}
		if err != nil {
			a.Fail(err)
		}
	}
}

// followStore reads the store after each change by any process. Given nil, it starts to watch.
func (a *app) followStore(changes <-chan struct{}) tea.Cmd {
	return a.Background(func(ctx context.Context) (shell.FollowUp, error) {
		if changes == nil {
			changes = a.manager.Watch(ctx)
		} else if _, open := <-changes; !open {
			return nil, nil
		}
		show := a.Reload()
		return func() tea.Cmd {
			show()
			return a.followStore(changes)
		}, nil
	})
}

func (a *app) Legend(width int) []string {
	lines := []string{a.Theme.Title.Render("States")}
	for _, state := range [][2]string{
		{"ready", "its skills are valid, and its servers answered"},
		{"needs-setup", "a value is missing; " + keys.SetUp.Name() + " asks for it"},
		{"needs-auth", "a login is needed; " + keys.SetUp.Name() + " starts it"},
		{"failed", "the cause stands below the row"},
		{"", "its servers have not been started yet; " + keys.Retry.Name() + " starts them"},
		{"shadowed", "your own skill of that name wins"},
		{"off", "turned off; in Browse, of no use here"},
	} {
		look := a.Theme.State(state[0])
		lines = append(lines, style.Hang("  "+look.Mark()+" "+style.Pad(look.Word, len("needs setup ")), state[1], width)...)
	}
	return lines
}
