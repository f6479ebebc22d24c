package tui

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/report"
)

const (
	// restBeforeCheck keeps a cursor that is passing by from starting downloads.
	restBeforeCheck = 120 * time.Millisecond
	precheckBudget  = 4 << 20
	keptPrechecks   = 256
)

// A precheck is what looking at an entry found.
type precheck struct {
	report plugins.Report
	err    error
}

// prechecks looks at the entry under the cursor, one at a time.
type prechecks struct {
	catalog *offerings // the results hold as long as it does
	results map[string]*precheck
	target  string
	cancel  context.CancelFunc
}

func newPrechecks() *prechecks {
	return &prechecks{results: map[string]*precheck{}, cancel: func() {}}
}

func (c *prechecks) keep(target string, result *precheck) {
	if len(c.results) >= keptPrechecks {
		clear(c.results)
	}
	c.results[target] = result
}

// followCursor cancels the pre-check of the row that the cursor has left, and starts that of its new row.
func (m *model) followCursor() tea.Cmd {
	c, target := m.checks, m.restingOn()
	if c.catalog != m.store.catalog {
		c.catalog, c.target = m.store.catalog, ""
		c.cancel()
		clear(c.results)
	}
	if target == c.target {
		return nil
	}
	c.cancel()
	if c.target = target; target == "" || c.results[target] != nil {
		return nil
	}
	ctx, cancel := context.WithCancel(m.workers.ctx)
	c.cancel = cancel
	return m.after(ctx, restBeforeCheck, func() tea.Cmd {
		return m.command(func() followUp {
			report, err := m.manager.Reports.Info(fetch.WithBudget(ctx, precheckBudget), target, report.Options{})
			return effect(func() {
				if ctx.Err() == nil {
					c.keep(target, &precheck{report, err})
				}
			})
		})
	})
}

// restingOn returns the entry under Browse's cursor, unless it is installed or a job is reading it.
func (m *model) restingOn() string {
	item, ok := m.browse.list.Current()
	if !ok || m.front() != view(m.browse) || m.store.installedFrom(item.Entry) != nil || m.jobs.at(row{entryRow, item.Target()}) != nil {
		return ""
	}
	return item.Target()
}
