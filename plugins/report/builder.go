package report

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/agent"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/internal/contents"
	"github.com/plugrack/plugrack/plugins/internal/offer"
	"github.com/plugrack/plugrack/plugins/internal/store"
	"github.com/plugrack/plugrack/plugins/internal/values"
	"github.com/plugrack/plugrack/plugins/manifest"
)

// A Builder makes reports from one reading of the things that all plugins share.
type Builder struct {
	store    *store.Store
	contents *contents.Cache
	vault    *values.Vault
	board    *activity.Board
	states   activity.Snapshot
	agents   agent.Overview
	onPath   sync.Map                 // from a program's name to whether it was found
	costs    func() map[string][]Cost // by plugin
}

// Offered is the pre-check of a plugin that was read from its source. Switches are those that it is to get, or nil.
func (b *Builder) Offered(c *offer.Candidate, switches *store.Switches) Report {
	report := describe(c.Contents, c.Version(), c.Listing)
	for _, other := range c.Alternatives {
		report.Alternatives = append(report.Alternatives, Alternative{string(other.Catalog), other.Source.String()})
	}
	if len(report.Tags) == 0 {
		report.Tags = orEmpty(c.Tags)
	}
	problem := fault.Of(b.CheckInstallable(c))
	report.Installable = problem.Cause == ""
	report.Reason = problem.Cause
	report.Fix = problem.Fix
	if switches != nil {
		report.Enabled = !switches.Disabled
		report.Pinned = switches.Pinned
	}
	b.addAgents(&report, c.Contents, nil)
	addHookLosses(&report, c)
	b.addLacks(&report, c.Contents, nil)
	report.Costs = orEmpty(b.costs()[c.Name])
	return report
}

// CheckInstallable says why c cannot be installed here, if it cannot.
func (b *Builder) CheckInstallable(c *offer.Candidate) error {
	if refusal := strings.TrimSpace(c.Contents.Refusal); refusal != "" {
		return fault.Invalid.Errorf("%s", refusal)
	}
	// A plugin of dependencies alone is a bundle of them.
	if len(c.Contents.AllSkills())+len(c.Contents.AllServers())+len(c.Contents.Dependencies) > 0 {
		return nil
	}
	var kinds []manifest.PartKind
	for _, part := range c.Contents.AllParts() {
		kinds = append(kinds, part.Kind)
	}
	err := b.agents.CheckUsable(kinds)
	if err == nil {
		return nil
	}
	if c.IsMarketplace() {
		return fault.Invalid.Errorf("it is a marketplace, not a plugin").With(fault.AddMarketplace, c.Source.String())
	}
	for _, d := range c.Contents.Diagnostics {
		if d.Severity == manifest.SeverityError {
			return fmt.Errorf("%w (%s)", err, d)
		}
	}
	return err
}

// Installed is the load state of p.
func (b *Builder) Installed(p *store.Plugin, contents *manifest.Plugin) Report {
	report := b.withoutCosts(p, contents)
	b.addCosts(&report)
	return report
}

func (b *Builder) withoutCosts(p *store.Plugin, contents *manifest.Plugin) Report {
	report := describe(contents, p.Current, p.Listing)
	report.Name = p.Name
	report.Installable = report.Reason == ""
	report.Installed = true
	report.Enabled = !p.Disabled
	report.Pinned = p.Pinned
	report.Linked = p.Linked
	report.Path = b.store.PathOf(p)
	report.DataPath = b.store.DataOf(p)
	if p.Project != nil {
		report.Project = p.Project.Root
	}
	if p.Replaces != nil {
		report.Replaces = new(RevisionOf(p.Replaces.Current))
	}
	report.OffByProject = p.OffByProject
	report.InstalledAt = p.Current.Installed
	report.LimitedTo = p.Agents
	report.Update = p.Check.Available
	report.UpdateProblem = p.Check.Problem
	report.UpdateFix = p.Check.Fix
	if p.Previous != nil {
		previous := RevisionOf(*p.Previous)
		report.Previous = &previous
	}
	for i, skill := range report.Skills {
		if !p.SkillOn(skill.Name) {
			report.Skills[i].State = activity.Off
		}
	}
	for i := range report.MCPServers {
		b.addLoadState(&report.MCPServers[i], p)
		if contents.DeclaresTools() {
			given, _ := b.vault.Of(p) // the load state reports a file that cannot be read
			report.MCPServers[i].Target = contents.BuiltInURL(given)
		}
	}
	b.addAgents(&report, contents, p)
	b.addLacks(&report, contents, p)
	report.State = overallState(report)
	return report
}

func (b *Builder) addLoadState(server *Server, p *store.Plugin) {
	server.Direct = slices.Contains(p.DirectServers, server.Name)
	server.Eager = slices.Contains(p.EagerServers, server.Name)
	if !p.ServerOn(server.Name) {
		server.State = activity.Off
		return
	}
	ref := contents.ServerRef(p, server.Name)
	seen, known := b.states.Server(ref)
	if !known {
		return
	}
	server.State = seen.State
	server.Tools = seen.Tools
	server.Error = seen.Error
	server.Missing = seen.Missing
	server.Stderr = seen.Stderr
	server.Seen = seen.Seen
	server.SeenBy = seen.By
	server.RunningIn = agentsOf(b.states.Live(ref))
	server.IdleIn = agentsOf(b.states.Idle(ref))
}

func agentsOf(gateways []activity.ServerState) []string {
	var agents []string
	for _, gateway := range gateways {
		if !slices.Contains(agents, gateway.By) {
			agents = append(agents, gateway.By)
		}
	}
	return agents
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
	for _, lack := range report.Lacks {
		states = append(states, lack.State)
	}
	return activity.Worst(states...)
}

// describe fills in what the package itself says.
func describe(contents *manifest.Plugin, v store.Version, listing store.Listing) Report {
	report := Report{
		Name: contents.Name, Version: contents.Version, Description: contents.Description,
		Author: contents.Author, License: contents.License, Homepage: contents.Homepage,
		Tags: orEmpty(contents.Tags), Format: contents.Format, Manifest: contents.ManifestPath,
		Source: v.Source.String(), Marketplace: listing.Marketplace, Entry: listing.Entry,
		Commit: v.Commit, Digest: v.Digest, Reason: strings.TrimSpace(contents.Refusal),
		Skills: []Skill{}, MCPServers: []Server{}, OtherParts: []Part{},
		Settings: contents.UserConfig, Dependencies: contents.Dependencies, OpenAI: contents.OpenAI,
		Powers:      NewPowers(&manifest.Plugin{}, contents),
		Diagnostics: orEmpty(slices.Clip(contents.Diagnostics)),
	}
	for _, skill := range contents.Skills {
		report.Skills = append(report.Skills, Skill{
			Name: skill.Name, Ref: SkillRef(contents.Name, skill.Name), Description: skill.Description,
			Path: skill.Path, State: activity.Ready, Tokens: skill.Tokens, BodyTokens: skill.BodyTokens,
		})
	}
	for _, server := range contents.Servers {
		report.MCPServers = append(report.MCPServers, Server{
			Name: server.Name, Transport: server.Transport, State: activity.Queued,
			Target: server.Target(), Variables: orEmpty(server.Variables()),
		})
	}
	for _, part := range contents.AllParts() {
		report.OtherParts = append(report.OtherParts, Part{
			Kind: part.Kind, Path: part.Path, Agents: agent.Names(agent.Users(part.Kind)), Runs: part.Runs, Files: part.Files, Names: part.Names,
		})
	}
	return report
}

// orEmpty keeps a list from being null in JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
