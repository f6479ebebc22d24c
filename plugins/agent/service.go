package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/change"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/selfcopy"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/values"
	"github.com/plugrack/plugrack/plugins/words"
)

// Service keeps the agents in step with one store.
type Service struct {
	store    *store.Store
	contents *contents.Cache
	board    *activity.Board
	hub      *hub
	changed  change.Hook
}

// New returns a Service. It is made by the Manager.
func New(s *store.Store, c *contents.Cache, vault *values.Vault, board *activity.Board, launcher selfcopy.Copy, changed change.Hook) *Service {
	source := setSource{store: s, contents: c, vault: vault}
	h := openHub(hubOptions{Store: s.Root(), Launcher: launcher, Sets: source.sets, Keep: source.keep})
	return &Service{store: s, contents: c, board: board, hub: h, changed: changed}
}

// Dir is the folder whose files change whenever what an agent has does.
func (s *Service) Dir() string { return s.hub.dir() }

// Agent is how things stand with one coding agent.
type Agent struct {
	Name      string    `json:"name"`
	Title     string    `json:"title"`
	Found     bool      `json:"found"` // its command is on the PATH
	Path      string    `json:"path"`
	Home      string    `json:"home"` // the folder of its settings
	Connected bool      `json:"connected"`
	Plugins   int       `json:"plugins"` // how many it has from plugrack
	Error     string    `json:"error"`   // what the last sync could not do
	Fix       fault.Fix `json:"fix,omitzero"`
	// Restart is set if it is known to have been running since before the last change.
	Restart bool `json:"restart"`
}

// Here reports whether the agent is, or has been, in use on this machine.
func (a Agent) Here() bool { return a.Found || a.Connected }

// List reports on every agent that plugrack knows. It runs none of them.
func (s *Service) List() ([]Agent, error) {
	states, err := s.board.Running()
	if err != nil {
		return nil, err
	}
	var agents []Agent
	for _, status := range s.statuses() {
		problem := status.Problem()
		agents = append(agents, Agent{
			Name: string(status.Agent), Title: status.Agent.Title(), Found: status.Command != "", Path: status.Command, Home: status.Home.Dir,
			Connected: status.Connected, Plugins: status.Plugins(), Error: problem.Cause, Fix: problem.Fix,
			Restart: RanBefore(states, status.Agent, status.Changed),
		})
	}
	return agents, nil
}

// Connect hands all plugins to an agent, now and after each later change. For an agent that
// is connected it builds every view again. After a failure it stays connected, for a retry to mend.
func (s *Service) Connect(ctx context.Context, name string) ([]fault.Notice, error) {
	which, err := Parse(name)
	if err != nil {
		return nil, err
	}
	outcome, err := s.hub.connect(ctx, which)
	if err != nil {
		return nil, err
	}
	s.board.Record(activity.Event{Plugin: string(which), Agent: string(which), Text: "connected"})
	if caveat := which.Caveat(); caveat != "" {
		outcome.Notices = append(outcome.Notices, fault.Notice{Text: caveat})
	}
	return s.reportSync(outcome)
}

// Disconnect takes from an agent all that plugrack gave it.
func (s *Service) Disconnect(ctx context.Context, name string) ([]fault.Notice, error) {
	which, err := Parse(name)
	if err != nil {
		return nil, err
	}
	entries, _ := s.hub.journal(which).Read() // the disconnect reports a damaged one
	outcome, err := s.hub.disconnect(ctx, which)
	if err != nil {
		return nil, err
	}
	notices, err := s.reportSync(outcome)
	if err == nil {
		s.board.Record(activity.Event{Plugin: string(which), Agent: string(which), Text: "disconnected"})
		notices = append(s.afterUndo(ctx, which, entries.Alterations), notices...)
	}
	return notices, err
}

// Sync brings the connected agents up to date, side by side. Every change does that by
// itself; call it to retry, or after an upgrade. With nothing to do it writes no file.
func (s *Service) Sync(ctx context.Context) ([]fault.Notice, error) { return s.syncTo(ctx, checkAll) }

func (s *Service) syncTo(ctx context.Context, depth syncDepth) ([]fault.Notice, error) {
	outcomes, err := s.hub.sync(ctx, depth)
	if err != nil {
		return nil, fmt.Errorf("agents: %w", err)
	}
	return s.reportSync(outcomes...)
}

