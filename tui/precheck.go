package tui

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/tui/shell"
)

const (
	// precheckDelay keeps a cursor that is passing by from starting downloads.
	precheckDelay  = 120 * time.Millisecond
	precheckBudget = 4 << 20
	keptPrechecks  = 256
)

// A precheck is what looking at an entry found.
type precheck struct {
	report plugins.Report
	err    error
}

// prechecks looks at the entry under the cursor, one at a time.
type prechecks struct {
	*ui
	service *report.Service

	sources string // the results hold as long as the catalog's are these
	results map[string]*precheck
	target  string
	cancel  context.CancelFunc
}

func newPrechecks(u *ui, service *report.Service) *prechecks {
	return &prechecks{ui: u, service: service, results: map[string]*precheck{}, cancel: func() {}}
}

func (c *prechecks) keep(target string, result *precheck) {
	if len(c.results) >= keptPrechecks {
		clear(c.results)
	}
	c.results[target] = result
}

// followCursor cancels the pre-check of the row that the cursor has left, and starts that of its new row.
func (c *prechecks) followCursor(target string) tea.Cmd {
	if catalog := c.store.catalog; catalog != nil && catalog.sources != c.sources {
		c.sources = catalog.sources
		c.target = ""
		c.cancel()
		clear(c.results)
	}
	if target == c.target {
		return nil
	}
	c.cancel()
	c.target = target
	if target == "" || c.results[target] != nil {
		return nil
	}
	ctx, cancel := context.WithCancel(c.Context())
	c.cancel = cancel
	return c.After(ctx, precheckDelay, func() tea.Cmd {
		return c.Command(func() shell.FollowUp {
			report, err := c.service.Info(fetch.WithBudget(ctx, precheckBudget), target, report.Options{})
			return shell.Effect(func() {
				if ctx.Err() == nil {
					c.keep(target, &precheck{report, err})
				}
			})
		})
	})
}

// read looks inside an entry that the user has opened, with no limit.
func (c *prechecks) read(target string) tea.Cmd {
	if c.Jobs.At(shell.Row{Kind: entryRow, Name: target}) != nil {
		return nil
	}
	return c.Start(&shell.Job{Verb: "reading", Rows: shell.RowsOf(entryRow, target), Passive: true, Do: func(ctx context.Context) (shell.FollowUp, error) {
		found, err := c.service.Info(ctx, target, report.Options{})
		if err != nil {
			return nil, err
		}
		return shell.Effect(func() { c.keep(target, &precheck{report: found}) }), nil
	}})
}
