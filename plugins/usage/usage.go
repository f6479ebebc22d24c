// Package usage tells what each installed plugin costs, and how much it is used.
//
// It reads the gateway's log and the agents' own records, only when asked, and keeps nothing.
package usage

import (
	"context"
	"slices"
	"time"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/parallel"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/usage/internal/history"
)

// Service reports on the use of one store's plugins.
type Service struct {
	store    *store.Store
	contents *contents.Cache
	reports  *report.Service
	agents   *agent.Service
	board    *activity.Board
}

// New returns a Service. It is made by the Manager.
func New(s *store.Store, c *contents.Cache, reports *report.Service, agents *agent.Service, board *activity.Board) *Service {
	return &Service{store: s, contents: c, reports: reports, agents: agents, board: board}
}

// Plugin is the cost and the use of one installed plugin.
type Plugin struct {
	Name    string        `json:"name"`
	Enabled bool          `json:"enabled"`
	Costs   []report.Cost `json:"costs"`
	// Use is that in all agents, and through the call command. With an agent whose use is unknown, it is the least that there was.
	Use
	Agents []AgentUse `json:"agents"` // the connected ones that get some of it
	// Unused is set if it is known to have been on, and of no use, for the last [UnusedDays] days.
	Unused bool `json:"unused"`
}

// Use is how often a plugin was used, and when last.
type Use struct {
	Uses     *int      `json:"uses"` // nil if none was found, and a record could not be read
	LastUsed time.Time `json:"lastUsed,omitzero"`
}

// AgentUse is the use of a plugin in one agent.
type AgentUse struct {
	Name string `json:"name"`
	Use
	Unknown string `json:"unknown,omitempty"` // why there may have been more
}

// Complete reports whether every record of its use could be read.
func (p Plugin) Complete() bool {
	return !slices.ContainsFunc(p.Agents, func(a AgentUse) bool { return a.Unknown != "" })
}

// List reports on the named installed plugins, or on all, by name. Its time grows with the agents' session files.
func (s *Service) List(ctx context.Context, names ...string) ([]Plugin, error) {
	reports, err := s.reports.List(names...)
	if err != nil || len(reports) == 0 {
		return []Plugin{}, err
	}
	state, err := s.store.Read()
	if err != nil {
		return nil, err
	}
	found, err := s.readRecords(ctx)
	if err != nil {
		return nil, err
	}
	plugins := make([]Plugin, 0, len(reports))
	for _, r := range reports {
		if p := state.Plugins[r.Name]; p != nil {
			plugins = append(plugins, found.plugin(r, p, time.Now()))
		}
	}
	needed := s.dependencies(state)
	for i := range plugins {
		plugins[i].Unused = plugins[i].Unused && !needed[plugins[i].Name]
	}
	return plugins, nil
}

// dependencies returns the names of the plugins that one which is on depends on.
func (s *Service) dependencies(state *store.State) map[string]bool {
	needed := map[string]bool{}
	for _, p := range state.Installed() {
		for _, d := range s.contents.Of(p).Dependencies {
			needed[d.Name] = needed[d.Name] || !p.Disabled
		}
	}
	return needed
}

func (s *Service) readRecords(ctx context.Context) (*records, error) {
	connected := slices.DeleteFunc(s.agents.Overview().Statuses, func(status agent.Status) bool { return !status.Connected })
	found := &records{calls: map[string]map[string]history.Tally{}}
	found.agents = parallel.Map(connected, func(status agent.Status) agentRecord { return agentRecord{status, history.Read(ctx, status.Home)} })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var err error
	found.logStart, err = s.board.Calls(found.addCall)
	return found, err
}

// Unused returns the names of the plugins that have gone unused.
func Unused(plugins []Plugin) []string {
	var names []string
	for _, p := range plugins {
		if p.Unused {
			names = append(names, p.Name)
		}
	}
	return names
}
