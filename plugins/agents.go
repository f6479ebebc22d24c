package plugins

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// Agent is how things stand with one coding agent.
type Agent struct {
	Name      string `json:"name"`
	Title     string `json:"title"`
	Found     bool   `json:"found"` // its command is on the PATH
	Path      string `json:"path"`
	Home      string `json:"home"` // the folder of its settings
	Connected bool   `json:"connected"`
	Plugins   int    `json:"plugins"` // how many it has from plugrack
	Error     string `json:"error"`   // what the last sync could not do
	// Restart is set if it is known to have been running since before the last change.
	Restart bool `json:"restart"`
}

// Agents reports on every agent that plugrack knows. It runs none of them.
func (m *Manager) Agents() ([]Agent, error) {
	states, err := m.board.Running()
	if err != nil {
		return nil, err
	}
	var agents []Agent
	for _, s := range m.agentStatuses() {
		path := s.Agent.Command()
		agents = append(agents, Agent{
			Name: string(s.Agent), Title: s.Agent.Title(), Found: path != "", Path: path, Home: s.Home.Dir,
			Connected: s.Connected, Plugins: s.Plugins(), Error: s.Fault(),
			Restart: ranBefore(states, s.Agent, s.Changed),
		})
	}
	return agents, nil
}

// ConnectAgent hands all plugins to an agent, now and after each later change. For an agent that
// is connected it installs them all again. If its CLI fails it stays connected, for a retry to mend.
func (m *Manager) ConnectAgent(ctx context.Context, name string) ([]Notice, error) {
	which, err := agent.Parse(name)
	if err != nil {
		return nil, err
	}
	outcome, err := m.hub.Connect(ctx, which)
	if err != nil {
		return nil, err
	}
	m.board.Record(activity.Event{Plugin: string(which), Agent: string(which), Text: "connected"})
	return m.concludeSync(outcome)
}

// DisconnectAgent takes from an agent all that plugrack gave it.
func (m *Manager) DisconnectAgent(ctx context.Context, name string) ([]Notice, error) {
	which, err := agent.Parse(name)
	if err != nil {
		return nil, err
	}
	outcome, err := m.hub.Disconnect(ctx, which)
	if err != nil {
		return nil, err
	}
	notices, err := m.concludeSync(outcome)
	if err == nil {
		m.board.Record(activity.Event{Plugin: string(which), Agent: string(which), Text: "disconnected"})
	}
	return notices, err
}

// SyncAgents brings the connected agents up to date, side by side. Every change does that by
// itself; call it to retry, or after an upgrade. With nothing to do it runs no agent's CLI.
func (m *Manager) SyncAgents(ctx context.Context) ([]Notice, error) {
	outcomes, err := m.hub.Sync(ctx)
	if err != nil {
		return nil, fmt.Errorf("agents: %w", err)
	}
	return m.concludeSync(outcomes...)
}

// syncAgents follows a change, which an agent's failure does not undo.
func (m *Manager) syncAgents(ctx context.Context) []Notice {
	notices, err := m.SyncAgents(ctx)
	if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			notices = append(notices, Advice{line, CureSync, "plugrack doctor tries again"}.notice(true))
		}
	}
	return notices
}

// concludeSync logs outcomes, and says what the user must do about them.
func (m *Manager) concludeSync(outcomes ...agent.Outcome) (notices []Notice, err error) {
	var restart []string
	for _, o := range outcomes {
		name := string(o.Agent)
		if o.Err != nil {
			cause := strings.ReplaceAll(o.Err.Error(), "\n", "; ")
			m.board.Record(activity.Event{Level: activity.Error, Plugin: name, Agent: name, Text: cause, Took: o.Took})
			err = errors.Join(err, &agentError{o.Agent, cause, o.Err})
		}
		if len(o.Changed) == 0 {
			continue
		}
		restart = append(restart, name)
		m.board.Record(activity.Event{Level: activity.OK, Plugin: name, Agent: name, Text: "synced " + someOf(o.Changed), Took: o.Took})
		status := m.hub.Status(o.Agent)
		for _, plugin := range o.Changed {
			if id := status.OwnCopy(plugin); id != "" && status.Delivery(plugin).Hash != "" {
				notices = append(notices, Notice{Text: fmt.Sprintf("%s also has its own copy of %s (%s); remove one, or it gets each part twice", name, plugin, id), Warning: true})
			}
		}
	}
	if len(restart) > 0 {
		notices = append(notices, Notice{Text: "restart any running session of " + listed(restart, "or") + " to see the change"})
	}
	return notices, err
}

// An agentError is one line for each agent, however many things failed.
type agentError struct {
	agent agent.Name
	cause string
	err   error
}

func (e *agentError) Error() string { return fmt.Sprintf("%s is not up to date: %s", e.agent, e.cause) }
func (e *agentError) Unwrap() error { return e.err }

// connectHint follows an install, which no agent can use until one is connected.
func (m *Manager) connectHint() []Notice {
	var found []string
	for _, s := range m.agentStatuses() {
		if s.Connected {
			return nil
		}
		if s.Agent.Command() != "" {
			found = append(found, string(s.Agent))
		}
	}
	if len(found) == 0 {
		found = agentNames(agent.All())
	}
	return []Notice{Advice{"no agent is connected yet", CureConnect, "run plugrack agent connect " + listed(found, "or")}.notice(false)}
}