// SyncAfterChange follows a change, which an agent's failure does not undo.
func (s *Service) SyncAfterChange(ctx context.Context) []fault.Notice {
	return withWarnings(s.syncTo(ctx, skipUnchanged))
}

func withWarnings(notices []fault.Notice, err error) []fault.Notice {
	for _, warning := range fault.Warnings(err) {
		warning.Fix = warning.Fix.Or(fault.Sync.Of())
		notices = append(notices, warning)
	}
	return notices
}

// reportSync logs outcomes, and says what the user must do about them.
func (s *Service) reportSync(outcomes ...outcome) (notices []fault.Notice, err error) {
	var restart []string
	displaced := parallel.Map(outcomes, s.displaced)
	for i, o := range outcomes {
		name := string(o.Agent)
		notices = append(notices, o.Notices...)
		if o.Err != nil {
			problem := fault.Summary(o.Err)
			if !errors.Is(o.Err, errInterrupted) {
				s.board.Record(activity.Event{Level: activity.Error, Plugin: name, Agent: name, Text: problem.String(), Took: o.Took})
			}
			err = errors.Join(err, fault.With(&agentError{o.Agent, problem.Cause, o.Err}, problem.Fix))
		}
		if len(o.Changed) == 0 {
			continue
		}
		restart = append(restart, name)
		s.board.Record(activity.Event{Level: activity.OK, Plugin: name, Agent: name, Text: "synced " + words.Some(o.Changed), Took: o.Took})
		notices = append(notices, displaced[i]...)
	}
	if len(restart) > 0 {
		notices = append(notices, fault.Notice{Text: "restart any running session of " + words.List(restart, "or") + " to see the change"})
	}
	return notices, err
}

// displaced warns of each changed plugin in whose place the agent runs another copy.
func (s *Service) displaced(o outcome) []fault.Notice {
	if len(o.Changed) == 0 {
		return nil
	}
	status := s.hub.status(o.Agent)
	var notices []fault.Notice
	for _, plugin := range o.Changed {
		notices = append(notices, fault.Warnings(status.Displaced(plugin))...)
	}
	return notices
}

// An agentError is one line for each agent, however many things failed.
type agentError struct {
	agent Name
	cause string
	err   error
}

func (e *agentError) Error() string { return fmt.Sprintf("%s is not up to date: %s", e.agent, e.cause) }
func (e *agentError) Unwrap() error { return e.err }

// ConnectHint follows an install, which no agent can use until one is connected.
func (s *Service) ConnectHint() []fault.Notice {
	if slices.ContainsFunc(All(), s.hub.connected) {
		return nil
	}
	found := s.Here()
	if len(found) == 0 {
		found = Names(All())
	}
	return []fault.Notice{{Text: "no agent is connected yet", Fix: fault.Connect.Of(found...)}}
}

// CatchUp does what an upgrade, a move of the home folder, a replaced config, a new work tree or an interrupted sync has made due.
// A failure is a warning, and keeps nothing else from working.
func (s *Service) CatchUp(ctx context.Context) []fault.Notice {
	s.RenewLauncher()
	if !slices.Contains(parallel.Map(All(), s.hub.needsSync), true) && !s.projectNeedsSync() {
		return nil
	}
	return withWarnings(s.Sync(ctx))
}

func (s *Service) projectNeedsSync() bool {
	project := s.projectHere()
	return project != nil && slices.ContainsFunc(s.statuses(), func(status Status) bool { return status.In(project).lacksSwitches() })
}

// projectHere returns the accepted project that the user works in, or nil.
func (s *Service) projectHere() *store.Project {
	if !s.store.Scope().IsProject() {
		return nil
	}
	project, _, err := s.store.Project()
	if err != nil || project.Key == "" {
		return nil
	}
	return &project
}

// RenewLauncher makes the agents' next gateways run this program, unless it is older than theirs.
func (s *Service) RenewLauncher() { s.hub.options.Launcher.Renew() }

func (s *Service) statuses() []Status {
	return parallel.Map(All(), s.hub.status)
}

// Here names the agents that are connected or, until there is one, those that are found.
func (s *Service) Here() []string {
	here := slices.DeleteFunc(All(), func(name Name) bool { return !s.hub.connected(name) })
	if len(here) == 0 {
		here = slices.DeleteFunc(All(), func(name Name) bool { return name.Command() == "" })
	}
	return Names(here)
}
