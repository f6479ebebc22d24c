package present

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/plugrack/plugrack/plugins"
	"github.com/plugrack/plugrack/plugins/report"
	"github.com/plugrack/plugrack/plugins/usage"
	"github.com/plugrack/plugrack/plugins/words"
	"github.com/plugrack/plugrack/tui/style"
)

// Estimate says what the figures of a cost are.
const Estimate = "tokens a session, at 4 bytes each"

const unknown = "unknown"

// Tokens is a cost as a cell. A plus marks one that lacks the tools of a server.
func Tokens(c report.Cost) string {
	return strconv.Itoa(c.Tokens) + when(len(c.UnknownServers) > 0, "+")
}

// Totals says what all plugins together cost in each agent.
func Totals(costs []report.Cost) string {
	var totals string
	for _, c := range costs {
		totals = joined(", ", totals, fmt.Sprint(c.Agent, " ", c.Total))
	}
	return totals
}

// Uses returns the cells for how often a plugin was used, and when last. A plus marks a count that may be short.
func (v View) Uses(p usage.Plugin) (count, last string) {
	if p.Uses == nil {
		return unknown, unknown
	}
	return strconv.Itoa(*p.Uses) + when(!p.Complete(), "+"), style.Age(p.LastUsed, v.Now)
}

// Gaps say, once each, why the use of some plugins is not fully known.
func Gaps(all ...usage.Plugin) []string {
	var gaps []string
	for _, p := range all {
		for _, a := range p.Agents {
			if gap := "use in " + a.Name + " is unknown: " + a.Unknown; a.Unknown != "" && !slices.Contains(gaps, gap) {
				gaps = append(gaps, gap)
			}
		}
	}
	return gaps
}

func hasCost(c report.Cost) bool { return c.Tokens+len(c.UnknownServers)+len(c.LeftOut) > 0 }

func unknownServers(costs []report.Cost) []string {
	var servers []string
	for _, c := range costs {
		servers = append(servers, c.UnknownServers...)
	}
	slices.Sort(servers)
	return slices.Compact(servers)
}

// costs says what a plugin adds to each agent's sessions, and what the model will not hear of.
func (v View) costs(o *outline, r plugins.Report) {
	if !slices.ContainsFunc(r.Costs, hasCost) {
		return
	}
	o.section(v.heading("Cost", Estimate))
	width := nameWidth(r.Costs, func(c report.Cost) string { return c.Agent })
	digits := nameWidth(r.Costs, Tokens)
	list := func(names []string) string { return strings.Join(names, ", ") }
	if v.Brief {
		list = words.Some
	}
	for _, c := range r.Costs {
		text := joined("; ", when(!v.Brief, costParts(c)), fmt.Sprint("all plugins ", c.Total))
		o.add(v.hang(fmt.Sprintf("    %-*s  %*s  ", width, c.Agent, digits, Tokens(c)), text, v.Dim)...)
	}
	if servers := unknownServers(r.Costs); len(servers) > 0 {
		o.add(v.hang("    ", "the tools of "+words.List(servers, "and")+" are unknown until listed", v.Dim)...)
	}
	for _, c := range r.Costs {
		for _, loss := range c.Losses(list) {
			o.add(v.hang("  "+v.Warn.Render("!")+" ", loss, v.Warn)...)
		}
	}
}

func costParts(c report.Cost) string {
	part := func(name string, tokens int) string { return when(tokens > 0, fmt.Sprint(name, " ", tokens)) }
	return joined(", ", part("skills", c.Skills), part("commands", c.Commands), part("subagents", c.Subagents), part("tools", c.Tools))
}

// costInReview is a plugin's cost in a sentence or two.
func (v View) costInReview(costs []report.Cost) []string {
	if !slices.ContainsFunc(costs, func(c report.Cost) bool { return c.Tokens > 0 }) {
		return nil
	}
	var own, totals []string
	alone := true
	for _, c := range costs {
		if c.Tokens > 0 {
			own = append(own, fmt.Sprint(c.Tokens, when(own == nil, " tokens"), " in ", c.Agent))
			totals = append(totals, strconv.Itoa(c.Total))
			alone = alone && c.Total == c.Tokens
		}
	}
	text := "It costs a session " + words.List(own, "and") + when(len(unknownServers(costs)) > 0, ", plus its tools") + "."
	return v.hang("  ", text+when(!alone, " All plugins together cost "+words.List(totals, "and")+"."), v.Dim)
}