// SetPluginAgents limits a plugin to some agents. None means all.
func (m *Manager) SetPluginAgents(ctx context.Context, plugin string, agents []string) ([]Notice, error) {
	var chosen []string
	for _, text := range agents {
		name, err := agent.Parse(text)
		if err != nil {
			return nil, err
		}
		chosen = withMember(chosen, string(name), true)
	}
	text := "limited to " + listed(chosen, "and")
	if len(chosen) == 0 || len(chosen) == len(agent.All()) {
		chosen, text = nil, "goes to all agents"
	}
	err := m.updatePlugin(plugin, func(p *store.Plugin) error {
		plugin, p.Agents = p.Name, chosen
		return nil
	})
	if err != nil {
		return nil, err
	}
	m.board.Record(activity.Event{Plugin: plugin, Text: text})
	var notices []Notice
	for _, name := range chosen {
		if !m.hub.Status(agent.Name(name)).Connected {
			notices = append(notices, Advice{name + " is not connected", CureConnect, "run plugrack agent connect " + name}.notice(false))
		}
	}
	return append(notices, m.syncAgents(ctx)...), nil
}

// SetDirect lets agents reach a remote server without the gateway, for a provider that admits only
// the agent's own OAuth client, or puts the server back behind it.
func (m *Manager) SetDirect(ctx context.Context, plugin, server string, direct bool) ([]Notice, error) {
	err := m.updatePlugin(plugin, func(p *store.Plugin) error {
		found, err := findServer(m.contents(p), server)
		if err == nil && direct {
			if err = agent.CheckDirect(found); err != nil {
				err = fmt.Errorf("%s/%s cannot be direct: %w", p.Name, server, err)
			}
		}
		plugin, p.DirectServers = p.Name, withMember(p.DirectServers, server, direct)
		return err
	})
	if err != nil {
		return nil, err
	}
	var notices []Notice
	text := "is behind the gateway"
	if direct {
		text = "is direct: each agent's own login and approval apply, and plugrack's rules, values and log do not"
		notices = append(notices, Notice{Text: plugin + "/" + server + " " + text})
	}
	m.board.Record(activity.Event{Plugin: plugin, Server: server, Text: server + " " + text})
	return append(notices, m.syncAgents(ctx)...), nil
}

// openHub never lets another program that links this package make itself the launcher by accident.
func (m *Manager) openHub(executableGiven bool) *agent.Hub {
	o := agent.Options{Store: m.store.Root(), Plugins: m.pluginsForAgents}
	if build, ok := debug.ReadBuildInfo(); executableGiven || ok && build.Path == "github.com/plugrack/plugrack" {
		o.Executable = m.executable
	}
	return agent.Open(o)
}

// RenewLauncher makes the agents' next gateways run this program, as is due after an upgrade.
// With nothing to do it reads no file.
func (m *Manager) RenewLauncher() { m.hub.RenewLauncher() }

func (m *Manager) agentStatuses() []agent.Status {
	var statuses []agent.Status
	for _, name := range agent.All() {
		statuses = append(statuses, m.hub.Status(name))
	}
	return statuses
}

func (m *Manager) pluginsForAgents() ([]agent.Plugin, error) {
	records, err := m.installedAll(nil)
	if err != nil {
		return nil, err
	}
	var plugins []agent.Plugin
	for _, p := range slices.DeleteFunc(records, func(p *store.Plugin) bool { return p.Disabled }) {
		a := chosen(m.contents(p), p)
		a.Version, a.Files, a.FS = p.Current.Folder, m.store.FilesPath(p.Current), m.store.Files(p.Current)
		a.Root, a.Data = m.store.ActivePath(p.Name), m.store.DataPath(p.Name)
		if a.Package.Format == "" {
			a.Err = errors.New(a.Package.Refusal)
		} else {
			a.Settings, a.Err = m.plainSettings(p)
		}
		plugins = append(plugins, a)
	}
	return plugins, nil
}

// plainSettings returns the values of the settings that may be written into a view.
func (m *Manager) plainSettings(p *store.Plugin) (map[string]string, error) {
	declared := m.contents(p).UserConfig
	if !slices.ContainsFunc(declared, isPlain) {
		return nil, nil
	}
	stored, err := m.storedValues(p)
	settings := map[string]string{}
	for _, s := range declared {
		if isPlain(s) {
			settings[s.Key] = cmp.Or(stored[s.Key], s.Default)
		}
	}
	return settings, err
}

func isPlain(s manifest.Setting) bool { return !s.Sensitive && !looksSecret(s.Key) }

// chosen joins a package to its user's choices. Before install p is nil, and all is on.
func chosen(contents *manifest.Plugin, p *store.Plugin) agent.Plugin {
	a := agent.Plugin{Name: contents.Name, Package: contents}
	if p != nil {
		a.Name, a.OffSkills, a.OffServers, a.Direct = p.Name, p.OffSkills, p.OffServers, p.DirectServers
		for _, name := range p.Agents {
			a.Agents = append(a.Agents, agent.Name(name))
		}
	}
	return a
}

func agentNames(agents []agent.Name) []string {
	names := make([]string, len(agents))
	for i, name := range agents {
		names[i] = string(name)
	}
	return names
}
