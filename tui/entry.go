package tui

import (
	"errors"
	"slices"
	"strings"

	"github.com/plugrack/plugrack/fetch"
	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/catalog"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/tui/present"
	"github.com/plugrack/plugrack/tui/style"
)

// rowOfEntry is where an entry's work shows: at its plugin, once it is installed.
func (m *model) rowOfEntry(e *catalog.Entry) row {
	if r := m.store.installedFrom(e); r != nil {
		return row{pluginRow, r.Name}
	}
	return row{entryRow, e.Target()}
}

// whyNot says why an entry cannot be installed, as far as is known yet.
func (m *model) whyNot(e *catalog.Entry) string {
	if check := m.checks.results[e.Target()]; check != nil && check.err == nil {
		return fault.Problem{Cause: check.report.Reason, Fix: check.report.Fix}.Word(present.FixInKeys)
	}
	return fault.Problem{Cause: e.Reason, Fix: e.Fix}.Word(present.FixInKeys)
}

func (m *model) entryStanding(e *catalog.Entry) standing {
	if r := m.store.installedFrom(e); r != nil {
		s := m.pluginStanding(r)
		if s.group != working {
			s.word = m.theme.State(string(r.State)).Style.Render("installed, " + present.Status(*r))
		}
		return s
	}
	s, busy := m.jobStanding(row{entryRow, e.Target()})
	if !busy && m.whyNot(e) != "" {
		return standing{mark: m.theme.Dim.Render("-"), group: off}
	}
	return s
}

// reportOf returns what is known of an entry's contents, or nil.
func (m *model) reportOf(e *catalog.Entry) *plugins.Report {
	if r := m.store.installedFrom(e); r != nil {
		return r
	}
	if check := m.checks.results[e.Target()]; check != nil && check.err == nil {
		return &check.report
	}
	return nil
}

// unread says why an entry's contents are not known yet.
func (m *model) unread(e *catalog.Entry) string {
	switch check := m.checks.results[e.Target()]; {
	case check == nil:
		return "Looking inside" + m.theme.Ellipsis
	case errors.Is(check.err, fetch.ErrBudget):
		return "It is too large to look inside unasked; enter does."
	case errors.Is(check.err, fetch.ErrAuth):
		return "Looking inside needs your git login; enter tries it."
	default:
		return "Cannot look inside: " + style.Clean(wordsOf(check.err))
	}
}

// contentsOf sums up an entry on one line, for a screen with no preview.
func (m *model) contentsOf(e *catalog.Entry) string {
	r := m.reportOf(e)
	switch reason := m.whyNot(e); {
	case reason != "":
		return style.Clean(reason)
	case r == nil:
		return m.unread(e)
	}
	var parts []string
	if n := len(r.Skills); n > 0 {
		parts = append(parts, style.Count(n, "skill"))
	}
	if n := len(r.MCPServers); n > 0 {
		parts = append(parts, style.Count(n, "MCP server"))
	}
	for _, part := range r.OtherParts {
		parts = append(parts, string(part.Kind))
	}
	return style.Clean(r.Revision().String()) + ": " + strings.Join(slices.Compact(parts), ", ")
}
