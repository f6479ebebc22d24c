package plugins

import (
	"slices"
	"strings"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// A reporter makes reports from one reading of the things that all plugins share.
type reporter struct {
	m      *Manager
	states activity.Snapshot
	agents agentFacts
}

func (m *Manager) reporter() (*reporter, error) {
	states, err := m.board.Snapshot()
	if err != nil {
		return nil, err
	}
	return &reporter{m: m, states: states, agents: m.agentFacts()}, nil
}

// List reports on the named installed plugins, or on all, by name. It uses no network and starts nothing.
func (m *Manager) List(names ...string) ([]Report, error) {
	records, err := m.installedAll(names)
	if err != nil {
		return nil, err
	}
	r, err := m.reporter()
	if err != nil {
		return nil, err
	}
	reports := make([]Report, len(records))
	for i, p := range records {
		reports[i] = r.installed(p, m.contents(p))
	}
	return reports, nil
}

// offered is the pre-check of a plugin that was read from its source.
func (r *reporter) offered(c *candidate) Report {
	report := describe(c.contents, c.version(), c.listing)
	report.Alternatives = c.alternatives
	if len(report.Tags) == 0 {
		report.Tags = orEmpty(c.tags)
	}
	if report.Reason == "" && len(report.Skills)+len(report.MCPServers) == 0 {
		report.Reason = r.whyUnusable(c)
	}
	report.Installable = report.Reason == ""
	r.agents.annotate(&report, c.contents, nil, r.states)
	return report
}

func (r *reporter) whyUnusable(c *candidate) string {
	var kinds []manifest.PartKind
	for _, part := range c.contents.Parts {
		kinds = append(kinds, part.Kind)
	}
	reason := r.agents.whyUnusable(kinds)
	if reason == "" {
		return ""
	}
	if c.isMarketplace() {
		return "it is a marketplace, not a plugin; add it with plugrack marketplace add " + c.source.String()
	}
	for _, d := range c.contents.Diagnostics {
		if d.Severity == manifest.SeverityError {
			return reason + " (" + d.String() + ")"
		}
	}
	return reason
}

// installed is the load state of p.
func (r *reporter) installed(p *store.Plugin, contents *manifest.Plugin) Report {
	report := describe(contents, p.Current, p.Listing)
	report.Name, report.Installable = p.Name, report.Reason == ""
	report.Installed, report.Enabled, report.Pinned = true, !p.Disabled, p.Pinned
	report.Path, report.DataPath = r.m.store.ActivePath(p.Name), r.m.store.DataPath(p.Name)
	report.InstalledAt, report.LimitedTo = p.Current.Installed, p.Agents
	report.Update, report.UpdateProblem = p.Check.Available, p.Check.Problem
	if p.Previous != nil {
		previous := revisionOf(*p.Previous)
		report.Previous = &previous
	}
	for i, skill := range report.Skills {
		if !p.SkillOn(skill.Name) {
			report.Skills[i].State = activity.Off
		}
	}
	for i := range report.MCPServers {
		r.addLoadState(&report.MCPServers[i], p)
	}
	r.agents.annotate(&report, contents, p, r.states)
	report.State = overallState(report)
	return report
}

func (r *reporter) addLoadState(server *ServerReport, p *store.Plugin) {
	server.Direct = slices.Contains(p.DirectServers, server.Name)
	if !p.ServerOn(server.Name) {
		server.State = activity.Off
		return
	}
	seen, known := r.states.Server(p.Name, server.Name)
	if !known {
		return
	}
	server.State, server.Tools, server.Error = seen.State, seen.Tools, seen.Error
	server.Missing, server.Stderr, server.Seen, server.SeenBy = seen.Missing, seen.Stderr, seen.Seen, seen.By
	for _, live := range r.states.Live(p.Name, server.Name) {
		if !slices.Contains(server.RunningIn, live.By) {
			server.RunningIn = append(server.RunningIn, live.By)
		}
	}
}

func overallState(report Report) activity.State {
	switch {
	case !report.Enabled:
		return activity.Off
	case report.Format == "":
		return activity.Failed
	}
	states := []activity.State{activity.Ready}
	for _, server := range report.MCPServers {
		states = append(states, server.State)
	}
	return activity.Worst(states...)
}

func revisionOf(v store.Version) Revision { return Revision{v.Version, v.Commit, v.Digest} }

// describe fills in what the package itself says.
func describe(contents *manifest.Plugin, v store.Version, listing store.Listing) Report {
	report := Report{
		Name: contents.Name, Version: contents.Version, Description: contents.Description,
		Author: contents.Author, License: contents.License, Homepage: contents.Homepage,
		Tags: orEmpty(contents.Tags), Format: contents.Format, Manifest: contents.ManifestPath,
		Source: v.Source.String(), Marketplace: listing.Marketplace, Entry: listing.Entry,
		Commit: v.Commit, Digest: v.Digest, Reason: strings.TrimSpace(contents.Refusal),
		Skills: []SkillReport{}, MCPServers: []ServerReport{}, OtherParts: []PartReport{},
		Settings: contents.UserConfig, Dependencies: contents.Dependencies, OpenAI: contents.OpenAI,
		Diagnostics: orEmpty(slices.Clip(contents.Diagnostics)),
	}
	for _, skill := range contents.Skills {
		report.Skills = append(report.Skills, SkillReport{
			Name: skill.Name, Ref: SkillRef(contents.Name, skill.Name), Description: skill.Description,
			Path: skill.Path, State: activity.Ready, Tokens: skill.Tokens, BodyTokens: skill.BodyTokens,
		})
	}
	for _, server := range contents.Servers {
		report.MCPServers = append(report.MCPServers, ServerReport{
			Name: server.Name, Transport: server.Transport, State: activity.Queued,
			Target: server.Target(), Variables: orEmpty(server.Variables()),
		})
	}
	for _, part := range contents.Parts {
		report.OtherParts = append(report.OtherParts, PartReport{
			Kind: part.Kind, Path: part.Path, Agents: agentsThatUse(part.Kind), Runs: part.Runs,
		})
	}
	return report
}
