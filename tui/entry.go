package tui

import (
	"errors"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/shell"
	"github.com/plugrack/plugrack/tui/style"
)

// rowOfEntry is where an entry's work shows: at its plugin, once it is installed.
func (u *ui) rowOfEntry(e *catalog.Entry) shell.Row {
	if r := u.store.installedFrom(e); r != nil {
		return shell.Row{Kind: pluginRow, Name: r.Name}
	}
	return shell.Row{Kind: entryRow, Name: e.Target()}
}

// whyUninstallable says why an entry cannot be installed, as far as is known yet.
func (c *prechecks) whyUninstallable(e *catalog.Entry) string {
	if check := c.results[e.Target()]; check != nil && check.err == nil {
		return fault.Problem{Cause: check.report.Reason, Fix: check.report.Fix}.Word(c.wordFix)
	}
	return fault.Problem{Cause: e.Reason, Fix: e.Fix}.Word(c.wordFix)
}

func (c *prechecks) entryStatus(e *catalog.Entry) rowStatus {
	if r := c.store.installedFrom(e); r != nil {
		s := c.pluginStatus(r)
		if s.group != working {
			s.word = c.Theme.State(string(r.State)).Style.Render("installed, " + present.Status(*r))
		}
		return s
	}
	s, busy := c.jobStatus(shell.Row{Kind: entryRow, Name: e.Target()})
	if !busy && c.whyUninstallable(e) != "" {
		return rowStatus{mark: c.Theme.Dim.Render("-"), group: off}
	}
	return s
}

// reportOf returns what is known of an entry's contents, or nil.
func (c *prechecks) reportOf(e *catalog.Entry) *plugins.Report {
	if r := c.store.installedFrom(e); r != nil {
		return r
	}
	if check := c.results[e.Target()]; check != nil && check.err == nil {
		return &check.report
	}
	return nil
}

// whyUnread says why an entry's contents are not known yet.
func (c *prechecks) whyUnread(e *catalog.Entry) string {
	switch check := c.results[e.Target()]; {
	case check == nil:
		return "Looking inside" + c.Theme.Ellipsis
	case errors.Is(check.err, fetch.ErrBudget):
		return "It is too large to look inside unasked; enter does."
	case errors.Is(check.err, fetch.ErrDeferred):
		return "Its host is not asked in the background; enter looks inside."
	case errors.Is(check.err, fetch.ErrAuth):
		return "Looking inside needs your git login; enter tries it."
	default:
		return "Cannot look inside: " + style.Clean(c.explain(check.err))
	}
}

// contentsOf sums up an entry on one line, for a screen with no preview.
func (c *prechecks) contentsOf(e *catalog.Entry) string {
	r := c.reportOf(e)
	switch reason := c.whyUninstallable(e); {
	case reason != "":
		return style.Clean(reason)
	case r == nil:
		return c.whyUnread(e)
	}
	var parts []string
	if n := len(r.Skills); n > 0 {
		parts = append(parts, words.Count(n, "skill"))
	}
	if n := len(r.MCPServers); n > 0 {
		parts = append(parts, words.Count(n, "MCP server"))
	}
	for _, part := range r.OtherParts {
		parts = append(parts, string(part.Kind))
	}
	return style.Clean(r.Revision().String()) + ": " + strings.Join(slices.Compact(parts), ", ")
}
