package tui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/plugrack/plugrack/marketplace"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/policy"
	"github.com/plugrack/plugrack/plugins/project"
)

// A storeState is one reading of the store. It never changes, so pages and work may share it.
type storeState struct {
	version      int
	installed    []plugins.Report
	marketplaces []catalog.Marketplace
	approvals    []policy.Approval
	agents       []agent.Agent
	project      project.Status
	catalog      *catalogState // nil in the first reading, so that the first frame does not wait for it

	loading       bool // some process is starting a server
	runningAgents int
}

// catalogState is what the enabled marketplaces offer.
type catalogState struct {
	// It holds until the marketplaces and agents, or the installed plugins, differ from these.
	sources, installed string

	installedAs map[string]string // by target
	entries     []catalog.Entry
	index       *marketplace.Index
	err         error
}

func (s *storeState) empty() bool {
	return len(s.installed)+len(s.marketplaces) == 0 && !s.project.Waiting
}

func (s *storeState) entryCount() (n int) {
	for _, market := range s.marketplaces {
		if market.Enabled {
			n += market.Entries
		}
	}
	return n
}

// plugin returns the installed plugin of this name, or nil.
func (s *storeState) plugin(name string) *plugins.Report {
	return find(s.installed, func(r *plugins.Report) bool { return r.Name == name })
}

// installedFrom returns the plugin that was installed from an entry, or nil.
func (s *storeState) installedFrom(e *catalog.Entry) *plugins.Report {
	name, installed := s.catalog.installedAs[e.Target()]
	if !installed {
		return nil
	}
	return s.plugin(name)
}

func (s *storeState) marketplace(name string) *catalog.Marketplace {
	return find(s.marketplaces, func(market *catalog.Marketplace) bool { return market.Name == name })
}

func (s *storeState) connectedAgents() (names []string) {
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

// A storeReader takes one reading at a time, so that their versions give their order.
type storeReader struct {
	manager *plugins.Manager

	mu      sync.Mutex
	version int
	catalog *catalogState
}

func (r *storeReader) read() (*storeState, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.version++
	s := &storeState{version: r.version}
	// The first frame waits for these, and the reports take as long as the rest together.
	var reportsErr, marketsErr, approvalsErr, agentsErr error
	var reading sync.WaitGroup
	reading.Go(func() { s.installed, reportsErr = r.manager.Reports.List() })
	s.marketplaces, marketsErr = r.manager.Catalog.List()
	s.approvals, approvalsErr = r.manager.Approvals.List()
	s.agents, agentsErr = r.manager.Agents.List()
	s.project = r.manager.Project.Status()
	reading.Wait()
	if err := cmp.Or(marketsErr, reportsErr); err != nil {
		return nil, err
	}
	s.countServers()
	if r.version > 1 {
		s.catalog = r.catalogFor(s)
	}
	return s, errors.Join(approvalsErr, agentsErr)
}

func (s *storeState) countServers() {
	var agents []string
	for i := range s.installed {
		for _, server := range s.installed[i].MCPServers {
			s.loading = s.loading || server.State == activity.Loading
			agents = append(agents, server.RunningIn...)
			agents = append(agents, server.IdleIn...)
		}
	}
	slices.Sort(agents)
	s.runningAgents = len(slices.Compact(agents))
}

func (r *storeReader) catalogFor(s *storeState) *catalogState {
	var sources, installed strings.Builder
	for _, a := range s.agents {
		fmt.Fprintln(&sources, a.Found, a.Connected)
	}
	for _, market := range s.marketplaces {
		fmt.Fprintln(&sources, market.Name, market.Enabled, market.Refreshed.UnixNano())
	}
	for i := range s.installed {
		p := &s.installed[i]
		fmt.Fprintln(&installed, p.Name, p.Entry, p.Marketplace)
	}
	if r.catalog != nil && r.catalog.sources == sources.String() && r.catalog.installed == installed.String() {
		return r.catalog
	}
	c := &catalogState{sources: sources.String(), installed: installed.String(), installedAs: map[string]string{}}
	c.entries, c.err = r.manager.Catalog.Entries()
	c.index = catalog.Index(c.entries)
	for _, e := range c.entries {
		if e.Installed {
			c.installedAs[e.Target()] = e.InstalledAs
		}
	}
	r.catalog = c
	return c
}
