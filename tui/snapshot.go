package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/policy"
)

// A snapshot is one reading of the store. It never changes, so views and work may share it.
type snapshot struct {
	version      int
	installed    []plugins.Report
	marketplaces []catalog.Marketplace
	approvals    []policy.Approval
	agents       []agent.Agent
	catalog      *offerings // nil in the first snapshot, so that the first frame does not wait for it

	loading       bool // some process is starting a server
	runningAgents int
}

// offerings are what the enabled marketplaces offer.
type offerings struct {
	basis   string // what it was read from; it holds until that changes
	entries []catalog.Entry
	index   *marketplace.Index
	err     error
}

func (s *snapshot) empty() bool { return len(s.installed)+len(s.marketplaces) == 0 }

func (s *snapshot) entryCount() (n int) {
	for _, market := range s.marketplaces {
		if market.Enabled {
			n += market.Entries
		}
	}
	return n
}

// plugin returns the installed plugin of this name, or nil.
func (s *snapshot) plugin(name string) *plugins.Report {
	return find(s.installed, func(r *plugins.Report) bool { return r.Name == name })
}

// installedFrom returns the plugin that was installed from an entry, or nil.
func (s *snapshot) installedFrom(e *catalog.Entry) *plugins.Report {
	return find(s.installed, func(r *plugins.Report) bool { return r.Entry == e.Name && r.Marketplace == e.Marketplace })
}

func (s *snapshot) marketplace(name string) *catalog.Marketplace {
	return find(s.marketplaces, func(market *catalog.Marketplace) bool { return market.Name == name })
}

func (s *snapshot) connectedAgents() (names []string) {
	for _, a := range s.agents {
		if a.Connected {
			names = append(names, a.Name)
		}
	}
	return names
}

func find[T any](items []T, is func(*T) bool) *T {
	for i := range items {
		if is(&items[i]) {
			return &items[i]
		}
	}
	return nil
}

// A reader takes snapshots one at a time, so that their versions give their order.
type reader struct {
	manager *plugins.Manager

	mu      sync.Mutex
	version int
	catalog *offerings
}

func (r *reader) read() (*snapshot, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.version++
	s := &snapshot{version: r.version}
	var err, approvalsErr, agentsErr error
	if s.marketplaces, err = r.manager.Catalog.List(); err != nil {
		return nil, err
	}
	if s.installed, err = r.manager.Reports.List(); err != nil {
		return nil, err
	}
	s.approvals, approvalsErr = r.manager.Policy.Approvals()
	s.agents, agentsErr = r.manager.Agents.List()
	s.tallyServers()
	if r.version > 1 {
		s.catalog = r.catalogFor(s)
	}
	return s, errors.Join(approvalsErr, agentsErr)
}

func (s *snapshot) tallyServers() {
	var agents []string
	for i := range s.installed {
		for _, server := range s.installed[i].MCPServers {
			s.loading = s.loading || server.State == activity.Loading
			agents = append(agents, server.RunningIn...)
		}
	}
	slices.Sort(agents)
	s.runningAgents = len(slices.Compact(agents))
}

func (r *reader) catalogFor(s *snapshot) *offerings {
	basis := fmt.Sprint(s.connectedAgents())
	for _, market := range s.marketplaces {
		basis += fmt.Sprintln(market.Name, market.Enabled, market.Refreshed.UnixNano())
	}
	if r.catalog == nil || r.catalog.basis != basis {
		entries, err := r.manager.Catalog.Entries()
		r.catalog = &offerings{basis, entries, catalog.Index(entries), err}
	}
	return r.catalog
}

// reread takes a snapshot, off the UI's goroutine, and returns the follow-up that shows it.
func (m *model) reread() func() {
	s, err := m.reader.read()
	return func() {
		if s != nil && s.version > m.store.version {
			m.store = s
			m.closeAnswered()
		}
		if err != nil {
			m.complain(err)
		}
	}
}

// followStore takes a snapshot after each change by any process. Given nil, it starts to watch.
func (m *model) followStore(changes <-chan struct{}) tea.Cmd {
	return m.background(func(ctx context.Context) (followUp, error) {
		if changes == nil {
			changes = m.manager.Watch(ctx)
		} else if _, open := <-changes; !open {
			return nil, nil
		}
		show := m.reread()
		return func() tea.Cmd {
			show()
			return m.followStore(changes)
		}, nil
	})
}
